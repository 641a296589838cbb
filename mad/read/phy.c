#include "mad/read/parts.h"

#include "mad/discover/agent.h"
#include "mad/read/membership.h"
#include "mad/read/reach.h"
#include "mad/read/registers.h"
#include "mad/read/survey.h"
#include "mad/read/vendor.h"
#include "topo/model/builder.h"
#include "topo/parts/firmware.h"
#include "topo/parts/phy.h"

#define PMA_LANES 12
#define LOCAL_NUMBERS_PER_PORT 4
#define REGISTER_TIMEOUT_MS 1000 /* a module is read over a slow bus */

/* Bits of PortInfo's two capability masks, of PortInfoExtended's, and of the PMA's. */
enum {
    HAS_SECOND_MASK = 1 << 15,
    HAS_PORT_INFO_EXTENDED = 1 << 1,
    HAS_FEC_MODE = 1 << 0,
    HAS_RS_COUNTERS = 1 << 14,
};

typedef struct {
    bool has_pma, has_rs_counters;
    unsigned numbered; /* ports whose local number was found */
    uint16_t local_numbers[PORT_NUMBER_MAX + 1];
} Notes;

static Fabric *fabric_of(const SurveyTarget *target)
{
    return target->agent->explorer->fabric;
}

static Phy *phy_of(const SurveyTarget *target, unsigned number)
{
    return phy_edit(fabric_of(target), agent_port(target->agent, (uint8_t)number));
}

/* A port of this agent that can hold a cable. */
static bool is_external(const SurveyTarget *target, unsigned number)
{
    const Port *port = agent_port(target->agent, (uint8_t)number);

    return (agent_is_switch(target->agent) || number == agent_endpoint(target->agent)) &&
           port->link != LINK_UNKNOWN && port_is_physical(fabric_of(target), port);
}

static bool has_link(const SurveyTarget *target, unsigned number)
{
    return is_external(target, number) &&
           agent_port(target->agent, (uint8_t)number)->link >= LINK_CABLED;
}

static bool is_linked(const SurveyTarget *target)
{
    return has_link(target, target->index);
}

static bool has_extended_info(const SurveyTarget *target)
{
    const uint32_t *of_endpoint =
        agent_port(target->agent, agent_endpoint(target->agent))->attributes.value;
    return (of_endpoint[PORT_CAPABILITIES] & HAS_SECOND_MASK) &&
           (of_endpoint[PORT_CAPABILITIES2] & HAS_PORT_INFO_EXTENDED) && is_linked(target);
}

static bool take_mode(SurveyTarget *target, const uint8_t *data)
{
    if (wire_get(data, 4) & HAS_FEC_MODE)
        phy_of(target, target->index)->fec =
            (uint8_t)fec_from_code((unsigned)wire_get(data + 4, 2));
    return true;
}

static bool offers_registers(const SurveyTarget *target)
{
    return node_firmware(fabric_of(target), agent_node(target->agent))->registers ==
           REGISTERS_OFFERED;
}

static bool lacks_local_number(const SurveyTarget *target)
{
    const Notes *notes = target->notes;
    for (unsigned number = target->agent->info.port_count; number; number--)
        if (!notes->local_numbers[number] && is_external(target, number))
            return agent_is_switch(target->agent) && offers_registers(target);
    return false;
}

static bool build_numbering(const SurveyTarget *target, MadRequest *request)
{
    return register_ask_numbering(target->index, request);
}

static bool take_numbering(SurveyTarget *target, const uint8_t *data)
{
    Notes *notes = target->notes;
    unsigned number;
    if (!register_decode_numbering(target->index, data, &number))
        return false;
    if (number && number <= target->agent->info.port_count && !notes->local_numbers[number]) {
        notes->local_numbers[number] = (uint16_t)target->index;
        notes->numbered++;
    }
    return true;
}

/* By its local number, as the vendor's own tools do it, unless the switch reports none. */
static RegisterPort register_port(const SurveyTarget *target)
{
    const Notes *notes = target->notes;
    return notes->numbered
               ? (RegisterPort){notes->local_numbers[target->index], true}
               : (RegisterPort){(uint16_t)target->index, !agent_is_switch(target->agent)};
}

static bool build_view(const SurveyTarget *target, MadRequest *request)
{
    return offers_registers(target) &&
           register_ask(target->survey->query_kind->view, register_port(target), request);
}

static bool take_view(SurveyTarget *target, const uint8_t *data)
{
    return register_decode(target->survey->query_kind->view, register_port(target), data,
                           agent_port(target->agent, (uint8_t)target->index)->rate.lanes,
                           phy_of(target, target->index));
}

/* A port without a link is asked too: its module may be the one that failed. */
static bool may_hold_module(const SurveyTarget *target)
{
    return is_external(target, target->index);
}

/* Whether the light that was read may be another port's. */
static bool needs_lane_map(const Fabric *fabric, const Port *port)
{
    const Module *module = &port_phy(fabric, port)->module;
    if (module->is_mapped ||
        (!module->gauges[GAUGE_RX_POWER].count && !module->gauges[GAUGE_TX_POWER].count))
        return false;
    NODE_PORTS_EACH (other, fabric, port_node(fabric, port))
        if (ports_share_module(fabric, port, other))
            return true;
    return module->lanes > port->rate.lanes;
}

static bool lacks_lane_map(const SurveyTarget *target)
{
    return is_external(target, target->index) &&
           needs_lane_map(fabric_of(target), agent_port(target->agent, (uint8_t)target->index));
}

static bool build_lane_map(const SurveyTarget *target, MadRequest *request)
{
    return register_ask_lanes(register_port(target), request);
}

static bool take_lane_map(SurveyTarget *target, const uint8_t *data)
{
    return register_decode_lanes(register_port(target), data,
                                 &phy_of(target, target->index)->module);
}

static void forget_unmapped_light(Fabric *fabric)
{
    ARRAY_EACH (const Port, port, fabric->ports) {
        if (!needs_lane_map(fabric, port))
            continue;
        Measurement *gauges = phy_edit(fabric, port)->module.gauges;
        gauges[GAUGE_RX_POWER] = gauges[GAUGE_TX_POWER] = (Measurement){0};
    }
}

static bool has_rs_fec(const SurveyTarget *target)
{
    return is_linked(target) && fec_is_reed_solomon(phy_fec(phy_of(target, target->index)));
}

/* The PMA's counters have two layouts. For other modes, sources differ on which applies. */
static bool wants_pma_blocks(const SurveyTarget *target, unsigned number)
{
    if (!has_link(target, number))
        return false;
    const Phy *phy = phy_of(target, number);
    return !phy->blocks.known && phy_fec(phy) == phy->fec &&
           (phy->fec == FEC_FIRE_CODE || phy->fec == FEC_RS_528 || phy->fec == FEC_RS_544);
}

static bool wants_pma(const SurveyTarget *target)
{
    for (unsigned number = 1; number <= target->agent->info.port_count; number++)
        if (wants_pma_blocks(target, number))
            return true;
    return false;
}

static bool take_pma(SurveyTarget *target, const uint8_t *data)
{
    Notes *notes = target->notes;
    notes->has_pma = true;
    notes->has_rs_counters = wire_get(data + 2, 2) & HAS_RS_COUNTERS;
    return true;
}

static bool has_pma_blocks(const SurveyTarget *target)
{
    const Notes *notes = target->notes;
    return notes->has_pma && wants_pma_blocks(target, target->index) &&
           (notes->has_rs_counters || phy_of(target, target->index)->fec == FEC_FIRE_CODE);
}

static uint64_t add_up(const uint8_t *data, size_t count, bool *saturated)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += wire_get(data + 4 * i, 4);
        *saturated |= wire_get(data + 4 * i, 4) == UINT32_MAX;
    }
    return sum;
}

static bool take_pma_blocks(SurveyTarget *target, const uint8_t *data)
{
    if (data[PMA_PORT_SELECT] != target->index)
        return false;
    Phy *phy = phy_of(target, target->index);
    FecBlocks *blocks = &phy->blocks;
    const bool is_by_lane = phy->fec == FEC_FIRE_CODE;
    const size_t count = is_by_lane ? PMA_LANES : 1;
    *blocks = (FecBlocks){.known = true, .is_from_pma = true};
    blocks->corrected = add_up(data + (is_by_lane ? 44 : 140), count, &blocks->saturated);
    blocks->uncorrectable = add_up(data + (is_by_lane ? 92 : 144), count, &blocks->saturated);
    return true;
}

static bool wait_for_sample(const Survey *survey)
{
    const Explorer *explorer = survey->explorer;
    bool has_blocks = false;
    ARRAY_EACH (const Port, port, explorer->fabric->ports)
        has_blocks |= port_phy(explorer->fabric, port)->blocks.known;
    return !has_blocks || engine_idle(explorer->engine, engine_now(explorer->engine) +
                                                            explorer->request->sample_ms * 1000ULL);
}

/* Whether the first reading came from the class that is being asked. */
static bool has_first_blocks(const SurveyTarget *target)
{
    if (!is_linked(target))
        return false;
    const FecBlocks *blocks = &phy_of(target, target->index)->blocks;
    return blocks->known &&
           blocks->is_from_pma == (target->survey->query_kind->mad_class == MAD_PMA);
}

static bool take_second_blocks(SurveyTarget *target, const uint8_t *data)
{
    FecBlocks *blocks = &phy_of(target, target->index)->blocks;
    const FecBlocks first = *blocks;
    *blocks = (FecBlocks){0};
    const bool makes_sense = (first.is_from_pma ? take_pma_blocks : take_view)(target, data);
    blocks->is_sampled = fec_blocks_growth(&first, blocks, &blocks->growth);
    if (!blocks->known)
        *blocks = first;
    return makes_sense;
}

#define SECOND_READINGS 2 /* the last kinds of query */
#define VIEW_QUERY(which, applies)                                                                 \
    {                                                                                              \
        MAD_VENDOR, 0, applies, take_view, .indices_per_port = 1,                                  \
                                           .timeout_ms = REGISTER_TIMEOUT_MS, .build = build_view, \
                                           .view = which                                           \
    }

/* The registers that matter most come first, since silence on one ends them all. */
static const SurveyQuery queries[] = {
    {MAD_SMP, ATTR_PORT_INFO_EXTENDED, has_extended_info, take_mode, .indices_per_port = 1},
    {MAD_VENDOR, 0, lacks_local_number, take_numbering, .indices_per_port = LOCAL_NUMBERS_PER_PORT,
     .is_sparse = true, .timeout_ms = REGISTER_TIMEOUT_MS, .build = build_numbering},
    VIEW_QUERY(VIEW_BIT_ERRORS, is_linked),
    VIEW_QUERY(VIEW_MODULE, may_hold_module),
    VIEW_QUERY(VIEW_OPERATION, is_linked),
    VIEW_QUERY(VIEW_FEC_BLOCKS, has_rs_fec),
    {MAD_VENDOR, 0, lacks_lane_map, take_lane_map, .indices_per_port = 1,
     .timeout_ms = REGISTER_TIMEOUT_MS, .build = build_lane_map},
    {MAD_PMA, ATTR_CLASS_PORT_INFO, wants_pma, .take = take_pma},
    {MAD_PMA, PMA_EXTENDED_SPEEDS, has_pma_blocks, take_pma_blocks, .indices_per_port = 1},
    {MAD_VENDOR, 0, has_first_blocks, take_second_blocks, .indices_per_port = 1,
     .timeout_ms = REGISTER_TIMEOUT_MS, .build = build_view, .view = VIEW_FEC_BLOCKS,
     .prepare = wait_for_sample},
    {MAD_PMA, PMA_EXTENDED_SPEEDS, has_first_blocks, take_second_blocks, .indices_per_port = 1},
};

static void note_silent_nodes(const Survey *survey, size_t count, const char *more)
{
    if (!count)
        return;
    const Label note = label("%s%s: no answer in the vendor's management class, from them or "
                             "from others of their model%s",
                             survey->hole->subject, counted(count, "node").text, more);
    fabric_add_noted_hole(survey->explorer->fabric, survey->hole, CAUSE_SILENT, NONE, 0, note.text);
}

/* Nodes that may well offer their registers, and could not be asked whether they do. */
static void note_unheard(Survey *survey)
{
    Fabric *fabric = survey->explorer->fabric;
    AUTO(map_free) Map silent = {0};
    AUTO(map_free) Map locked = {0};
    ARRAY_EACH (const SurveyTarget, target, survey->targets) {
        Agent *agent = target->agent;
        const Firmware *firmware = node_firmware(fabric, agent_node(agent));
        if (firmware->registers != REGISTERS_UNKNOWN)
            continue;
        if (lid_is_unreachable(fabric, agent_port(agent, agent_endpoint(agent))))
            agent_fault(agent, survey->hole, CAUSE_UNREACHABLE, agent_endpoint(agent));
        else if (membership_bars(agent))
            membership_fault(agent, survey->hole);
        else
            map_put(firmware->vs_key == VS_KEY_SUSPECTED ? &locked : &silent, agent->id, 0);
    }
    note_silent_nodes(survey, silent.count, "");
    note_silent_nodes(survey, locked.count, "; " VS_KEY_REASON);
}

/* Where registers go by local number, a port whose number did not turn up was never asked. */
static void note_unnumbered(const SurveyTarget *target)
{
    const Notes *notes = target->notes;
    if (!notes->numbered || target->missed[MAD_VENDOR])
        return;
    for (unsigned number = 1; number <= target->agent->info.port_count; number++)
        if (!notes->local_numbers[number] && has_link(target, number))
            agent_fault_because(target->agent, target->survey->hole, CAUSE_LIMIT, (uint8_t)number,
                                "the switch gave no local number for it that fabscan can ask for");
}

bool read_phy(Explorer *explorer)
{
    AUTO(survey_free) Survey survey = {explorer, &part_phy.hole, .notes_size = sizeof(Notes),
                                       .is_announced = true};
    ARRAY_EACH (const PortId, id, explorer->fabric->endpoints) {
        Agent *agent = explorer->agent_of_port[*id];
        if (!node_is_aggregation(agent_node(agent)))
            survey_add(&survey, agent);
    }
    const size_t count =
        COUNT_OF(queries) - (explorer->request->samples_blocks ? 0 : SECOND_READINGS);
    const bool finished = survey_run(&survey, queries, count);
    forget_unmapped_light(explorer->fabric);
    note_unheard(&survey);
    ARRAY_EACH (const SurveyTarget, target, survey.targets)
        note_unnumbered(target);
    return finished;
}
