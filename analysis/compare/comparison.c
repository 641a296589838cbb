#include "analysis/compare/comparison.h"

#include "topo/model/chassis.h"

static DifferenceId add(Comparison *comparison, Difference difference, DifferenceId cause)
{
    difference.caused_by = cause;
    ARRAY_PUSH(comparison->differences, difference);
    return (DifferenceId)comparison->differences.count - 1;
}

const Difference *difference_cause(const Comparison *comparison, const Difference *difference)
{
    return difference->caused_by == NONE ? difference
                                         : &comparison->differences.items[difference->caused_by];
}

DifferenceId cause_at_ends(const Comparison *comparison, const Port *port, DifferenceKind kind)
{
    const bool is_added = kind == DIFF_NODE_ADDED;
    const Port *ends[] = {port,
                          port_peer(is_added ? comparison->actual : comparison->expected, port)};
    for (size_t end = 0; end < COUNT_OF(ends) && ends[end]; end++) {
        const DifferenceId id =
            (is_added ? comparison->of_actual_node : comparison->of_expected_node)[ends[end]->node];
        const Difference *node =
            id < comparison->differences.count ? &comparison->differences.items[id] : NULL;
        if (node && node->kind == kind)
            return node->caused_by == NONE ? id : node->caused_by;
    }
    return NONE;
}

bool cable_nodes_are_present(const Comparison *comparison, const CableMatch *cable)
{
    return comparison->missing[cable->expected[0]->node].state == NODE_PRESENT &&
           comparison->missing[cable->expected[1]->node].state == NODE_PRESENT;
}

bool difference_is_a_fault(const Comparison *comparison, const Difference *difference)
{
    const DifferenceKind kind = difference->kind;
    const Fabric *fabric = difference->expected ? comparison->expected : comparison->actual;
    const Port *port = difference->cable      ? difference->cable->expected[1]
                       : difference->expected ? difference->expected
                                              : difference->actual;
    if (port_node(fabric, port)->is_built_in || kind == DIFF_NODE_UNVERIFIED ||
        kind == DIFF_CABLE_UNVERIFIED || kind == DIFF_CABLE_ADDED)
        return false;
    if (difference->cable)
        return cable_nodes_are_present(comparison, difference->cable);
    return difference->caused_by == NONE || kind == DIFF_NODE_ADDED;
}

/* Causes come first, so that the others can refer to them. */
static void add_unpaired_nodes(Comparison *comparison, bool are_added, bool are_causes)
{
    static const DifferenceKind kinds[] = {[NODE_GONE] = DIFF_NODE_MISSING,
                                           [NODE_SILENT] = DIFF_NODE_SILENT,
                                           [NODE_UNKNOWN] = DIFF_NODE_UNVERIFIED};
    const Fabric *fabric = are_added ? comparison->actual : comparison->expected;
    DifferenceId *of_node = are_added ? comparison->of_actual_node : comparison->of_expected_node;
    for (NodeId id = 0; id < fabric->nodes.count; id++) {
        const Absence *absence = &(are_added ? comparison->added : comparison->missing)[id];
        if (absence->state == NODE_PRESENT || (are_added && absence->state != NODE_GONE) ||
            (absence->cause == id) != are_causes)
            continue;
        const Port *port = node_main_port(fabric, fabric_node(fabric, id));
        const Difference difference = {are_added ? DIFF_NODE_ADDED : kinds[absence->state],
                                       are_added ? NULL : port, are_added ? port : NULL,
                                       .absence = absence, .doubt = absence->doubt};
        of_node[id] = add(comparison, difference, are_causes ? NONE : of_node[absence->cause]);
    }
}

/* A built-in node is replaced with its switch. */
static void add_replaced_nodes(Comparison *comparison, bool are_built_in)
{
    const Fabric *expected = comparison->expected;
    ARRAY_EACH (const Node, node, expected->nodes) {
        if (!comparison->pairing.is_replaced[node_id(expected, node)] ||
            node->is_built_in != are_built_in)
            continue;
        const Port *port = node_main_port(expected, node);
        const Node *successor = mapped_node(&comparison->pairing.forward, node);
        const DifferenceId cause = are_built_in && port->peer != NONE
                                       ? cause_at_ends(comparison, port, DIFF_NODE_REPLACED)
                                       : NONE;
        comparison->of_expected_node[port->node] =
            add(comparison,
                (Difference){DIFF_NODE_REPLACED, port,
                             .actual = node_main_port(comparison->actual, successor)},
                cause);
    }
}

static DifferenceId add_cable(Comparison *comparison, DifferenceKind kind, const CableMatch *cable,
                              Doubt doubt, DifferenceId cause)
{
    return add(comparison,
               (Difference){kind, cable->expected[0], cable->actual[0], cable, .doubt = doubt},
               cause);
}

/* A source without the vendor's attribute shows FDR10 as QDR. */
static bool may_be_fdr10(const Fabric *fabric, const Port *port)
{
    const unsigned enabled = port->speeds_enabled | port_peer(fabric, port)->speeds_enabled;
    return link_rate(fabric, port).speed == SPEED_QDR && !(enabled >> SPEED_FDR10 & 1);
}

static void compare_rate(Comparison *comparison, const CableMatch *cable)
{
    const MinimumRate minimum =
        comparison->pairing.rates[port_id(comparison->expected, cable->expected[0])];
    const Rate rate = link_rate(comparison->actual, cable->actual[0]),
               as_fdr10 = {.lanes = rate.lanes, .speed = SPEED_FDR10};
    const bool needs_speed = minimum.gbps || minimum.rate.speed;
    const bool can_tell =
        rate.lanes && (rate.speed || !needs_speed || rate.lanes < minimum.rate.lanes);
    const bool is_met =
        !minimum_rate_is_given(minimum) || (can_tell && minimum_rate_is_met(minimum, rate));
    const Doubt doubt = !can_tell ? DOUBT_RATE
                        : !is_met && may_be_fdr10(comparison->actual, cable->actual[0]) &&
                                minimum_rate_is_met(minimum, as_fdr10)
                            ? DOUBT_FDR10
                            : DOUBT_NONE;
    if (!is_met && !doubt) {
        add_cable(comparison, DIFF_CABLE_SLOWER, cable, doubt, NONE);
        return;
    }
    if (!is_met && cable->state == MATCH_IN_PLACE)
        add_cable(comparison, DIFF_CABLE_UNVERIFIED, cable, doubt, NONE);
    comparison->links_without_rate +=
        !(rate_is_known(rate) && rate_is_known(minimum.rate)) &&
        !port_node(comparison->expected, cable->expected[1])->is_built_in;
}

/* The cable whose plug is in this one's socket, if this one's is in its socket; or NULL. */
static const CableMatch *swapped_with(const Comparison *comparison, const CableMatch *cable)
{
    const size_t end = cable_moved_end(cable);
    const uint32_t index =
        end < 2 ? comparison->cables.claimed_by[port_id(comparison->actual, cable->sockets[end])]
                : NONE;
    const CableMatch *other = index == NONE ? NULL : &comparison->cables.all.items[index];
    const size_t other_end = other ? cable_moved_end(other) : 2;
    return other_end < 2 && other->actual[other_end] == cable->sockets[end] &&
                   other->sockets[other_end] == cable->actual[end]
               ? other
               : NULL;
}

static void add_moved_cable(Comparison *comparison, const CableMatch *cable)
{
    const CableMatch *other = swapped_with(comparison, cable);
    if (!other) {
        add_cable(comparison, DIFF_CABLE_MOVED, cable, DOUBT_NONE,
                  cause_at_ends(comparison, cable->expected[0], DIFF_NODE_MISSING));
        return;
    }
    const Port *own = cable->actual[cable_moved_end(cable)],
               *others = other->actual[cable_moved_end(other)];
    const int order = text_natural_order(port_node(comparison->actual, own)->label,
                                         port_node(comparison->actual, others)->label);
    if (order > 0 || (!order && own > others))
        return; /* the other adds both */
    const DifferenceId first = add_cable(comparison, DIFF_CABLE_SWAPPED, cable, DOUBT_NONE, NONE);
    ARRAY_LAST(comparison->differences).partner = other;
    add_cable(comparison, DIFF_CABLE_SWAPPED, other, DOUBT_NONE, first);
    ARRAY_LAST(comparison->differences).partner = cable;
}

static void add_expected_cable(Comparison *comparison, const CableMatch *cable)
{
    const Port *port = cable->expected[0];
    if (cable->state == MATCH_MOVED) {
        add_moved_cable(comparison, cable);
    } else if (cable->state == MATCH_MISSING) {
        add_cable(comparison, DIFF_CABLE_MISSING, cable, DOUBT_NONE,
                  cause_at_ends(comparison, port, DIFF_NODE_MISSING));
    } else if (cable->state == MATCH_UNVERIFIED) {
        const DifferenceId silent = cause_at_ends(comparison, port, DIFF_NODE_SILENT);
        add_cable(comparison, DIFF_CABLE_UNVERIFIED, cable, cable->doubt,
                  silent != NONE ? silent : cause_at_ends(comparison, port, DIFF_NODE_UNVERIFIED));
    }
    /* A slow link is slow whoever is on it. */
    if (cable->state == MATCH_IN_PLACE ||
        (cable->state == MATCH_UNVERIFIED && cable->actual[0] && cable->doubt != DOUBT_UNREAD) ||
        (cable->state == MATCH_MOVED && cable_nodes_are_present(comparison, cable)))
        compare_rate(comparison, cable);
}

static void add_unexpected_cables(Comparison *comparison)
{
    ARRAY_EACH (const PortId, id, comparison->actual->links) {
        const Port *port = fabric_port(comparison->actual, *id);
        if (comparison->cables.claimed_by[*id] == NONE &&
            cable_is_absent(&comparison->pairing.backward, comparison->added, port))
            add(comparison, (Difference){DIFF_CABLE_ADDED, .actual = port},
                cause_at_ends(comparison, port, DIFF_NODE_ADDED));
    }
}

/* A host that is on the fabric is named as it is there. */
static void add_hosts(const Comparison *comparison, Difference *difference)
{
    const Port *ends[] = {difference->expected,
                          difference->cable ? difference->cable->expected[1] : NULL};
    if (difference->kind >= DIFF_CABLE_MISSING)
        host_set_add_cable(&difference->hosts, comparison->actual, difference->actual);
    else if (difference->actual)
        host_set_add(&difference->hosts, comparison->actual,
                     port_node(comparison->actual, difference->actual));
    for (size_t end = 0; end < COUNT_OF(ends) && ends[end]; end++) {
        const Node *node = port_node(comparison->expected, ends[end]),
                   *partner = mapped_node(&comparison->pairing.forward, node);
        const Host *host = partner ? node_host(comparison->actual, partner)
                                   : node_host(comparison->expected, node);
        const Host *present = host && host->name && !partner
                                  ? fabric_find_host(comparison->actual, host->name)
                                  : NULL;
        if (host)
            ARRAY_PUSH(difference->hosts, present ? present : host);
    }
}

static void count_under_cause(const Comparison *comparison, const Difference *difference,
                              Difference *cause)
{
    const Fabric *fabric = difference->expected ? comparison->expected : comparison->actual;
    const Port *port = difference->expected ? difference->expected : difference->actual;
    const Node *node = port_node(fabric, port);
    if (difference != cause)
        host_set_add_all(&cause->hosts, &difference->hosts);
    if (!difference->absence)
        return;
    const bool is_chip = difference->absence->chassis != NONE &&
                         difference->absence->chassis == cause->absence->chassis;
    cause->chips += is_chip;
    cause->switches += node->type == NODE_SWITCH && difference != cause && !is_chip;
    cause->adapters += node->host != NONE;
    if (is_chip || difference == cause)
        cause->cables += node_count_ports(fabric, node, port_has_cable);
}

static bool hosts_remain(const Comparison *comparison, const Difference *difference)
{
    const Fabric *other = difference->expected ? comparison->actual : comparison->expected;
    ARRAY_EACH (const Host *const, host, difference->hosts)
        if ((*host)->name && fabric_find_host(other, (*host)->name))
            return true;
    return false;
}

/* A pod that is cut off lies behind all of its spines, though it is counted under one. */
static void count_shared_causes(Comparison *comparison)
{
    const Fabric *fabric = comparison->expected;
    const Absence *missing = comparison->missing;
    AUTO(map_free) Map pairs = {0};
    ARRAY_EACH (const NodeId, id, fabric->switches) {
        if (missing[*id].state != NODE_GONE || missing[*id].anchor || missing[*id].cause == *id)
            continue;
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, *id)) {
            const Absence *far = port_neighbour_switch(fabric, port)
                                     ? &missing[port_peer(fabric, port)->node]
                                     : NULL;
            if (far && far->state == NODE_GONE && far->anchor && far->cause != missing[*id].cause &&
                map_tally(&pairs, (uint64_t)missing[*id].cause << 32 | far->cause) == 1)
                comparison->differences.items[comparison->of_expected_node[missing[*id].cause]]
                    .shared_causes++;
        }
    }
}

Comparison comparison_make(Pairing pairing)
{
    const Fabric *expected = pairing.forward.from, *actual = pairing.forward.to;
    Comparison comparison = {pairing,
                             expected,
                             actual,
                             absences_find(&pairing, &pairing.forward),
                             absences_find(&pairing, &pairing.backward),
                             .of_expected_node = indices_all_none(expected->nodes.count),
                             .of_actual_node = indices_all_none(actual->nodes.count)};
    comparison.cables = cables_match(&pairing, comparison.missing);
    for (NodeId id = 0; id < actual->nodes.count; id++)
        comparison.nodes_paired += pairing.backward.nodes[id] != NONE;
    for (int pass = 0; pass < 2; pass++) {
        add_unpaired_nodes(&comparison, false, !pass);
        add_unpaired_nodes(&comparison, true, !pass);
        add_replaced_nodes(&comparison, pass);
    }
    ARRAY_EACH (const CableMatch, cable, comparison.cables.all)
        add_expected_cable(&comparison, cable);
    add_unexpected_cables(&comparison);

    ARRAY_EACH (Difference, difference, comparison.differences) {
        add_hosts(&comparison, difference);
        count_under_cause(&comparison, difference,
                          difference->caused_by == NONE
                              ? difference
                              : &comparison.differences.items[difference->caused_by]);
    }
    ARRAY_EACH (Difference, difference, comparison.differences) {
        host_set_normalize(&difference->hosts);
        difference->hosts_remain = difference->absence && hosts_remain(&comparison, difference);
    }
    count_shared_causes(&comparison);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    ARRAY_EACH (Difference, difference, comparison->differences)
        ARRAY_FREE(difference->hosts);
    ARRAY_FREE(comparison->differences);
    cable_matches_free(&comparison->cables);
    pairing_free(&comparison->pairing);
    free(comparison->missing);
    free(comparison->added);
    free(comparison->of_expected_node);
    free(comparison->of_actual_node);
}
