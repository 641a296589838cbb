#include "mad/read/parts.h"

#include "mad/discover/agent.h"
#include "mad/read/reach.h"
#include "mad/read/survey.h"
#include "mad/read/vendor.h"
#include "topo/parts/firmware.h"

/* The SMP gives GeneralInfo in pieces. These are their modifiers, and their offsets in it. */
enum { PIECE_HARDWARE = 0, PIECE_FIRMWARE = 1, PIECE_ABILITIES = 4 };
enum { AT_HARDWARE = 0x00, AT_FIRMWARE = 0x20, AT_CLASS_ABILITIES = 0x80 };

/* Bits of the first word of the SMPs' capability mask, and of the vendor class's. */
enum {
    CAN_ADAPT_ROUTES = 1 << 1 | 1 << 2,
    CAN_VIRTUALIZE = 1 << 15,
    CAN_MARK_PORTS = 1 << 21,
    CAN_GET_REGISTERS = 1 << 20,
};

#define CLASS_HAS_VS_KEY 0x0100 /* in ClassPortInfo's capability mask */
#define SPECIAL_PORT_AGGREGATOR 1
#define INTERNAL_PORTS_MAX 4 /* a switch numbers them after those on its panel */

typedef struct {
    uint32_t abilities; /* as SMPs announce them */
    bool has_class;
} Notes;

static Firmware *firmware_of(const SurveyTarget *target)
{
    return firmware_edit(target->agent->explorer->fabric, agent_node(target->agent));
}

static bool announces(const SurveyTarget *target, uint32_t ability)
{
    return ((const Notes *)target->notes)->abilities & ability;
}

static bool takes_smps(const SurveyTarget *target)
{
    return has_vendor_smps(&target->agent->info) &&
           !target->agent->explorer->request->no_vendor_attributes;
}

static bool lacks_version(const SurveyTarget *target)
{
    return node_has_own_firmware(agent_node(target->agent)) &&
           !version_is_known(firmware_of(target)->version);
}

static bool take_abilities(SurveyTarget *target, const uint8_t *data)
{
    ((Notes *)target->notes)->abilities = (uint32_t)wire_get(data, 4);
    return true;
}

static bool may_be_marked(const SurveyTarget *target)
{
    const unsigned number = target->index;
    const Agent *agent = target->agent;
    return announces(target, CAN_MARK_PORTS) &&
           (agent_is_switch(agent) ? number + INTERNAL_PORTS_MAX > agent->info.port_count
                                   : number == agent_endpoint(agent));
}

/* A port that the device marks as internal is taken as such, whatever the node's name. */
static bool take_marks(SurveyTarget *target, const uint8_t *data)
{
    Node *node = agent_node(target->agent);
    const bool is_for_management = data[44] & 0x80;
    const bool aggregates = (data[47] & 0x80) && (data[47] & 0x0F) == SPECIAL_PORT_AGGREGATOR;
    target->agent->explorer->fabric->ports.items[node->first_port + target->index]
        .is_marked_internal = is_for_management || aggregates;
    node->is_marked_aggregation = aggregates && node->type == NODE_CA;
    return true;
}

static bool take_class(SurveyTarget *target, const uint8_t *data)
{
    if (wire_get(data + 2, 2) & CLASS_HAS_VS_KEY)
        firmware_of(target)->vs_key = VS_KEY_SUPPORTED;
    ((Notes *)target->notes)->has_class = true;
    return true;
}

static bool take_hardware(SurveyTarget *target, const uint8_t *piece)
{
    firmware_of(target)->uptime_seconds = (uint32_t)wire_get(piece + 0x1C, 4);
    return true;
}

/* Current devices leave the three narrow numbers 0, and old ones the wide. */
static bool take_firmware(SurveyTarget *target, const uint8_t *piece)
{
    Firmware *firmware = firmware_of(target);
    const Version wide = {(uint32_t)wire_get(piece + 0x24, 4), (uint32_t)wire_get(piece + 0x28, 4),
                          (uint32_t)wire_get(piece + 0x2C, 4)};
    firmware->version = version_is_known(wide) ? wide : (Version){piece[1], piece[2], piece[3]};
    decode_padded_text(piece + 0x10, firmware->psid, sizeof firmware->psid);
    return true;
}

static bool has_class(const SurveyTarget *target)
{
    return ((const Notes *)target->notes)->has_class;
}

static bool take_general(SurveyTarget *target, const uint8_t *data)
{
    if (has_vendor_smps(&target->agent->info) &&
        (wire_get(data + AT_CLASS_ABILITIES, 4) & CAN_GET_REGISTERS))
        firmware_of(target)->registers = REGISTERS_OFFERED;
    return take_hardware(target, data + AT_HARDWARE) && take_firmware(target, data + AT_FIRMWARE);
}

static bool wants_firmware(const SurveyTarget *target)
{
    return takes_smps(target) && lacks_version(target);
}

static bool wants_hardware(const SurveyTarget *target)
{
    const Firmware *firmware = firmware_of(target);
    return takes_smps(target) && version_is_known(firmware->version) && !firmware->uptime_seconds;
}

static bool can_adapt_routes(const SurveyTarget *target)
{
    return agent_is_switch(target->agent) && announces(target, CAN_ADAPT_ROUTES);
}

static bool take_routing(SurveyTarget *target, const uint8_t *data)
{
    firmware_of(target)->adaptive_routing = data[3] & 0x01 ? FEATURE_ON : FEATURE_OFF;
    return true;
}

static bool can_virtualize(const SurveyTarget *target)
{
    return node_is_host(agent_node(target->agent)) && announces(target, CAN_VIRTUALIZE);
}

static bool take_virtualization(SurveyTarget *target, const uint8_t *data)
{
    firmware_of(target)->virtualization = data[4] & 0x80 ? FEATURE_ON : FEATURE_OFF;
    return true;
}

/* The vendor's class comes before the SMPs with the same data: it has flow control, and only it
 * reports whether registers can be read. The SMPs need no LID. */
static const SurveyQuery queries[] = {
    {MAD_SMP, ATTR_GENERAL_INFO_SMP, takes_smps, take_abilities, .modifier = PIECE_ABILITIES},
    {MAD_SMP, ATTR_VENDOR_PORT_INFO, may_be_marked, take_marks, .indices_per_port = 1},
    {MAD_VENDOR, ATTR_CLASS_PORT_INFO, lacks_version, take_class, .has_other_way = takes_smps},
    {MAD_VENDOR, ATTR_GENERAL_INFO, has_class, take_general, .has_other_way = takes_smps},
    {MAD_SMP, ATTR_GENERAL_INFO_SMP, wants_firmware, take_firmware, .modifier = PIECE_FIRMWARE},
    {MAD_SMP, ATTR_GENERAL_INFO_SMP, wants_hardware, take_hardware, .modifier = PIECE_HARDWARE},
    {MAD_SMP, ATTR_ADAPTIVE_ROUTING, can_adapt_routes, .take = take_routing},
    {MAD_SMP, ATTR_VIRTUALIZATION, can_virtualize, .take = take_virtualization},
};

/* Of an adapter's ports, one that LID routing reaches. NULL if none was found. */
static Agent *reachable_agent(const Explorer *explorer, const Node *node)
{
    Agent *chosen = NULL;
    NODE_PORTS_EACH (port, explorer->fabric, node) {
        Agent *agent = agent_at(explorer, port);
        if (agent && (agent_is_switch(agent) || !lid_is_unreachable(explorer->fabric, port)))
            return agent;
        chosen = chosen ? chosen : agent;
    }
    return chosen;
}

bool read_firmware(Explorer *explorer)
{
    AUTO(survey_free) Survey survey = {explorer, &part_firmware.hole, .notes_size = sizeof(Notes)};
    ARRAY_EACH (const Node, node, explorer->fabric->nodes) {
        Agent *agent = reachable_agent(explorer, node);
        if (agent && has_vendor_class(&agent->info) && node_has_own_firmware(node))
            survey_add(&survey, agent);
    }
    const bool finished = survey_run(&survey, queries, COUNT_OF(queries));
    ARRAY_EACH (const SurveyTarget, target, survey.targets) {
        const bool missed_class = target->missed[MAD_VENDOR];
        Firmware *firmware = firmware_of(target);
        if (lacks_version(target))
            firmware->no_version = missed_class || target->missed[MAD_SMP] ? NO_VERSION_SILENT
                                                                           : NO_VERSION_UNSUPPORTED;
        if (missed_class && has_vendor_smps(&target->agent->info))
            firmware->registers = REGISTERS_UNKNOWN;
    }
    return finished;
}
