/* The `routes` area: puts the verifier's breaks into words. */
#include "analysis/checks/routes.h"

#include "analysis/checks/balance.h"
#include "analysis/findings/area.h"
#include "topo/model/labels.h"
#include "topo/parts/lanes.h"
#include "topo/route/lane_loops.h"
#include "topo/route/trace.h"

#define HOPS_SHOWN 6

static const Rule rule_route_black_hole = {
    .name = "route-black-hole",
    .symptom = SYMPTOM_MISROUTED,
    .severity = SEVERITY_ERROR,
    .rank = 200,
    .meaning = "A switch drops packets for LIDs that a port owns: its table has no entry, or names "
               "a port that carries nothing.",
    .remedy = "Make the master SM sweep (SIGHUP to OpenSM). If no SM answers, restoring the cable "
              "also restores these routes.",
};

static const Rule rule_route_loop = {
    .name = "route-loop",
    .symptom = SYMPTOM_MISROUTED,
    .severity = SEVERITY_ERROR,
    .rank = 210,
    .meaning = "Switches pass packets for a LID round a loop. They never arrive, and they "
               "block other traffic on those cables.",
    .remedy =
        "Make the master SM reroute (SIGHUP to OpenSM), and check any table file that it loads.",
};

static const Rule rule_route_misdelivered = {
    .name = "route-misdelivered",
    .symptom = SYMPTOM_MISROUTED,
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

typedef struct {
    RouteReport routes;
    LaneLoops lane_loops;
} RoutesResult;

static Label lids_affected(const Fabric *fabric, const Break *cause)
{
    const Label first = label("%s of %s", lid_label(cause->first_lid).text,
                              port_label(fabric, fabric_lid_owner(fabric, cause->first_lid)).text);
    if (cause->lid_count == 1)
        return label("LID %s", first.text);
    return label("%s (first %s)", counted(cause->lid_count, "LID").text, first.text);
}

static Label loop_label(const Fabric *fabric, const Break *cause)
{
    AUTO(trace_free) Trace trace =
        trace_route(fabric, fabric_node(fabric, cause->node)->first_port, cause->first_lid);
    Join hops = {HOPS_SHOWN, .separator = " > "};
    for (size_t i = 0; i + 1 < trace.hops.count; i++)
        join_add(&hops, "%s:%d", fabric_node(fabric, trace.hops.items[i].node)->label,
                 trace.hops.items[i].out_port);
    return label("%s > %s", join_label(&hops).text, fabric_node(fabric, cause->node)->label);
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
    return label("%s circle%s %s", lids.text, singular, loop_label(fabric, cause).text);
}

Label break_label(const Fabric *fabric, const Break *cause)
{
    if (!cause->host_pairs)
        return label("%s; no further host pair is cut off", cause_label(fabric, cause).text);
    return label("%s, which cuts off %s", cause_label(fabric, cause).text,
                 counted(cause->host_pairs, "host pair").text);
}

static DESCRIBE(describe_break)
{
    const Break *cause = finding->details;
    text_add(text, "%s", break_label(fabric, cause).text);
    if (cause->kind == BREAK_DEAD_PORT && fabric_node(fabric, cause->node)->port_state_changed)
        text_add(text, "; no SM has looked at this switch since a port changed");
}

static void report_break(const Fabric *fabric, const Break *cause, Findings *findings)
{
    const Rule *rule = cause->kind == BREAK_LOOP           ? &rule_route_loop
                       : cause->kind == BREAK_MISDELIVERED ? &rule_route_misdelivered
                                                           : &rule_route_black_hole;
    Finding *finding = WITH_DETAILS(finding_add(findings, rule, NULL, describe_break), *cause);
    finding->node = cause->node;
    finding->port = cause->kind == BREAK_NO_ENTRY ? -1 : cause->port;
    finding->lid = cause->first_lid;
    finding->has_host_pairs = true;
    finding->host_pairs = cause->host_pairs;
    /* A break on a host's own switch cuts it off from all others. */
    const Port *owner = fabric_lid_owner(fabric, cause->first_lid);
    if (owner && owner->peer != NONE && port_peer(fabric, owner)->node == cause->node)
        host_set_add_cable(&finding->hosts, fabric, owner);
}

static Label path_label(const Fabric *fabric, uint16_t from, uint16_t to)
{
    const Port *source = fabric_lid_owner(fabric, from), *target = fabric_lid_owner(fabric, to);
    return label("from %s to %s", (source ? port_label(fabric, source) : lid_label(from)).text,
                 (target ? port_label(fabric, target) : lid_label(to)).text);
}

static Label stop_label(const Fabric *fabric)
{
    const Lanes *lanes = fabric_lanes(fabric);
    const Label path = path_label(fabric, lanes->stopped_at.from, lanes->stopped_at.to);
    switch ((LanesStop)lanes->stop) {
    case LANES_TOO_MANY:
        return label("the cycles involve more than the limit of %s or %s",
                     counted(LIMIT_LANE_PATHS, "path").text,
                     counted(LIMIT_LANE_MAPS, "SL-to-VL map").text);
    case LANES_NO_SA: return label("no master SM answers, so no SA can give the service levels");
    case LANES_SA_UNREACHABLE: return label("LID routing does not reach the SA");
    case LANES_SA_SILENT: return label("the SA did not answer for the path %s", path.text);
    case LANES_SA_REFUSED: return label("the SA gave no path %s", path.text);
    case LANES_FINISHED:
    case LANES_STOP_COUNT: break;
    }
    return label("the scan of the lanes stopped");
}

static Label doubt_label(const Fabric *fabric, const LaneDoubt *doubt)
{
    switch (doubt->kind) {
    case LANE_DOUBT_SCAN_STOPPED: return stop_label(fabric);
    case LANE_DOUBT_ROUTES_UNREAD: return label("some routes were not read");
    case LANE_DOUBT_LEVEL_UNREAD:
        return label("the service level %s was not read",
                     path_label(fabric, doubt->from, doubt->to).text);
    case LANE_DOUBT_MAP_UNREAD:
        return label("an SL-to-VL map of %s was not read",
                     port_label(fabric, fabric_port(fabric, doubt->port)).text);
    case LANE_DOUBT_UNUSABLE_LANE:
        return label("%s maps SL %u to VL %u, which carries no data there",
                     port_label(fabric, fabric_port(fabric, doubt->port)).text, doubt->level,
                     doubt->lane);
    case LANE_DOUBT_NONE: break;
    }
    return label("some routes are unknown");
}

/* The details are the area's result. */
static DESCRIBE(describe_credit_loop)
{
    const RoutesResult *result = *(const RoutesResult *const *)finding->details;
    const LaneLoops *loops = &result->lane_loops;
    text_add(text, loops->cycle.count ? "credit loop on the lanes in use: "
                                      : "credit loop, assuming one VL: ");
    for (size_t i = 0; loops->cycle.count && i <= loops->cycle.count; i++) {
        const Buffer *buffer = &loops->cycle.items[i % loops->cycle.count];
        text_add(text, "%s%s VL%u", i ? " > " : "",
                 port_label(fabric, fabric_port(fabric, buffer->port)).text, buffer->lane);
    }
    if (loops->cycle.count)
        return;
    PORTS_EACH (hop, fabric, result->routes.credit_loop)
        text_add(text, "%s > ", port_label(fabric, hop).text);
    text_add(text, "%s", port_label(fabric, port).text);
    if (fabric->parts & PART_LANES)
        text_add(text, "; the lanes could not be checked: %s",
                 doubt_label(fabric, &loops->doubt).text);
}

static void check_credit_loop(const Fabric *fabric, RoutesResult *result, Audit *audit)
{
    const bool has_lanes = fabric->parts & PART_LANES;
    const LaneLoops *loops = &result->lane_loops;
    if (has_lanes)
        result->lane_loops = lane_loops_search(fabric);
    if (has_lanes && !loops->cycle.count && !loops->doubt.kind && !result->routes.unknown) {
        strings_add(&audit->remarks,
                    "No credit loop: the routes have cycles, but the %s across them use %s, and no "
                    "lane closes one.",
                    counted(loops->paths, "path").text,
                    counted((uint64_t)__builtin_popcount(loops->lanes), "VL").text);
        return;
    }
    const PortId first =
        loops->cycle.count ? loops->cycle.items[0].port : result->routes.credit_loop.items[0];
    Finding *finding = WITH_DETAILS(finding_add(&audit->findings, &rule_route_credit_loop,
                                                fabric_port(fabric, first), describe_credit_loop),
                                    result);
    if (!has_lanes)
        finding->remedy = "Use a deadlock-free routing engine such as updn or ftree. Under lash, "
                          "dfsssp, nue or torus-2QoS, add '--with lanes' to check each lane.";
}

static void run(const Fabric *fabric, Audit *audit)
{
    RoutesResult *result = audit->results[AREA_ROUTES];
    result->routes = routes_verify(fabric);
    if (result->routes.unknown && !fabric_has_holes(fabric, PART_ROUTES))
        strings_add(&audit->lacking,
                    "the source lacks table entries or ports that routes lead through.");
    ARRAY_EACH (const Break, cause, result->routes.breaks)
        report_break(fabric, cause, &audit->findings);
    if (result->routes.credit_loop.count)
        check_credit_loop(fabric, result, audit);
    check_route_balance(fabric, result->routes.load, &audit->findings);
}

const RouteReport *audit_routes(const Audit *audit)
{
    const RoutesResult *result = audit->results[AREA_ROUTES];
    return result ? &result->routes : NULL;
}

static AreaFact summarize(const Audit *audit)
{
    const RouteReport *routes = audit_routes(audit);
    AreaFact fact = {"Routes", .key = "route_stats"};
    json_t *by_hops = json_object();
    Join hops = {0};
    for (size_t cables = 0; cables < HOPS_COUNTED; cables++) {
        if (!routes->pairs_by_cables[cables])
            continue;
        json_object_set_new(by_hops, label("%zu", cables).text,
                            json_integer((json_int_t)routes->pairs_by_cables[cables]));
        join_add(&hops, "%zu: %s", cables, grouped_digits(routes->pairs_by_cables[cables]).text);
    }
    fact.value = json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:o}", "lids", (json_int_t)routes->lids,
                           "host_pairs", (json_int_t)routes->pairs, "host_pairs_cut",
                           (json_int_t)routes->pairs_broken, "host_pairs_unknown",
                           (json_int_t)routes->pairs_unknown, "hosts_without_lid",
                           (json_int_t)routes->hosts_without_lid, "switch_gaps",
                           (json_int_t)routes->gaps, "hops", by_hops);
    strings_add(&fact.lines, "%s of %s arrive%s%s%s.",
                grouped_digits(routes->pairs - routes->pairs_broken - routes->pairs_unknown).text,
                counted(routes->pairs, "host pair").text,
                routes->pairs_unknown
                    ? label(", %s unknown", grouped_digits(routes->pairs_unknown).text).text
                    : "",
                hops.count ? "; by hops " : "", join_label(&hops).text);
    if (routes->pairs)
        strings_add(&fact.background, "%s", static_routes_note(audit->fabric).text);
    if (routes->hosts_without_lid)
        strings_add(&fact.lines,
                    "Not counted, for lack of a LID of their own: %s. See --check=lids.",
                    counted(routes->hosts_without_lid, "host port").text);
    if (routes->gaps)
        strings_add(&fact.background,
                    "%s between switches left unrouted, as ftree and updn do by design.",
                    counted(routes->gaps, "LID").text);
    return fact;
}

static void free_result(void *data)
{
    RoutesResult *result = data;
    route_report_free(&result->routes);
    ARRAY_FREE(result->lane_loops.cycle);
}

const AreaKind area_routes = {
    .name = "routes",
    .needs = PART_TOPOLOGY | PART_ROUTES,
    .result_size = sizeof(RoutesResult),
    .run = run,
    .summarize = summarize,
    .free_result = free_result,
    .rules = RULES(&rule_route_black_hole, &rule_route_loop, &rule_route_misdelivered,
                   &rule_route_credit_loop, &rule_route_imbalance),
};
