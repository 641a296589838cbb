/* The `links` area. A cable gets one finding, for the worst that is wrong with it. */
#include "analysis/findings/area.h"

#include "analysis/checks/degraded_links.h"
#include "analysis/checks/links.h"
#include "analysis/checks/slow_links.h"
#include "topo/model/labels.h"

static const Rule rule_guid_duplicate = {
    .name = "guid-duplicate",
    .severity = SEVERITY_ERROR,
    .rank = 120,
    .meaning =
        "Two nodes or ports have one GUID. The SM takes them for one device that keeps moving.",
    .remedy =
        "Unplug one of them, and restore the GUID on its label with the vendor's firmware tool.",
};

const Rule rule_node_unresponsive = {
    .name = "node-unresponsive",
    .severity = SEVERITY_ERROR,
    .rank = 130,
    .tells_of_silence = true,
    .is_about_a_cable = true,
    .meaning = "The link is up, but the node at its far end does not answer management queries. "
               "Whatever only it leads to is unknown.",
    .remedy = "Look for a hung host or switch on that port. If the fabric uses M_Keys, pass the "
              "key with -y.",
};

static const Rule rule_link_inactive = {
    .name = "link-inactive",
    .severity = SEVERITY_ERROR,
    .rank = 140,
    .is_about_a_cable = true,
    .meaning = "The cable is physically up, but no SM has made it Active, so it carries no data.",
    .remedy = "Check that a master SM runs, and look in its log for this port.",
};

static const Rule rule_link_mismatch = {
    .name = "link-mismatch",
    .severity = SEVERITY_WARNING,
    .rank = 370,
    .is_about_a_cable = true,
    .meaning = "The two ends of a cable disagree about its rate, MTU or virtual lanes.",
    .remedy = "Make the master SM sweep (SIGHUP to OpenSM); if that does not help, reset the link.",
};

/* The port by which a person finds the node: for a host, the switch port that it hangs on. */
static const Port *where_it_hangs(const Fabric *fabric, const Node *node, unsigned number)
{
    if (node->type != NODE_SWITCH && number && node_port(fabric, node, number)->peer != NONE)
        return port_peer(fabric, node_port(fabric, node, number));
    const Port *best = node_port(fabric, node, 0);
    NODE_PORTS_EACH (port, fabric, node) {
        if (port_neighbour_switch(fabric, port))
            return port_peer(fabric, port);
        best = port->peer == NONE ? best : port_peer(fabric, port);
    }
    return best;
}

static void mark_cable(const Fabric *fabric, const Port *port, bool *reported)
{
    reported[port_id(fabric, port)] = true;
    if (port->peer != NONE)
        reported[port->peer] = true;
}

static void check_silence(const Fabric *fabric, bool *reported, Findings *findings)
{
    bool *named = NEW(bool, fabric->nodes.count);
    ARRAY_EACH (const Hole, hole, fabric->holes) {
        if (hole->cause != CAUSE_SILENT || hole->node == NONE || !hole_affects(hole, PART_TOPOLOGY))
            continue;
        const Node *node = fabric_node(fabric, hole->node);
        const bool identified = hole->kind != &hole_peer;
        const Port *port = identified ? where_it_hangs(fabric, node, hole->port)
                                      : node_port(fabric, node, hole->port);
        if (reported[port_id(fabric, port)] || (identified && named[hole->node]))
            continue;
        named[hole->node] |= identified;
        mark_cable(fabric, port, reported);
        if (identified)
            finding_add(findings, &rule_node_unresponsive, port,
                        "%s, on %s, left some queries unanswered", node->label,
                        port_label(fabric, port).text);
        else
            finding_add(findings, &rule_node_unresponsive, port,
                        "%s is up, but the node on it does not answer",
                        port_label(fabric, port).text);
    }
    free(named);
}

static Label whereabouts(const Fabric *fabric, const Port *port)
{
    const Node *node = port_node(fabric, port);
    return label("%s (on %s)", *node->name ? node->name : "a node",
                 port_label(fabric, where_it_hangs(fabric, node, port->number)).text);
}

static void report_twins(const Fabric *fabric, const char *kind, uint64_t guid, const Port *first,
                         const Port *second, Findings *findings)
{
    finding_add(findings, &rule_guid_duplicate, second, "%s GUID %s belongs to both %s and %s",
                kind, guid_label(guid).text, whereabouts(fabric, first).text,
                whereabouts(fabric, second).text);
}

/* A node that moved during the scan is met twice without having a twin. */
static bool *find_moved(const Fabric *fabric)
{
    bool *moved = NEW(bool, fabric->nodes.count);
    ARRAY_EACH (const Hole, hole, fabric->holes)
        if (hole->kind == &hole_node && hole->node != NONE)
            moved[hole->node] = true;
    return moved;
}

static void check_guids(const Fabric *fabric, Findings *findings)
{
    bool *passed_over = find_moved(fabric);
    Map first_by_node_guid = {0};
    ARRAY_EACH (const Port, port, fabric->ports) {
        const Node *node = port_node(fabric, port);
        if (!port_is_endpoint(fabric, port) || passed_over[port->node])
            continue;
        const PortId first = node->guid ? map_get(&first_by_node_guid, node->guid) : NONE;
        const Port *same = port->guid ? fabric_find_port(fabric, port->guid) : port;
        if (first != NONE && fabric_port(fabric, first)->node != port->node) {
            report_twins(fabric, "node", node->guid, fabric_port(fabric, first), port, findings);
            passed_over[port->node] = true;
        } else if (same != port && !passed_over[same->node]) {
            report_twins(fabric, "port", port->guid, same, port, findings);
        }
        if (first == NONE)
            map_put(&first_by_node_guid, node->guid, port_id(fabric, port));
    }
    map_free(&first_by_node_guid);
    free(passed_over);
}

static bool differ(unsigned a, unsigned b)
{
    return a && b && a != b;
}

static bool check_agreement(const Fabric *fabric, const Port *port, const Port *peer,
                            Findings *findings)
{
    Rate near = port->rate, far = peer->rate;
    if (MIN(near.speed, far.speed) == SPEED_QDR && MAX(near.speed, far.speed) == SPEED_FDR10)
        near.speed = far.speed = SPEED_FDR10; /* only one end has the vendor's attribute */
    Text differences = {0};
    if (rate_conflicts(near, far))
        text_add(&differences, ", rate %s against %s", rate_label(near).text, rate_label(far).text);
    if (differ(mtu_bytes(port->mtu_code), mtu_bytes(peer->mtu_code)))
        text_add(&differences, ", MTU %u against %u", mtu_bytes(port->mtu_code),
                 mtu_bytes(peer->mtu_code));
    if (differ(vl_count(port->vls_code), vl_count(peer->vls_code)))
        text_add(&differences, ", %u VLs against %u", vl_count(port->vls_code),
                 vl_count(peer->vls_code));
    const bool disagree = differences.length;
    if (disagree)
        finding_add(findings, &rule_link_mismatch, port, "the ends of %s disagree:%s",
                    cable_label(fabric, port).text, text_of(&differences) + 1);
    text_free(&differences);
    return disagree;
}

static bool check_active(const Fabric *fabric, const Port *port, Findings *findings)
{
    if (link_is_active(fabric, port))
        return false;
    const unsigned state = port->state == STATE_ACTIVE || port->state == STATE_UNKNOWN
                               ? port_peer(fabric, port)->state
                               : port->state;
    finding_add(findings, &rule_link_inactive, port, "%s is up, but %s instead of Active",
                cable_label(fabric, port).text, or_unknown(port_state_name(state)));
    return true;
}

static void check_links(const Fabric *fabric, Findings *findings)
{
    bool *reported = NEW(bool, fabric->ports.count);
    check_silence(fabric, reported, findings);
    check_guids(fabric, findings);
    ARRAY_EACH (const PortId, id, fabric->links)
        reported[*id] = reported[*id] || check_active(fabric, fabric_port(fabric, *id), findings);
    bool *rate_explained = NEW(bool, fabric->ports.count);
    check_degraded_links(fabric, reported, rate_explained, findings);
    ARRAY_EACH (const PortId, id, fabric->links) {
        const Port *port = fabric_port(fabric, *id);
        reported[*id] = reported[*id] ||
                        check_agreement(fabric, port, port_peer(fabric, port), findings) ||
                        rate_explained[*id];
    }
    check_slow_links(fabric, reported, findings);
    free(rate_explained);
    free(reported);
}

static void run(const Fabric *fabric, const AuditRequest *request, Audit *audit)
{
    (void)request;
    check_links(fabric, &audit->findings);
    ARRAY_EACH (const PortId, id, fabric->links)
        audit->complete &= rate_is_known(link_rate(fabric, fabric_port(fabric, *id)));
}

const AreaKind area_links = {
    .name = "links",
    .needs = PART_TOPOLOGY,
    .run = run,
    .rules = RULES(&rule_guid_duplicate, &rule_node_unresponsive, &rule_link_inactive,
                   &rule_link_degraded, &rule_link_mismatch, &rule_link_slower_than_peers),
};
