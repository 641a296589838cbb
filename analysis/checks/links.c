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
        "Two nodes or ports have one GUID. The SM treats them as one device that keeps moving.",
    .remedy =
        "Unplug one of them, and restore the GUID on its label with the vendor's firmware tool.",
};

const Rule rule_node_unresponsive = {
    .name = "node-unresponsive",
    .severity = SEVERITY_ERROR,
    .rank = 130,
    .symptom = SYMPTOM_SILENT,
    .is_about_a_cable = true,
    .meaning = "The link is up, but the node at its far end does not answer management queries. "
               "Nodes that are reachable only through it are unknown.",
    .remedy = "Look for a hung host or switch on that port. If the fabric uses M_Keys, pass the "
              "key with -y.",
};

static const Rule rule_link_inactive = {
    .name = "link-inactive",
    .symptom = SYMPTOM_UNCONFIGURED,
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

/* The port by which a person finds the node: for a host, the switch port that it is cabled to. */
static const Port *attachment_port(const Fabric *fabric, const Node *node, unsigned number)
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

static DESCRIBE(describe_partial_silence)
{
    text_add(text, "%s, on %s, left some queries unanswered",
             fabric_node(fabric, ((const Hole *)finding->details)->node)->label,
             port_label(fabric, port).text);
}

static DESCRIBE(describe_silence)
{
    text_add(text, "%s is up, but the node on it does not answer", port_label(fabric, port).text);
}

static void check_silence(const Fabric *fabric, bool *reported, Findings *findings)
{
    AUTO_FREE bool *named = NEW(bool, fabric->nodes.count);
    ARRAY_EACH (const Hole, hole, fabric->holes) {
        if (hole->cause != CAUSE_SILENT || hole->node == NONE || !hole_affects(hole, PART_TOPOLOGY))
            continue;
        const Node *node = fabric_node(fabric, hole->node);
        const bool identified = hole->kind != &hole_peer;
        const Port *port = identified ? attachment_port(fabric, node, hole->port)
                                      : node_port(fabric, node, hole->port);
        if (reported[port_id(fabric, port)] || (identified && named[hole->node]))
            continue;
        named[hole->node] |= identified;
        mark_cable(fabric, port, reported);
        WITH_DETAILS(finding_add(findings, &rule_node_unresponsive, port,
                                 identified ? describe_partial_silence : describe_silence),
                     *hole);
    }
}

static Label location_label(const Fabric *fabric, const Port *port)
{
    const Node *node = port_node(fabric, port);
    return label("%s (on %s)", *node->name ? node->name : "a node",
                 port_label(fabric, attachment_port(fabric, node, port->number)).text);
}

typedef struct {
    const Port *first;
    bool is_node_guid;
} DuplicateGuid;

static DESCRIBE(describe_duplicate_guid)
{
    const DuplicateGuid *duplicate = finding->details;
    text_add(text, "%s GUID %s belongs to both %s and %s",
             duplicate->is_node_guid ? "node" : "port",
             guid_label(duplicate->is_node_guid ? port_node(fabric, port)->guid : port->guid).text,
             location_label(fabric, duplicate->first).text, location_label(fabric, port).text);
}

static void report_duplicate_guid(DuplicateGuid duplicate, const Port *second, Findings *findings)
{
    Finding *finding = WITH_DETAILS(
        finding_add(findings, &rule_guid_duplicate, second, describe_duplicate_guid), duplicate);
    host_set_add_cable(&finding->hosts, findings->fabric, duplicate.first);
}

/* A node that moved during the scan is met twice without its GUID being a duplicate. */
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
    AUTO_FREE bool *passed_over = find_moved(fabric);
    AUTO(map_free) Map first_by_node_guid = {0};
    ARRAY_EACH (const Port, port, fabric->ports) {
        const Node *node = port_node(fabric, port);
        if (!port_is_endpoint(fabric, port) || passed_over[port->node])
            continue;
        const PortId first = node->guid ? map_get(&first_by_node_guid, node->guid) : NONE;
        const Port *same = port->guid ? fabric_find_port(fabric, port->guid) : port;
        if (first != NONE && fabric_port(fabric, first)->node != port->node) {
            report_duplicate_guid((DuplicateGuid){fabric_port(fabric, first), true}, port,
                                  findings);
            passed_over[port->node] = true;
        } else if (same != port && !passed_over[same->node]) {
            report_duplicate_guid((DuplicateGuid){same, false}, port, findings);
        }
        if (first == NONE)
            map_put(&first_by_node_guid, node->guid, port_id(fabric, port));
    }
}

static bool differ(unsigned a, unsigned b)
{
    return a && b && a != b;
}

/* FDR10 looks like QDR at an end that lacks the vendor's attribute. */
static bool rates_differ(Rate near, Rate far)
{
    if (MIN(near.speed, far.speed) == SPEED_QDR && MAX(near.speed, far.speed) == SPEED_FDR10)
        near.speed = far.speed;
    return rate_conflicts(near, far);
}

/* What the two ends of a link disagree about. */
typedef struct {
    bool rate, mtu, vls;
} Mismatch;

static DESCRIBE(describe_mismatch)
{
    const Mismatch *mismatch = finding->details;
    const Port *peer = port_peer(fabric, port);
    Join list = {0};
    if (mismatch->rate)
        join_add(&list, "rate %s against %s", rate_label(port->rate).text,
                 rate_label(peer->rate).text);
    if (mismatch->mtu)
        join_add(&list, "MTU %u against %u", mtu_bytes(port->mtu_code), mtu_bytes(peer->mtu_code));
    if (mismatch->vls)
        join_add(&list, "%u VLs against %u", vl_count(port->vls_code), vl_count(peer->vls_code));
    text_add(text, "the ends of %s disagree: %s", cable_label(fabric, port).text,
             join_label(&list).text);
}

/* True if it added a finding. */
static bool check_mismatch(const Fabric *fabric, const Port *port, Findings *findings)
{
    const Port *peer = port_peer(fabric, port);
    const Mismatch mismatch = {
        .rate = rates_differ(port->rate, peer->rate),
        .mtu = differ(mtu_bytes(port->mtu_code), mtu_bytes(peer->mtu_code)),
        .vls = differ(vl_count(port->vls_code), vl_count(peer->vls_code)),
    };
    if (!mismatch.rate && !mismatch.mtu && !mismatch.vls)
        return false;
    WITH_DETAILS(finding_add(findings, &rule_link_mismatch, port, describe_mismatch), mismatch);
    return true;
}

static DESCRIBE(describe_inactive)
{
    const unsigned state = port->state == STATE_ACTIVE || port->state == STATE_UNKNOWN
                               ? port_peer(fabric, port)->state
                               : port->state;
    text_add(text, "%s is up, but %s instead of Active", cable_label(fabric, port).text,
             or_unknown(port_state_name(state)));
}

static void check_links(const Fabric *fabric, Findings *findings)
{
    AUTO_FREE bool *reported = NEW(bool, fabric->ports.count);
    check_silence(fabric, reported, findings);
    check_guids(fabric, findings);
    ARRAY_EACH (const PortId, id, fabric->links)
        if (!reported[*id] && !link_is_active(fabric, fabric_port(fabric, *id)))
            reported[*id] = finding_add(findings, &rule_link_inactive, fabric_port(fabric, *id),
                                        describe_inactive);
    AUTO_FREE bool *rate_explained = NEW(bool, fabric->ports.count);
    check_degraded_links(fabric, reported, rate_explained, findings);
    ARRAY_EACH (const PortId, id, fabric->links) {
        if (!reported[*id])
            reported[*id] = check_mismatch(fabric, fabric_port(fabric, *id), findings);
        reported[*id] |= rate_explained[*id];
    }
    if (!fabric->is_partial) /* a scan stays partial only if its links are like their peers */
        check_slow_links(fabric, reported, findings);
}

static void run(const Fabric *fabric, Audit *audit)
{
    check_links(fabric, &audit->findings);
    PORTS_EACH (port, fabric, fabric->links)
        audit->links_without_rate += !rate_is_known(link_rate(fabric, port));
    if (audit->links_without_rate)
        strings_add(&audit->lacking, "the rate of %s is not in the source, or is new to fabscan.",
                    counted(audit->links_without_rate, "link").text);
}

const AreaKind area_links = {
    .name = "links",
    .needs = PART_TOPOLOGY,
    .run = run,
    .rules = RULES(&rule_guid_duplicate, &rule_node_unresponsive, &rule_link_inactive,
                   &rule_link_degraded, &rule_link_mismatch, &rule_link_slower_than_peers),
};
