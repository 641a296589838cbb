/* link-slower-than-peers. Host cables are compared with host cables, and switch cables with switch
 * cables: on the same switch where it has enough of them, otherwise across the fabric. A slower
 * rate is taken as meant if most cables of a switch or all hosts of a kind have it, or if it recurs
 * too often to be a fault. 1x is no generation of anything, and is never taken as meant. */
#include "analysis/checks/slow_links.h"

#include "analysis/checks/cable_kind.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"

#define RATE_SLOTS (13 * SPEED_COUNT)
#define ENOUGH_PEERS 4
#define ALWAYS_REPORTED 4 /* odd links of one rate */
#define PATTERN_PERCENT 2 /* more than this share of odd links is a design */

const Rule rule_link_slower_than_peers = {
    .name = "link-slower-than-peers",
    .severity = SEVERITY_WARNING,
    .rank = 380,
    .is_about_a_cable = true,
    .meaning =
        "The link is the odd one out among comparable links. Jobs that cross it run at its pace.",
    .remedy = "Check the cable and the port settings at both ends. If it is meant to be slower, "
              "waive it with --ignore.",
};

typedef struct {
    uint32_t of[RATE_SLOTS];
    uint32_t total, commonest;
} Census;

typedef struct {
    const Port *port;
    CableKind kind;
    uint32_t slot, usual_slot, usual_count;
} Oddity;

typedef struct {
    const Fabric *fabric;
    Census everywhere[CABLE_KIND_COUNT];
    Map family_sizes, family_rates;
    ARRAY(Oddity) oddities;
    uint32_t odd_count[CABLE_KIND_COUNT][RATE_SLOTS];
} Survey;

static uint32_t slot_of(Rate rate)
{
    return rate.lanes * (uint32_t)SPEED_COUNT + rate.speed;
}

static Rate rate_in(uint32_t slot)
{
    return (Rate){.lanes = (uint8_t)(slot / SPEED_COUNT), .speed = (uint8_t)(slot % SPEED_COUNT)};
}

static void count_in(Census *census, uint32_t slot)
{
    census->total++;
    if (++census->of[slot] > census->of[census->commonest])
        census->commonest = slot;
}

static Census census_of_switch(const Fabric *fabric, const Node *node, CableKind kind)
{
    Census census = {0};
    NODE_PORTS_EACH (port, fabric, node)
        if (cable_kind(fabric, port) == kind)
            count_in(&census, slot_of(link_rate(fabric, port)));
    return census;
}

static bool is_usual(const Census *census, uint32_t slot)
{
    return census->of[slot] > 1 && census->of[slot] * 2 > census->total;
}

static bool is_outnumbered(const Census *census, uint32_t slot)
{
    return is_usual(census, census->commonest) &&
           rate_data_gbps(rate_in(census->commonest)) > rate_data_gbps(rate_in(slot));
}

static bool stands_out(const Census *census, uint32_t slot)
{
    return is_outnumbered(census, slot) && census->of[slot] * 3 <= census->total;
}

static uint64_t family_key(const Fabric *fabric, const Port *port)
{
    return hash_text(node_family(port_neighbour(fabric, port)).text);
}

static bool whole_family_has_it(const Survey *survey, const Port *port, uint32_t slot)
{
    const uint64_t family = family_key(survey->fabric, port);
    const uint32_t size = map_get(&survey->family_sizes, family);
    return size > 1 && size == map_get(&survey->family_rates, family + slot);
}

/* The cables among which this one is odd, or NULL. */
static const Census *odd_among(const Survey *survey, const Oddity *cable, const Census *near,
                               const Census *far)
{
    const Census *all = &survey->everywhere[cable->kind];
    const uint32_t slot = cable->slot;
    const bool is_1x = rate_in(slot).lanes == 1;
    if (!is_1x && (is_usual(near, slot) || is_usual(far, slot) ||
                   (cable->kind == CABLE_HOST && whole_family_has_it(survey, cable->port, slot))))
        return NULL;
    if (stands_out(near, slot) || stands_out(far, slot))
        return stands_out(near, slot) ? near : far;
    if (is_1x)
        return is_outnumbered(all, slot) ? all : NULL;
    const bool has_local_norm = near->total >= ENOUGH_PEERS || far->total >= ENOUGH_PEERS;
    return !has_local_norm && stands_out(all, slot) ? all : NULL;
}

static void examine(Survey *survey, const Port *port, CableKind kind)
{
    const Fabric *fabric = survey->fabric;
    Oddity cable = {port, kind, slot_of(link_rate(fabric, port)), 0, 0};
    if (survey->everywhere[kind].of[cable.slot] == survey->everywhere[kind].total)
        return;
    const Census near = census_of_switch(fabric, port_node(fabric, port), kind);
    const Census far =
        kind == CABLE_SWITCH ? census_of_switch(fabric, port_neighbour(fabric, port), kind) : near;
    const Census *peers = odd_among(survey, &cable, &near, &far);
    if (!peers)
        return;
    cable.usual_slot = peers->commonest;
    cable.usual_count = peers->of[peers->commonest];
    survey->odd_count[kind][cable.slot]++;
    ARRAY_PUSH(survey->oddities, cable);
}

static void report(Survey *survey, const Oddity *odd, Findings *findings)
{
    uint32_t *count = &survey->odd_count[odd->kind][odd->slot];
    const Rate rate = rate_in(odd->slot);
    const Label cable = cable_label(survey->fabric, odd->port);
    const bool is_design = rate.lanes > 1 && *count > ALWAYS_REPORTED &&
                           *count * 100 > survey->everywhere[odd->kind].total * PATTERN_PERCENT;
    if (is_design) {
        finding_add(findings, &rule_link_slower_than_peers, odd->port,
                    "%s run at %s beside faster ones, too many to be chance; one is %s",
                    counted(*count, "cable").text, rate_label(rate).text, cable.text)
            ->severity = SEVERITY_INFO;
        *count = 0;
    } else if (*count) {
        finding_add(findings, &rule_link_slower_than_peers, odd->port,
                    "%s runs at %s, but %s at %s", cable.text, rate_label(rate).text,
                    counted(odd->usual_count, "comparable link").text,
                    rate_label(rate_in(odd->usual_slot)).text);
    }
}

void check_slow_links(const Fabric *fabric, const bool *reported, Findings *findings)
{
    Survey survey = {.fabric = fabric};
    ARRAY_EACH (const PortId, id, fabric->links) {
        const Port *port = fabric_port(fabric, *id);
        const CableKind kind = cable_kind(fabric, port);
        const uint32_t slot = slot_of(link_rate(fabric, port));
        if (kind != CABLE_KIND_COUNT)
            count_in(&survey.everywhere[kind], slot);
        if (kind == CABLE_HOST) {
            map_tally(&survey.family_sizes, family_key(fabric, port));
            map_tally(&survey.family_rates, family_key(fabric, port) + slot);
        }
    }
    ARRAY_EACH (const PortId, id, fabric->links) {
        const CableKind kind = cable_kind(fabric, fabric_port(fabric, *id));
        if (kind != CABLE_KIND_COUNT && !reported[*id])
            examine(&survey, fabric_port(fabric, *id), kind);
    }
    ARRAY_EACH (const Oddity, odd, survey.oddities)
        report(&survey, odd, findings);
    ARRAY_FREE(survey.oddities);
    map_free(&survey.family_sizes);
    map_free(&survey.family_rates);
}
