#include "report/trace.h"

#include "analysis/table/columns.h"
#include "report/trace_partitions.h"
#include "topo/model/labels.h"
#include "topo/route/trace.h"

typedef enum { THERE = 1, BACK = 2, BOTH_WAYS = THERE | BACK } Ways;
/* The worst is the highest. */
typedef enum { ARRIVES, MAY_ARRIVE, IS_LOST } Arrival;

static const Trace *leg_of(const Rail *rail, Ways way)
{
    return way == BACK ? &rail->back : &rail->there;
}

static Arrival arrival_of(const Rail *rail, Ways ways)
{
    Arrival worst = ARRIVES;
    for (Ways way = THERE; way <= BACK; way++)
        if ((ways & way) && leg_of(rail, way)->fate != FATE_ARRIVES)
            worst = MAX(worst, trace_is_broken(leg_of(rail, way)) ? IS_LOST : MAY_ARRIVE);
    return worst;
}

static const Rail *worst_rail(const TracedRails *rails, Ways ways)
{
    const Rail *worst = rails->items;
    ARRAY_EACH (const Rail, rail, *rails)
        worst = arrival_of(rail, ways) > arrival_of(worst, ways) ? rail : worst;
    return worst;
}

typedef struct {
    Hop hop;
    uint32_t number, rail;
} HopRow;

/* A hop is about the port that it leaves by, where that has a cable. */
static bool open_hop(Row *row)
{
    const Hop *hop = &((const HopRow *)row->item)->hop;
    const Node *node = fabric_node(row->fabric, hop->node);
    const bool leaves = hop->out_port > 0 && hop->out_port <= node->port_count;
    row->port = node_port(row->fabric, node, leaves ? (unsigned)hop->out_port : 0);
    return true;
}

static const Column hop_columns[] = {
    {"hop", "HOP", FIELD(HopRow, number)},
    {"name", "NODE", .get = get_name},
    {"guid", NULL, .get = get_guid},
    {"in_port", "IN", FIELD(HopRow, hop.in_port)},
    {"out_port", "OUT", FIELD(HopRow, hop.out_port)},
    {"width", NULL, .get = get_width},
    {"speed", NULL, .get = get_speed},
    {NULL, "RATE", .get = get_rate},
    {"rail", NULL, FIELD(HopRow, rail)},
};

/* One table for the hops of all these rails. */
static void write_hops(Output *output, const Fabric *fabric, const Rail *rails, size_t count,
                       Ways way)
{
    AUTO_FREE ARRAY(HopRow) hops = {0};
    for (uint32_t rail = 0; rail < count; rail++)
        for (uint32_t number = 0; number < leg_of(&rails[rail], way)->hops.count; number++)
            ARRAY_PUSH(hops, (HopRow){leg_of(&rails[rail], way)->hops.items[number], number, rail});
    const Table table = {way == BACK ? "return_hops" : "hops", TABLE_COLUMNS(hop_columns),
                         .fabric = fabric, TABLE_ITEMS(hops), .open_row = open_hop};
    output_inset_table(output, &table, "  ");
}

static const Port *end_of(const Row *row, size_t end)
{
    const EndPair *ends = &((const Rail *)row->item)->ends;
    return fabric_port(row->fabric, end == FAR ? ends->to.port : ends->from.port);
}

static GETTER(get_rail)
{
    return cell_number(row->index);
}

static GETTER(get_end)
{
    return cell_place(row->fabric, end_of(row, argument));
}

static GETTER(get_end_port)
{
    return cell_number(end_of(row, argument)->number);
}

static GETTER(get_arrival)
{
    static const char *const words[] = {
        [ARRIVES] = "arrives", [MAY_ARRIVE] = "unknown", [IS_LOST] = "lost"};
    const Arrival arrival = arrival_of(row->item, (Ways)argument);
    Cell cell = arrival == MAY_ARRIVE ? cell_text(NULL) : cell_bool(arrival == ARRIVES);
    cell.shown = words[arrival];
    return cell;
}

static GETTER(get_outcome)
{
    return cell_label(row, trace_outcome(row->fabric, leg_of(row->item, (Ways)argument)));
}

static GETTER(get_via)
{
    Join via = {0};
    ARRAY_EACH (const Hop, hop, ((const Rail *)row->item)->there.hops)
        if (fabric_node(row->fabric, hop->node)->type == NODE_SWITCH)
            join_add(&via, "%s", fabric_node(row->fabric, hop->node)->label);
    return cell_label(row, join_label(&via));
}

/* Moves `slowest` to the port before any slower link that the route crosses. */
static void find_slowest(const Fabric *fabric, const Trace *trace, const Port **slowest,
                         bool *is_uneven)
{
    ARRAY_EACH (const Hop, hop, trace->hops) {
        const Node *node = fabric_node(fabric, hop->node);
        const Port *port = hop->out_port > 0 && hop->out_port <= node->port_count
                               ? node_port(fabric, node, (unsigned)hop->out_port)
                               : NULL;
        if (!port || port->peer == NONE || !rate_is_known(link_rate(fabric, port)))
            continue;
        const double gbps = rate_data_gbps(link_rate(fabric, port)),
                     least = *slowest ? rate_data_gbps(link_rate(fabric, *slowest)) : gbps;
        *is_uneven |= gbps != least || link_rate(fabric, port).lanes == 1;
        *slowest = !*slowest || gbps < least ? port : *slowest;
    }
}

/* NULL if no rate is known. */
static const Port *slowest_link(const Fabric *fabric, const Rail *rails, size_t count,
                                bool *is_uneven)
{
    const Port *slowest = NULL;
    *is_uneven = false;
    for (size_t i = 0; i < count; i++)
        for (Ways way = THERE; way <= BACK; way++)
            find_slowest(fabric, leg_of(&rails[i], way), &slowest, is_uneven);
    return slowest;
}

static GETTER(get_slowest_rate)
{
    bool is_uneven;
    const Port *port = slowest_link(row->fabric, row->item, 1, &is_uneven);
    return port ? cell_label(row, rate_label(link_rate(row->fabric, port))) : cell_text(NULL);
}

static const Column rail_columns[] = {
    {"rail", NULL, .get = get_rail},
    {"name", "FROM", .get = get_end},
    {"port", NULL, .get = get_end_port},
    {"to_name", "TO", get_end, .argument = FAR},
    {"to_port", NULL, get_end_port, .argument = FAR},
    {"arrives", NULL, get_arrival, .argument = BOTH_WAYS},
    {"arrives_there", "THERE", get_arrival, .argument = THERE},
    {"arrives_back", "BACK", get_arrival, .argument = BACK},
    {"outcome", NULL, get_outcome, .argument = THERE},
    {"return_outcome", NULL, get_outcome, .argument = BACK},
    {"slowest_rate", "SLOWEST", .get = get_slowest_rate},
    {NULL, "VIA", .get = get_via},
};

static void write_rail_table(Output *output, const Fabric *fabric, const TracedRails *rails)
{
    const Table table = {"rails", TABLE_COLUMNS(rail_columns), .fabric = fabric,
                         TABLE_ITEMS(*rails)};
    output_inset_table(output, &table, "  ");
}

static void write_leg(Output *output, const Fabric *fabric, const Rail *rail, Ways way)
{
    const TraceEnd *from = way == BACK ? &rail->ends.to : &rail->ends.from,
                   *to = way == BACK ? &rail->ends.from : &rail->ends.to;
    output_section(output);
    output_print(output, "%s to %s (LID %s) %s\n",
                 port_label(fabric, fabric_port(fabric, from->port)).text,
                 port_label(fabric, fabric_port(fabric, to->port)).text, lid_label(to->lid).text,
                 trace_outcome(fabric, leg_of(rail, way)).text);
    write_hops(output, fabric, rail, 1, way);
}

static void write_slowest(Output *output, const Fabric *fabric, const TracedRails *rails)
{
    bool is_uneven;
    const Port *port = slowest_link(fabric, rails->items, rails->count, &is_uneven);
    const Rate rate = port ? link_rate(fabric, port) : (Rate){0};
    if (is_uneven)
        output_print(output, "The slowest link is %s, at %s.\n", cable_label(fabric, port).text,
                     rate_label(rate).text);
    output_member(output, "slowest",
                  !port ? json_null()
                        : json_pack("{s:s, s:i, s:s, s:i, s:s, s:f}", "name",
                                    port_node(fabric, port)->name, "port", port->number,
                                    "peer_name", port_neighbour(fabric, port)->name, "peer_port",
                                    port_peer(fabric, port)->number, "rate", rate_label(rate).text,
                                    "gbps", rate_data_gbps(rate)));
}

static void write_unpaired(Output *output, const Fabric *fabric, const TracedRails *rails)
{
    json_t *names = json_array();
    PORTS_EACH (port, fabric, rails->pairs->unpaired) {
        output_print(output,
                     "%s has no partner: the other host has no such adapter on the fabric\n",
                     port_label(fabric, port).text);
        json_array_append_new(names, json_string(port_node(fabric, port)->name));
    }
    output_member(output, "unpaired", names);
}

/* Of several rails, only the routes that fail are shown hop by hop. */
static void write_text(Output *output, const Fabric *fabric, const TracedRails *rails)
{
    const size_t all = rails->count + rails->pairs->unpaired.count;
    const char *noun = rails->pairs->are_rails ? "rails" : "routes";
    if (all > 1) {
        size_t arriving = 0, unknown = 0;
        ARRAY_EACH (const Rail, rail, *rails) {
            arriving += arrival_of(rail, BOTH_WAYS) == ARRIVES;
            unknown += arrival_of(rail, BOTH_WAYS) == MAY_ARRIVE;
        }
        output_section(output);
        if (unknown)
            output_print(output, "Could not follow %zu of %zu %s\n", unknown, all, noun);
        if (unknown < rails->count)
            output_print(output, "%zu of %zu %s arrive both ways\n", arriving, all, noun);
        write_unpaired(output, fabric, rails);
        write_rail_table(output, fabric, rails);
    }
    ARRAY_EACH (const Rail, rail, *rails)
        for (Ways way = THERE; way <= BACK; way++)
            if (rails->count == 1 || output->verbose || trace_is_broken(leg_of(rail, way)) ||
                (leg_of(rail, way)->fate != FATE_ARRIVES && rail == worst_rail(rails, way)))
                write_leg(output, fabric, rail, way);
    output_print(output, "\n");
    write_slowest(output, fabric, rails);
    output_print(output, "%s\n", static_routes_note(fabric).text);
    report_shared_partitions(output, fabric, rails->pairs);
}

static json_t *arrival_json(const TracedRails *rails, Ways ways)
{
    const Arrival arrival =
        rails->pairs->unpaired.count ? IS_LOST : arrival_of(worst_rail(rails, ways), ways);
    return arrival == MAY_ARRIVE ? json_null() : json_boolean(arrival == ARRIVES);
}

static json_t *outcome_json(const Fabric *fabric, const TracedRails *rails, Ways way)
{
    return json_string(trace_outcome(fabric, leg_of(worst_rail(rails, way), way)).text);
}

void report_rails(Output *output, const Fabric *fabric, const TracedRails *rails)
{
    if (output_form(output) == FORM_PROSE) {
        write_text(output, fabric, rails);
        return;
    }
    output_open_object(output, "trace");
    output_member(output, "arrives", arrival_json(rails, BOTH_WAYS));
    output_member(output, "arrives_there", arrival_json(rails, THERE));
    output_member(output, "arrives_back", arrival_json(rails, BACK));
    output_member(output, "outcome", outcome_json(fabric, rails, THERE));
    output_member(output, "return_outcome", outcome_json(fabric, rails, BACK));
    write_slowest(output, fabric, rails);
    write_unpaired(output, fabric, rails);
    report_shared_partitions(output, fabric, rails->pairs);
    for (Ways way = THERE; way <= BACK; way++) {
        output_section(output);
        write_hops(output, fabric, rails->items, rails->count, way);
    }
    if (output_form(output) == FORM_TREE)
        write_rail_table(output, fabric, rails);
    output_close_object(output);
}
