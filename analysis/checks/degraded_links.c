/* link-degraded. A port lists its widths and its speeds apart, and the best of each need not
 * combine: an HDR100 adapter has 4x and HDR, and runs at 2xHDR or 4xEDR. Nor does a port know its
 * cable. So a rate below the best is a fault only where comparable links do not share it. */
#include "analysis/checks/degraded_links.h"

#include "analysis/checks/cable_kind.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"

#define CHANCE_LINKS 4   /* so many may share a rate by chance, */
#define CHANCE_PERCENT 2 /* or this share */

const Rule rule_link_degraded = {
    .name = "link-degraded",
    .symptom = SYMPTOM_SLOW,
    .severity = SEVERITY_ERROR,
    .rank = 150,
    .is_about_a_cable = true,
    .meaning = "The link runs below the best width or speed that both of its ends have enabled. "
               "Where comparable links do the same, as HDR100 and NDR200 adapters or slower cables "
               "throughout make them, they share one finding that is no error.",
    .remedy = "Reseat the cable, check that it is rated for that speed, and replace it if the link "
              "stays slow.",
};

static const char shared_remedy[] =
    "If the adapters or cables are built for this rate, nothing is wrong. Otherwise check that the "
    "cables are rated for the higher one.";

/* Links of one kind with one best rate are comparable, in each of these scopes. */
typedef enum {
    PEERS_FABRIC,
    PEERS_NEAR_SWITCH,
    PEERS_FAR_SWITCH,
    PEERS_FAMILY,
    PEERS_COUNT
} PeerGroup;

typedef struct {
    const Port *port;
    Rate rate, best;
    uint64_t peer_groups[PEERS_COUNT]; /* 0 where none applies */
} Link;

typedef struct {
    Map sizes, rates; /* by scope, and by scope and rate */
} Tallies;

/* Links that share a finding. */
typedef struct {
    const Link *first;
    uint32_t count;
    Severity severity;
    HostSet hosts;
} Group;

static uint8_t highest_bit(unsigned mask)
{
    return mask ? (uint8_t)(31 - __builtin_clz(mask)) : 0;
}

static uint64_t rate_key(uint64_t key, Rate rate)
{
    return hash_mix(key + rate.lanes * (uint64_t)SPEED_COUNT + rate.speed);
}

static Link describe(const Fabric *fabric, const Port *port)
{
    const Port *peer = port_peer(fabric, port);
    const CableKind kind = cable_kind(fabric, port);
    Link link = {.port = port, .rate = link_rate(fabric, port)};
    link.best = (Rate){
        .lanes = MAX(link.rate.lanes, highest_bit(port->widths_enabled & peer->widths_enabled)),
        .speed = MAX(link.rate.speed, highest_bit(port->speeds_enabled & peer->speeds_enabled)),
    };
    const uint64_t all = link.peer_groups[PEERS_FABRIC] = rate_key(hash_mix(kind + 1), link.best);
    link.peer_groups[PEERS_NEAR_SWITCH] = hash_mix(all + 1 + port->node);
    if (kind == CABLE_SWITCH && peer->node != port->node)
        link.peer_groups[PEERS_FAR_SWITCH] = hash_mix(all + 1 + peer->node);
    if (kind == CABLE_HOST)
        link.peer_groups[PEERS_FAMILY] = all ^ hash_text(node_family(port_node(fabric, peer)).text);
    return link;
}

/* How bad the link's rate is, given how many share it. 1x is no generation of anything. */
static Severity judge(const Tallies *tallies, const Link *link)
{
    for (PeerGroup peer_group = 0; peer_group < PEERS_COUNT && link->rate.lanes > 1; peer_group++) {
        const uint64_t key = link->peer_groups[peer_group];
        if (!key)
            continue;
        const uint32_t size = map_get(&tallies->sizes, key),
                       same = map_get(&tallies->rates, rate_key(key, link->rate));
        if (same > 1 && same * 2 > size)
            return peer_group == PEERS_FABRIC ? SEVERITY_INFO : SEVERITY_WARNING;
        if (peer_group == PEERS_FABRIC && same > CHANCE_LINKS && same * 100 > size * CHANCE_PERCENT)
            return SEVERITY_WARNING;
    }
    return SEVERITY_ERROR;
}

static DESCRIBE(describe_degraded)
{
    const Link *link = finding->details;
    const Label cable = cable_label(fabric, port), rate = rate_label(link->rate);
    if (finding->count > 1)
        text_add(text, "%s run alike at %s", counted(finding->count, "link").text, rate.text);
    else
        text_add(text, "%s runs at %s%s", cable.text, rate.text,
                 finding->count ? " like comparable links" : "");
    text_add(text,
             port->widths_enabled & RATES_ONLY_SUPPORTED ? ", though both ends support %s"
                                                         : ", though both ends have %s enabled",
             rate_label(link->best).text);
    if (finding->count > 1)
        text_add(text, "; one is %s", cable.text);
}

static void report_group(const Group *group, Findings *findings)
{
    Finding *finding = WITH_DETAILS(
        finding_add(findings, &rule_link_degraded, group->first->port, describe_degraded),
        *group->first);
    finding->count = group->count;
    finding->is_group = group->count > 1;
    finding->hosts = group->hosts;
    finding->severity = group->severity;
    finding->remedy = shared_remedy;
}

typedef ARRAY(Group) Groups;

static void join_group(const Fabric *fabric, Groups *groups, Map *by_rates, const Link *link,
                       Severity severity)
{
    const uint32_t at = map_number(by_rates, rate_key(rate_key(0, link->best), link->rate));
    if (at == groups->count)
        ARRAY_PUSH(*groups, (Group){link, .severity = severity});
    Group *group = &groups->items[at];
    if (severity < group->severity)
        *group = (Group){link, group->count, severity, group->hosts};
    group->count++;
    host_set_add_cable(&group->hosts, fabric, link->port);
}

void check_degraded_links(const Fabric *fabric, bool *reported, bool *explained, Findings *findings)
{
    AUTO_FREE ARRAY(Link) slow = {0};
    Tallies tallies = {0};
    ARRAY_EACH (const PortId, id, fabric->links) {
        const Link link = describe(fabric, fabric_port(fabric, *id));
        if (!rate_is_known(link.rate) || leads_to_built_in(fabric, link.port))
            continue;
        const bool is_slow = rate_conflicts(link.rate, link.best);
        for (PeerGroup peer_group = 0; peer_group < PEERS_COUNT; peer_group++) {
            map_tally(&tallies.sizes, link.peer_groups[peer_group]);
            if (is_slow)
                map_tally(&tallies.rates, rate_key(link.peer_groups[peer_group], link.rate));
        }
        if (is_slow && !reported[*id])
            ARRAY_PUSH(slow, link);
    }
    AUTO_FREE Groups groups = {0};
    AUTO(map_free) Map groups_by_rates = {0};
    ARRAY_EACH (const Link, link, slow) {
        const Severity severity = judge(&tallies, link);
        (severity == SEVERITY_ERROR ? reported : explained)[port_id(fabric, link->port)] = true;
        if (severity == SEVERITY_ERROR)
            WITH_DETAILS(finding_add(findings, &rule_link_degraded, link->port, describe_degraded),
                         *link)
                ->sort_weight = rate_data_gbps(link->best) / rate_data_gbps(link->rate);
        else
            join_group(fabric, &groups, &groups_by_rates, link, severity);
    }
    ARRAY_EACH (const Group, group, groups)
        report_group(group, findings);
    map_free(&tallies.sizes);
    map_free(&tallies.rates);
}
