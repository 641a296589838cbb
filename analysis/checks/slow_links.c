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
    .symptom = SYMPTOM_SLOW,
    .severity = SEVERITY_WARNING,
    .rank = 380,
    .is_about_a_cable = true,
    .meaning =
        "The link is slower than comparable links. Jobs that cross it are limited to its rate.",
    .remedy = "Check the cable and the port settings at both ends. If it is meant to be slower, "
              "waive it with --ignore.",
};

typedef struct {
    uint32_t of[RATE_SLOTS];
    uint32_t total, commonest;
} RateCounts;

typedef struct {
    const Port *port;
    CableKind kind;
    uint32_t slot, usual_slot, usual_count;
} SlowLink;

typedef struct {
    const Fabric *fabric;
    RateCounts everywhere[CABLE_KIND_COUNT];
    Map family_sizes, family_rates;
    ARRAY(SlowLink) slow_links;
    uint32_t odd_count[CABLE_KIND_COUNT][RATE_SLOTS];
} RateComparison;

static uint32_t slot_of(Rate rate)
{
    return rate.lanes * (uint32_t)SPEED_COUNT + rate.speed;
}

static Rate rate_in(uint32_t slot)
{
    return (Rate){.lanes = (uint8_t)(slot / SPEED_COUNT), .speed = (uint8_t)(slot % SPEED_COUNT)};
}

static void count_in(RateCounts *counts, uint32_t slot)
{
    counts->total++;
    if (++counts->of[slot] > counts->of[counts->commonest])
        counts->commonest = slot;
}

static RateCounts counts_of_switch(const Fabric *fabric, const Node *node, CableKind kind)
{
    RateCounts counts = {0};
    NODE_PORTS_EACH (port, fabric, node)
        if (cable_kind(fabric, port) == kind)
            count_in(&counts, slot_of(link_rate(fabric, port)));
    return counts;
}

static bool is_usual(const RateCounts *counts, uint32_t slot)
{
    return counts->of[slot] > 1 && counts->of[slot] * 2 > counts->total;
}

static bool is_outnumbered(const RateCounts *counts, uint32_t slot)
{
    return is_usual(counts, counts->commonest) &&
           rate_data_gbps(rate_in(counts->commonest)) > rate_data_gbps(rate_in(slot));
}

static bool stands_out(const RateCounts *counts, uint32_t slot)
{
    return is_outnumbered(counts, slot) && counts->of[slot] * 3 <= counts->total;
}

static uint64_t family_key(const Fabric *fabric, const Port *port)
{
    return hash_text(node_family(port_neighbour(fabric, port)).text);
}

static bool whole_family_has_it(const RateComparison *comparison, const Port *port, uint32_t slot)
{
    const uint64_t family = family_key(comparison->fabric, port);
    const uint32_t size = map_get(&comparison->family_sizes, family);
    return size > 1 && size == map_get(&comparison->family_rates, family + slot);
}

/* The cables among which this one is odd, or NULL. */
static const RateCounts *odd_among(const RateComparison *comparison, const SlowLink *cable,
                                   const RateCounts *near, const RateCounts *far)
{
    const RateCounts *all = &comparison->everywhere[cable->kind];
    const uint32_t slot = cable->slot;
    const bool is_1x = rate_in(slot).lanes == 1;
    if (!is_1x &&
        (is_usual(near, slot) || is_usual(far, slot) ||
         (cable->kind == CABLE_HOST && whole_family_has_it(comparison, cable->port, slot))))
        return NULL;
    if (stands_out(near, slot) || stands_out(far, slot))
        return stands_out(near, slot) ? near : far;
    if (is_1x)
        return is_outnumbered(all, slot) ? all : NULL;
    const bool has_local_norm = near->total >= ENOUGH_PEERS || far->total >= ENOUGH_PEERS;
    return !has_local_norm && stands_out(all, slot) ? all : NULL;
}

static void examine(RateComparison *comparison, const Port *port, CableKind kind)
{
    const Fabric *fabric = comparison->fabric;
    SlowLink cable = {port, kind, slot_of(link_rate(fabric, port)), 0, 0};
    if (comparison->everywhere[kind].of[cable.slot] == comparison->everywhere[kind].total)
        return;
    const RateCounts near = counts_of_switch(fabric, port_node(fabric, port), kind);
    const RateCounts far =
        kind == CABLE_SWITCH ? counts_of_switch(fabric, port_neighbour(fabric, port), kind) : near;
    const RateCounts *peers = odd_among(comparison, &cable, &near, &far);
    if (!peers)
        return;
    cable.usual_slot = peers->commonest;
    cable.usual_count = peers->of[peers->commonest];
    comparison->odd_count[kind][cable.slot]++;
    ARRAY_PUSH(comparison->slow_links, cable);
}

static DESCRIBE(describe_slow)
{
    const SlowLink *link = finding->details;
    const Label cable = cable_label(fabric, port), rate = rate_label(rate_in(link->slot));
    if (finding->count)
        text_add(text, "%s run at %s beside faster ones, too many to be chance; one is %s",
                 counted(finding->count, "cable").text, rate.text, cable.text);
    else
        text_add(text, "%s runs at %s, but %s at %s", cable.text, rate.text,
                 counted(link->usual_count, "comparable link").text,
                 rate_label(rate_in(link->usual_slot)).text);
}

static void report(RateComparison *comparison, const SlowLink *link, Findings *findings)
{
    uint32_t *count = &comparison->odd_count[link->kind][link->slot];
    const bool is_design =
        rate_in(link->slot).lanes > 1 && *count > ALWAYS_REPORTED &&
        *count * 100 > comparison->everywhere[link->kind].total * PATTERN_PERCENT;
    if (!*count)
        return;
    Finding *finding = WITH_DETAILS(
        finding_add(findings, &rule_link_slower_than_peers, link->port, describe_slow), *link);
    if (!is_design)
        return;
    finding->severity = SEVERITY_INFO;
    finding->count = *count;
    finding->is_group = true;
    *count = 0;
    ARRAY_EACH (const SlowLink, other, comparison->slow_links)
        if (other->kind == link->kind && other->slot == link->slot)
            host_set_add_cable(&finding->hosts, comparison->fabric, other->port);
}

void check_slow_links(const Fabric *fabric, const bool *reported, Findings *findings)
{
    RateComparison comparison = {.fabric = fabric};
    PORTS_EACH (port, fabric, fabric->links) {
        const CableKind kind = cable_kind(fabric, port);
        const uint32_t slot = slot_of(link_rate(fabric, port));
        if (kind != CABLE_KIND_COUNT)
            count_in(&comparison.everywhere[kind], slot);
        if (kind == CABLE_HOST) {
            map_tally(&comparison.family_sizes, family_key(fabric, port));
            map_tally(&comparison.family_rates, family_key(fabric, port) + slot);
        }
    }
    ARRAY_EACH (const PortId, id, fabric->links) {
        const CableKind kind = cable_kind(fabric, fabric_port(fabric, *id));
        if (kind != CABLE_KIND_COUNT && !reported[*id])
            examine(&comparison, fabric_port(fabric, *id), kind);
    }
    ARRAY_EACH (const SlowLink, odd, comparison.slow_links)
        report(&comparison, odd, findings);
    ARRAY_FREE(comparison.slow_links);
    map_free(&comparison.family_sizes);
    map_free(&comparison.family_rates);
}
