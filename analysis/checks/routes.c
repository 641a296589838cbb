/* The `routes` area: puts the verifier's breaks into words. */
#include "analysis/checks/routes.h"

#include "analysis/checks/balance.h"
#include "analysis/findings/area.h"
#include "topo/model/labels.h"
#include "topo/route/lane_loops.h"

#define CIRCLE_SHOWN 6

static const Rule rule_route_black_hole = {
    .name = "route-black-hole",
    .severity = SEVERITY_ERROR,
    .rank = 200,
    .meaning = "A switch drops packets for LIDs that a port owns: its table has no entry, or names "
               "a port that carries nothing.",
    .remedy = "Make the master SM sweep (SIGHUP to OpenSM). If no SM answers, restoring the cable "
              "also restores these routes.",
};

static const Rule rule_route_loop = {
    .name = "route-loop",
    .severity = SEVERITY_ERROR,
    .rank = 210,
    .meaning = "Switches pass packets for a LID round in a circle. They never arrive, and they "
               "block other traffic on those cables.",
    .remedy =
        "Make the master SM reroute (SIGHUP to OpenSM), and check any table file that it loads.",
};

static const Rule rule_route_misdelivered = {
    .name = "route-misdelivered",
    .severity = SEVERITY_ERROR,
    .rank = 220,
    .meaning = "Packets for a LID end at a port that does not own it, usually after cables were "
               "swapped or LIDs changed without rerouting.",
    .remedy =
        "Make the master SM reroute (SIGHUP to OpenSM), and check any table file that it loads.",
};

static const Rule rule_route_credit_loop = {
    .name = "route-credit-loop",
    .severity = SEVERITY_WARNING,
    .rank = 350,
    .meaning = "The routes between adapters make buffers wait for each other in a cycle, which can "
               "deadlock under load. One virtual lane is assumed, unless '--with lanes' has read "
               "them: lash, dfsssp, nue and torus-2QoS break such cycles with several.",
    .remedy = "Use a deadlock-free routing engine such as updn or ftree.",
};

static Label lids_affected(const Fabric *fabric, const Break *cause)
{
    const Label first = label("%s of %s", lid_label(cause->first_lid).text,
                              port_label(fabric, fabric_lid_owner(fabric, cause->first_lid)).text);
    if (cause->lid_count == 1)
        return label("LID %s", first.text);
    return label("%s (first %s)", counted(cause->lid_count, "LID").text, first.text);
}

static Label circle_label(const Fabric *fabric, const Break *cause)
{
    Trace trace =
        trace_route(fabric, fabric_node(fabric, cause->node)->first_port, cause->first_lid);
    Label circle = {""};
    for (size_t i = 0; i + 1 < trace.hops.count && i < CIRCLE_SHOWN; i++)
        circle =
            label("%s%s:%d > ", circle.text, fabric_node(fabric, trace.hops.items[i].node)->label,
                  trace.hops.items[i].out_port);
    circle = label("%s%s%s", circle.text, trace.hops.count > CIRCLE_SHOWN + 1 ? "... > " : "",
                   fabric_node(fabric, cause->node)->label);
    trace_free(&trace);
    return circle;
}

static Label cause_label(const Fabric *fabric, const Break *cause)
{
    const Node *node = fabric_node(fabric, cause->node);
    const Label lids = lids_affected(fabric, cause);
    const char *singular = cause->lid_count == 1 ? "s" : "";
    switch (cause->kind) {
    case BREAK_DEAD_PORT:
        return label("%s:%u %s and %s still route%s into it", node->label, cause->port,
                     dead_egress_reason(fabric, node, cause->port),
                     cause->lid_count == 1 ? lids.text : counted(cause->lid_count, "LID").text,
                     singular);
    case BREAK_NO_ENTRY: return label("%s has no route for %s", node->label, lids.text);
    case BREAK_UNROUTED:
        return label("most switches have no route to %s, LID %s",
                     place_label(fabric, node_port(fabric, node, cause->port)).text,
                     lid_label(cause->first_lid).text);
    case BREAK_MISDELIVERED:
        if (!cause->port)
            return label("%s takes %s for its own", node->label, lids.text);
        return label("%s:%u delivers %s to %s", node->label, cause->port, lids.text,
                     port_neighbour(fabric, node_port(fabric, node, cause->port))->label);
    case BREAK_LOOP: break;
    }
    return label("%s circle%s %s", lids.text, singular, circle_label(fabric, cause).text);
}

Label break_label(const Fabric *fabric, const Break *cause)
{
    if (!cause->host_pairs)
        return label("%s; no further host pair is cut off", cause_label(fabric, cause).text);
    return label("%s, which cuts off %s", cause_label(fabric, cause).text,
                 counted(cause->host_pairs, "host pair").text);
}

static void report_break(const Fabric *fabric, const Break *cause, Findings *findings)
{
    const Rule *rule = cause->kind == BREAK_LOOP           ? &rule_route_loop
                       : cause->kind == BREAK_MISDELIVERED ? &rule_route_misdelivered
                                                           : &rule_route_black_hole;
    const bool unnoticed =
        cause->kind == BREAK_DEAD_PORT && fabric_node(fabric, cause->node)->port_state_changed;
    Finding *finding =
        finding_add(findings, rule, NULL, "%s%s", break_label(fabric, cause).text,
                    unnoticed ? "; no SM has looked at this switch since a port changed" : "");
    finding->node = cause->node;
    finding->port = cause->kind == BREAK_NO_ENTRY ? -1 : cause->port;
    finding->lid = cause->first_lid;
    finding->has_host_pairs = true;
    finding->host_pairs = cause->host_pairs;
}

/* `doubt` says why the lanes could not settle it; NULL if they were not asked for. */
static void report_credit_loop(const Fabric *fabric, const Indices *cycle, const char *doubt,
                               Findings *findings)
{
    Text ports = {0};
    ARRAY_EACH (const PortId, id, *cycle)
        text_add(&ports, "%s > ", port_label(fabric, fabric_port(fabric, *id)).text);
    const Port *first = fabric_port(fabric, cycle->items[0]);
    Finding *finding = finding_add(
        findings, &rule_route_credit_loop, first, "credit loop, assuming one VL: %s%s%s%s",
        text_of(&ports), port_label(fabric, first).text,
        doubt ? "; the lanes could not be checked: " : "", doubt ? doubt : "");
    if (!doubt)
        finding->remedy = "Use a deadlock-free routing engine such as updn or ftree. Under lash, "
                          "dfsssp, nue or torus-2QoS, add '--with lanes' to check each lane.";
    text_free(&ports);
}

static void report_lane_loop(const Fabric *fabric, const LaneLoops *loops, Findings *findings)
{
    Text buffers = {0};
    for (size_t i = 0; i <= loops->cycle.count; i++) {
        const Buffer *buffer = &loops->cycle.items[i % loops->cycle.count];
        text_separate(&buffers, " > ");
        text_add(&buffers, "%s VL%u", port_label(fabric, fabric_port(fabric, buffer->port)).text,
                 buffer->lane);
    }
    finding_add(findings, &rule_route_credit_loop, fabric_port(fabric, loops->cycle.items[0].port),
                "credit loop on the lanes in use: %s", text_of(&buffers));
    text_free(&buffers);
}

static void check_credit_loop(const Fabric *fabric, Audit *audit)
{
    const RouteReport *routes = &audit->routes;
    if (!(fabric->parts & PART_LANES)) {
        report_credit_loop(fabric, &routes->credit_loop, NULL, &audit->findings);
        return;
    }
    LaneLoops loops = lane_loops_search(fabric);
    if (loops.cycle.count)
        report_lane_loop(fabric, &loops, &audit->findings);
    else if (*loops.doubt.text || routes->unknown)
        report_credit_loop(fabric, &routes->credit_loop,
                           *loops.doubt.text ? loops.doubt.text : "some routes are unknown",
                           &audit->findings);
    else
        strings_add(&audit->remarks,
                    "No credit loop: the routes have cycles, but the %s across them use "
                    "%s, and no lane closes one.",
                    counted(loops.paths, "path").text,
                    counted((uint64_t)__builtin_popcount(loops.lanes), "VL").text);
    ARRAY_FREE(loops.cycle);
}

static void run(const Fabric *fabric, const AuditRequest *request, Audit *audit)
{
    (void)request;
    audit->routes = routes_verify(fabric);
    audit->complete &= !audit->routes.unknown;
    ARRAY_EACH (const Break, cause, audit->routes.breaks)
        report_break(fabric, cause, &audit->findings);
    if (audit->routes.credit_loop.count)
        check_credit_loop(fabric, audit);
    check_route_balance(fabric, audit->routes.load, &audit->findings);
}

const AreaKind area_routes = {
    .name = "routes",
    .needs = PART_TOPOLOGY | PART_ROUTES,
    .run = run,
    .rules = RULES(&rule_route_black_hole, &rule_route_loop, &rule_route_misdelivered,
                   &rule_route_credit_loop, &rule_route_imbalance),
};
