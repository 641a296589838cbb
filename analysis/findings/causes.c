#include "analysis/findings/causes.h"

#include "topo/model/chassis.h"

#define CHANCE_PORTS 4 /* so many may have the same fault by chance */

CauseKey key_at_cable(Symptom symptom, const Fabric *fabric, const Port *port)
{
    return (CauseKey){symptom, .place = MIN(port_id(fabric, port), port->peer)};
}

CauseKey key_at_host(Symptom symptom, const Host *host)
{
    return (CauseKey){symptom, .place = host_key(host)};
}

static uint64_t hash_key(const CauseKey *key)
{
    return hash_mix(key->place) + key->symptom;
}

/* Only a difference from a baseline or a plan explains these, and nothing explains it by them. */
static bool is_one_way(const CauseKey *key)
{
    return key->symptom == SYMPTOM_MISROUTED || key->symptom == SYMPTOM_ADAPTER_LOST;
}

static void add_own_keys(Finding *finding)
{
    const Port *port = finding_port(finding);
    const Symptom symptom = finding->rule->symptom;
    if (finding->is_difference || !port)
        return;
    if (port->number && port->link == LINK_NONE)
        ARRAY_PUSH(finding->keys, key_at_cable(SYMPTOM_DOWN, finding->fabric, port));
    if (symptom == SYMPTOM_ADAPTER_LOST)
        ARRAY_PUSH(
            finding->keys,
            key_at_host(symptom, node_host(finding->fabric, port_node(finding->fabric, port))));
    else if (symptom)
        ARRAY_PUSH(finding->keys, key_at_cable(symptom, finding->fabric, port));
}

static bool touches_switch_without_lid(const Fabric *fabric, const Port *port)
{
    const Port *ends[] = {port, port->peer == NONE ? port : port_peer(fabric, port)};
    for (size_t end = 0; end < COUNT_OF(ends); end++)
        if (port_on_switch(fabric, ends[end]) && port_endpoint(fabric, ends[end])->has_lid &&
            !port_lid_count(port_endpoint(fabric, ends[end])))
            return true;
    return false;
}

/* Without a master, that explains every port that is not set up. Otherwise switches without a LID
 * are one event with the ports on them, and the other ports are another if they are many. */
static void group_unconfigured(Findings *findings)
{
    enum { NO_MASTER, SWITCHES, OTHERS };
    AUTO(map_free) Map others = {0};
    bool has_master = true;
    ARRAY_EACH (const Finding, finding, *findings) {
        has_master &= finding->waived || finding->rule->symptom != SYMPTOM_NO_MASTER;
        if (!finding->waived && finding->rule->symptom == SYMPTOM_UNCONFIGURED &&
            !touches_switch_without_lid(findings->fabric, finding_port(finding)))
            map_tally(&others,
                      key_at_cable(SYMPTOM_NONE, findings->fabric, finding_port(finding)).place);
    }
    ARRAY_EACH (Finding, finding, *findings) {
        if (finding->rule->symptom != SYMPTOM_UNCONFIGURED &&
            finding->rule->symptom != SYMPTOM_NO_MASTER)
            continue;
        const Port *port = finding_port(finding);
        const unsigned event = !has_master || !port                                 ? NO_MASTER
                               : touches_switch_without_lid(findings->fabric, port) ? SWITCHES
                                                                                    : OTHERS;
        if (event != OTHERS || others.count > CHANCE_PORTS)
            ARRAY_PUSH(finding->keys, (CauseKey){SYMPTOM_NO_MASTER, .place = event});
    }
}

static bool is_slow_link(const Finding *finding)
{
    return finding->rule->symptom == SYMPTOM_SLOW && !finding->waived;
}

/* By NodeId: how many of its ports have such a finding, from any area. */
static Map count_slow_ports(const Findings *findings)
{
    const Fabric *fabric = findings->fabric;
    Map seen = {0}, counts = {0};
    ARRAY_EACH (const Finding, finding, *findings) {
        const Port *port = is_slow_link(finding) ? finding_port(finding) : NULL;
        for (int end = 0; port && end < 2; end++, port = port_peer(fabric, port))
            if (map_tally(&seen, port_id(fabric, port)) == 1)
                map_tally(&counts, port->node);
    }
    map_free(&seen);
    return counts;
}

/* If most links of a switch are slow, the switch is the cause. */
static void group_slow_links(Findings *findings)
{
    const Fabric *fabric = findings->fabric;
    AUTO(map_free) Map slow_ports = count_slow_ports(findings);
    ARRAY_EACH (Finding, finding, *findings) {
        const Port *port = is_slow_link(finding) ? finding_port(finding) : NULL;
        for (int end = 0; port && end < 2; end++, port = port_peer(fabric, port)) {
            const Node *node = port_node(fabric, port);
            const uint32_t count = map_get(&slow_ports, port->node);
            if (count > CHANCE_PORTS && count * 2 > node_count_ports(fabric, node, port_has_cable))
                finding_share_cause(finding, (uintptr_t)node);
        }
    }
}

/* Notes what the finding explains, unless an earlier one does. */
static void offer_keys(Map *explained, const Finding *finding, uint32_t index, bool for_folding)
{
    ARRAY_EACH (const CauseKey, key, finding->keys)
        if (!finding->waived &&
            (for_folding ? key->folds : finding->is_difference || !is_one_way(key)) &&
            map_get(explained, hash_key(key)) == NONE)
            map_put(explained, hash_key(key), index);
}

static uint32_t find_cause(const Map *explained, const Finding *finding)
{
    uint32_t cause = NONE;
    ARRAY_EACH (const CauseKey, key, finding->keys)
        if (!finding->waived && !(finding->is_difference && is_one_way(key)))
            cause = MIN(cause, map_get(explained, hash_key(key)));
    return cause;
}

static void fold(Findings *findings)
{
    AUTO(map_free) Map explained = {0};
    for (uint32_t index = 0; index < findings->count; index++)
        offer_keys(&explained, &findings->items[index], index, true);
    ARRAY_EACH (Finding, finding, *findings) {
        const uint32_t index = finding->is_difference ? NONE : find_cause(&explained, finding);
        Finding *cause = index == NONE ? NULL : &findings->items[index];
        if (!cause || cause->severity > finding->severity)
            continue;
        finding->caused_by = index;
        cause->follow++;
        cause->has_host_pairs |= finding->has_host_pairs;
        cause->host_pairs += finding->host_pairs;
    }
    size_t kept = 0;
    ARRAY_EACH (Finding, finding, *findings) {
        if (finding->caused_by == NONE)
            findings->items[kept++] = *finding;
        else
            finding_free(finding);
    }
    findings->count = kept;
}

void findings_find_causes(Findings *findings)
{
    ARRAY_EACH (Finding, finding, *findings)
        add_own_keys(finding);
    fold(findings);
    findings_sort(findings);
    group_unconfigured(findings);
    group_slow_links(findings);
    AUTO(map_free) Map explained = {0};
    for (uint32_t index = 0; index < findings->count; index++) {
        Finding *finding = &findings->items[index];
        if (finding->is_group) /* a fault of its example does not explain the others */
            continue;
        finding->caused_by = find_cause(&explained, finding);
        offer_keys(&explained, finding, finding->caused_by == NONE ? index : finding->caused_by,
                   false);
    }
}

size_t count_new_warnings(const Findings *known, const Findings *more)
{
    AUTO(map_free) Map explained = {0};
    size_t count = 0;
    ARRAY_EACH (const Finding, finding, *known)
        offer_keys(&explained, finding, 0, false);
    ARRAY_EACH (const Finding, finding, *more)
        count += !finding->waived && finding->severity == SEVERITY_WARNING &&
                 finding->caused_by == NONE && find_cause(&explained, finding) == NONE;
    return count;
}
