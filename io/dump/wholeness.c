#include "io/dump/dump.h"

static void check_defined(DumpParser *parser, const char *why)
{
    NodeId first = NONE;
    size_t count = 0;
    for (NodeId id = 0; id < parser->coverage.count; id++)
        if (!parser->coverage.items[id].defined && !count++)
            first = id;
    if (count)
        add_parse_error(
            &parser->report, parser->coverage.items[first].first_line,
            "'%s' is cabled here but has no record of its own%s; %s",
            builder_node(&parser->builder, first)->description,
            count > 1 ? label(", like %s", counted(count - 1, "other node").text).text : "", why);
}

/* The line of a cable that the node's own lines should list and do not, or NONE. */
static uint32_t one_sided_cable(const DumpParser *parser, NodeId id)
{
    DRAFT_PORTS_EACH (port, &parser->builder, id) {
        NodeId far;
        const Port *peer = parser_peer(parser, port, &far);
        if (peer && parser_port_line(parser, id, port->number) == NONE)
            return parser_port_line(parser, far, peer->number);
    }
    return NONE;
}

static bool has_a_link(const DumpParser *parser)
{
    ARRAY_EACH (const Draft, draft, parser->builder.drafts)
        for (unsigned number = 1; number <= draft->node.port_count; number++)
            if (draft->ports[number].link >= LINK_CABLED)
                return true;
    return false;
}

void parser_check_whole(DumpParser *parser, const char *why_partial)
{
    const char *why = why_partial ? why_partial : "the file may be cut off";
    if (parser->coverage.count && !has_a_link(parser))
        add_parse_error(&parser->report, parser->coverage.items[0].first_line,
                        "no cable is listed; %s", why);
    check_defined(parser, why);
    for (NodeId id = 0; id < parser->coverage.count; id++) {
        Coverage *coverage = &parser->coverage.items[id];
        const uint32_t line =
            coverage->defined && !coverage->damaged ? one_sided_cable(parser, id) : NONE;
        if (line == NONE)
            continue;
        coverage->damaged = true;
        add_parse_error(&parser->report, line, "this cable is missing from the lines of '%s'; %s",
                        builder_node(&parser->builder, id)->description, why);
    }
}

void parser_check_every_port(DumpParser *parser)
{
    for (NodeId id = 0; id < parser->coverage.count && !parser->report.lines.count; id++) {
        const unsigned number = parser_first_unlisted_port(parser, id);
        if (number)
            add_parse_error(
                &parser->report, parser->coverage.items[id].first_line,
                "port %u of '%s' has no line; the file is only a part of the tool's output", number,
                builder_node(&parser->builder, id)->description);
    }
}

void parser_check_connected(DumpParser *parser)
{
    if (!parser->coverage.count || parser->report.lines.count)
        return;
    AUTO_FREE bool *reached = NEW(bool, parser->coverage.count);
    AUTO_FREE Indices queue = {0};
    ARRAY_PUSH(queue, 0);
    reached[0] = true;
    for (size_t next = 0; next < queue.count; next++) {
        DRAFT_PORTS_EACH (port, &parser->builder, queue.items[next]) {
            NodeId far;
            if (parser_peer(parser, port, &far) && !reached[far]) {
                reached[far] = true;
                ARRAY_PUSH(queue, far);
            }
        }
    }
    for (NodeId id = 0; id < parser->coverage.count && !parser->report.lines.count; id++)
        if (!reached[id])
            add_parse_error(&parser->report, parser->coverage.items[id].first_line,
                            "no cables lead from '%s' to '%s'; the file is only a part of the "
                            "tool's output, or holds two fabrics",
                            builder_node(&parser->builder, id)->description,
                            builder_node(&parser->builder, 0)->description);
}

static size_t ports_at_speed(const DumpParser *parser, Speed speed)
{
    size_t count = 0;
    ARRAY_EACH (const Draft, draft, parser->builder.drafts)
        for (unsigned number = 1; number <= draft->node.port_count; number++)
            count += draft->ports[number].rate.speed == speed;
    return count;
}

void parser_check_last_speed(DumpParser *parser, Speed (*longer)(Speed))
{
    if (!parser->last.line)
        return;
    Port *port = builder_port(&parser->builder, parser->last.node, parser->last.port);
    NodeId far;
    const Port *peer = parser_peer(parser, port, &far);
    const Speed whole = longer(port->rate.speed);
    if (!peer || !whole)
        return;
    /* The far end's line decides; without one, the other cables do. */
    if (peer->rate.speed ? peer->rate.speed == whole
                         : parser->last.may_be_cut && ports_at_speed(parser, whole) &&
                               ports_at_speed(parser, port->rate.speed) == 1) {
        port->rate.speed = SPEED_UNKNOWN;
        add_parse_error(&parser->report, parser->last.line, "the file is cut off in this line");
    }
}

uint32_t parser_second_dump(const DumpParser *parser, const TopologyFormat *format)
{
    const Repeats *repeats = &parser->repeats;
    const size_t listed = parser->listed_ports.count;
    /* A few lines that come twice are an overlap from pasting, not another dump. */
    if (repeats->openings < 2 && repeats->counts.count * 2 <= listed)
        return 0;
    const bool all_repeat =
        repeats->total == repeats->most * listed && repeats->most + 1 >= repeats->openings;
    return repeats->differ || (format->omits_empty_ports && !all_repeat) ? repeats->first_line : 0;
}
