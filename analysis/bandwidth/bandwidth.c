#include "analysis/bandwidth/bandwidth.h"

#include "topo/shape/rail_members.h"

/* Random pairings are drawn until the standard error of their mean is this small. Before that is
 * believed, there must be enough pairings or enough flows. */
#define STANDARD_ERROR 0.003
#define PAIRINGS_ENOUGH 200
#define FLOWS_ENOUGH 40000
#define PAIRINGS_MAX 50000
#define SMALL_JOB_PORTS 500

const char *pattern_name(unsigned pattern)
{
    static const char *const names[PATTERN_COUNT] = {"ring", "alltoall", "bisection"};
    return names[pattern];
}

const Prediction *pattern_prediction(const PatternResult *result)
{
    return &result
                ->under[result->under[ROUTING_TABLES].is_known ? ROUTING_TABLES : ROUTING_ADAPTIVE];
}

/* The slowest flow is one on the link that leaves each the least. */
static Prediction slowest_flow(Traffic *traffic, const double *load)
{
    const PortId link = traffic_bottleneck(traffic, load);
    if (link == NONE || traffic->has_unknown)
        return (Prediction){.bottleneck = NONE};
    if (traffic->lost)
        return (Prediction){true, .bottleneck = NONE, .lost = traffic->lost};
    return (Prediction){true, traffic->gbps[link] / load[link], link, .flows = load[link]};
}

static Prediction predict_ring(Traffic *traffic, const RailMembers *rails)
{
    AUTO_FREE Flows flows = {0};
    ARRAY_EACH (const Indices, rail, *rails)
        for (size_t i = 0; rail->count > 1 && i < rail->count; i++)
            ARRAY_PUSH(flows, (Flow){rail->items[i], rail->items[(i + 1) % rail->count]});
    traffic_add_flows(traffic, &flows);
    return slowest_flow(traffic, traffic->load);
}

/* An adapter splits its sending among the n - 1 others of its rail, so the load is counted in
 * adapters. That also holds where rails of several sizes share a link. */
static Prediction predict_all_to_all(Traffic *traffic, const RailMembers *rails)
{
    const size_t port_count = traffic->graph->fabric->ports.count;
    AUTO_FREE double *flows = NEW(double, port_count), *senders = NEW(double, port_count);
    ARRAY_EACH (const Indices, rail, *rails) {
        traffic_add_all_to_all(traffic, rail);
        for (size_t link = 0; rail->count > 1 && link < port_count; link++)
            senders[link] += traffic->load[link] / (double)(rail->count - 1);
        traffic_move_load(traffic, flows, 1, NULL);
    }
    Prediction prediction = slowest_flow(traffic, senders);
    prediction.flows = prediction.bottleneck == NONE ? 0 : flows[prediction.bottleneck];
    return prediction;
}

static void draw_pairs(Indices *ports, uint64_t *seed, Flows *flows)
{
    for (size_t left = ports->count; left > 1; left--) {
        const size_t pick = hash_mix(++*seed) % left;
        const PortId picked = ports->items[pick];
        ports->items[pick] = ports->items[left - 1];
        ports->items[left - 1] = picked;
    }
    flows->count = 0;
    for (size_t i = 0; i + 1 < ports->count; i += 2) {
        ARRAY_PUSH(*flows, (Flow){ports->items[i], ports->items[i + 1]});
        ARRAY_PUSH(*flows, (Flow){ports->items[i + 1], ports->items[i]});
    }
}

typedef struct {
    double count, sum, squares;
} Draws;

static bool is_settled(const Draws *draws, size_t flows)
{
    if (draws->count < 2 ||
        (draws->count < PAIRINGS_ENOUGH && draws->count * (double)flows < FLOWS_ENOUGH))
        return false;
    const double mean = draws->sum / draws->count,
                 variance = draws->squares / draws->count - mean * mean;
    return draws->count >= PAIRINGS_MAX ||
           variance / (draws->count - 1) <= STANDARD_ERROR * STANDARD_ERROR * mean * mean;
}

/* A few hosts take many pairings, and use few of a large fabric's links. */
static Indices links_among(Traffic *traffic, const Indices *ports, double *scratch)
{
    Indices links = {0};
    traffic_add_all_to_all(traffic, ports);
    for (PortId link = 0; link < traffic->graph->fabric->ports.count; link++)
        if (traffic->load[link] > 0)
            ARRAY_PUSH(links, link);
    traffic_move_load(traffic, scratch, 0, &links);
    return links;
}

static Prediction predict_bisection(Traffic *traffic, const RailMembers *rails)
{
    AUTO_FREE Indices ports = {0};
    ARRAY_EACH (const Indices, rail, *rails)
        ARRAY_EACH (const PortId, port, *rail)
            ARRAY_PUSH(ports, *port);
    if (ports.count < 2)
        return (Prediction){.bottleneck = NONE};
    const bool is_small = ports.count < SMALL_JOB_PORTS;
    AUTO_FREE double *load = NEW(double, traffic->graph->fabric->ports.count);
    AUTO_FREE Indices links = is_small ? links_among(traffic, &ports, load) : (Indices){0};
    AUTO_FREE Flows flows = {0};
    Draws draws = {0};
    for (uint64_t seed = 0; !is_settled(&draws, flows.count) && !traffic->has_unknown;) {
        draw_pairs(&ports, &seed, &flows);
        traffic_add_flows(traffic, &flows);
        const double mean = traffic_total_gbps(traffic, &flows) / (double)flows.count;
        draws = (Draws){draws.count + 1, draws.sum + mean, draws.squares + mean * mean};
        traffic_move_load(traffic, load, 1, is_small ? &links : NULL);
    }
    traffic->lost = 0; /* those count as 0 in the mean */
    Prediction prediction = slowest_flow(traffic, load);
    prediction.gbps = draws.sum / MAX(draws.count, 1);
    prediction.flows /= MAX(draws.count, 1);
    return prediction;
}

static Indices active_ports(const SwitchGraph *graph, const Indices *ports)
{
    Indices active = {0};
    PORTS_EACH (port, graph->fabric, *ports)
        if (switch_graph_leaf(graph, port) != NONE)
            ARRAY_PUSH(active, port_id(graph->fabric, port));
    return active;
}

Prediction bandwidth_of_all_to_all(SwitchGraph *graph, const Indices *ports)
{
    AUTO_FREE Indices active = active_ports(graph, ports);
    AUTO(rail_members_free) RailMembers rails = rail_members_make(graph->fabric, &active);
    AUTO(traffic_free) Traffic traffic = traffic_make(graph, ROUTING_ADAPTIVE);
    return predict_all_to_all(&traffic, &rails);
}

static void describe_ports(const Fabric *fabric, const Indices *ports, Bandwidth *result)
{
    AUTO(map_free) Map hosts = {0};
    AUTO(vote_free) Vote rates = {0};
    PORTS_EACH (port, fabric, *ports) {
        map_tally(&hosts, port_node(fabric, port)->host);
        if (vote_add(&rates, rate_code(link_rate(fabric, port))))
            result->usual_gbps = rate_data_gbps(link_rate(fabric, port));
    }
    result->hosts = hosts.count;
    result->ports = ports->count;
}

Bandwidth bandwidth_predict(const Fabric *fabric, const bool *selected)
{
    static Prediction (*const predictors[PATTERN_COUNT])(Traffic *, const RailMembers *) = {
        predict_ring, predict_all_to_all, predict_bisection};
    AUTO(switch_graph_free) SwitchGraph graph = switch_graph_make(fabric, NULL, STATE_ACTIVE);
    AUTO_FREE Indices all = fabric_host_ports(fabric, selected), ports = active_ports(&graph, &all);
    AUTO(rail_members_free) RailMembers rails = rail_members_make(fabric, &ports);
    Bandwidth result = {.rails = rails.count,
                        .inactive = all.count - ports.count,
                        .has_tables = fabric->parts & PART_ROUTES};
    describe_ports(fabric, &ports, &result);
    for (TrafficPattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        result.patterns[pattern].pattern = pattern;
        for (Routing routing = result.has_tables ? ROUTING_TABLES : ROUTING_ADAPTIVE;
             routing < ROUTING_COUNT; routing++) {
            AUTO(traffic_free) Traffic traffic = traffic_make(&graph, routing);
            result.patterns[pattern].under[routing] = predictors[pattern](&traffic, &rails);
        }
    }
    return result;
}
