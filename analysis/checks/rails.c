#include "analysis/checks/rails.h"

#include "topo/model/labels.h"
#include "topo/model/names.h"

const Rule rule_rail_mismatch = {
    .name = "rail-mismatch",
    .symptom = SYMPTOM_MISPLACED,
    .severity = SEVERITY_WARNING,
    .rank = 384,
    .is_about_a_cable = true,
    .meaning = "The other hosts on this leaf have another of their adapters on it. This host's "
               "traffic on that rail takes a longer path, through the spines.",
    .remedy = "Move the cable to the leaf of its rail. If two of one host are named, swap them.",
};

const Rule rule_adapter_missing = {
    .name = "host-adapter-missing",
    .symptom = SYMPTOM_ADAPTER_LOST,
    .severity = SEVERITY_WARNING,
    .rank = 385,
    .meaning = "Hosts with names and adapters like this one have an adapter that it does not show. "
               "A job on it runs more slowly without that rail, or fails.",
    .remedy = "Check that adapter's cable, and that the host sees the adapter (ibstat).",
};

/* "mlx5_2", with the port where an adapter has several. */
static Label slot_label(const Fabric *fabric, const Port *port)
{
    const Node *node = port_node(fabric, port);
    if (port->number == 1 && *adapter_device(node))
        return label("%s", adapter_device(node));
    return label("port %u%s%s", port->number, *adapter_device(node) ? " of " : "",
                 adapter_device(node));
}

static DESCRIBE(describe_stray)
{
    const StrayAdapter *stray = finding->details;
    text_add(text, "%s is on %s, where %s have their %s", port_label(fabric, port).text,
             port_label(fabric, port_peer(fabric, port)).text,
             counted(stray->usual_count, "host").text, slot_label(fabric, stray->usual).text);
    if (stray->home)
        text_add(text, "; it belongs on %s", stray->home->label);
}

/* Hosts that share their leaves and all lack the same adapter have the same key; others have 0. */
static uint64_t lost_leaf_key(const Fabric *fabric, const MissingAdapter *gap)
{
    return gap->has_no_leaf && gap->has + 1 == gap->usual
               ? hash_mix((uint64_t)port_id(fabric, gap->example) << 32 |
                          port_peer(fabric, gap->port)->node)
               : 0;
}

/* The details are `count` MissingAdapters of one host, which stands for all of `hosts`. */
static DESCRIBE(describe_short_host)
{
    const MissingAdapter *gaps = finding->details;
    const char *name = node_first_word(port_node(fabric, port));
    const Label like = counted(gaps->like_hosts, "host");
    AUTO(text_free) Text lacks = {0};
    for (const MissingAdapter *gap = gaps; gap < gaps + finding->count; gap++) {
        text_separate(&lacks, ", ");
        text_add(&lacks, "%s", slot_label(fabric, gap->example).text);
        if (gap->socket)
            text_add(&lacks, " (%s is down)", port_label(fabric, gap->socket).text);
    }
    if (finding->hosts.count > 1)
        text_add(text,
                 "%zu hosts on %s, such as %s, lack the %s that %s like them have; their leaf for "
                 "it may be dead",
                 finding->hosts.count, port_neighbour(fabric, port)->label, name, text_of(&lacks),
                 like.text);
    else
        text_add(text, "%s has %u of the %u adapter ports that %s like it have; missing: %s", name,
                 gaps->has, gaps->usual, like.text, text_of(&lacks));
    if (gaps->is_renumbered)
        text_add(text, "; Linux has numbered the later ones down");
}

static void check_adapters(const Fabric *fabric, const Rails *rails, Findings *findings)
{
    AUTO(map_free) Map finding_by_key = {0};
    for (size_t first = 0, end = 0; first < rails->missing.count; first = end) {
        const MissingAdapter *gaps = &rails->missing.items[first];
        const uint64_t key = lost_leaf_key(fabric, gaps);
        while (end < rails->missing.count && rails->missing.items[end].port == gaps->port)
            end++;
        if (!key || map_get(&finding_by_key, key) == NONE) {
            map_put(&finding_by_key, key, (uint32_t)findings->count);
            Finding *added =
                finding_add(findings, &rule_adapter_missing, gaps->port, describe_short_host);
            finding_attach(added, gaps, (end - first) * sizeof *gaps)->count = end - first;
        }
        Finding *finding = &findings->items[map_get(&finding_by_key, key)];
        finding->sort_weight += (double)finding->count;
        host_set_add(&finding->hosts, fabric, port_node(fabric, gaps->port));
        finding->is_group = finding->hosts.count > 1;
    }
}

void check_rails(const Fabric *fabric, const Rails *rails, Findings *findings)
{
    ARRAY_EACH (const StrayAdapter, stray, rails->strays)
        WITH_DETAILS(finding_add(findings, &rule_rail_mismatch, stray->port, describe_stray),
                     *stray);
    check_adapters(fabric, rails, findings);
}
