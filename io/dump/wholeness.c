#include "io/dump/wholeness.h"

static void check_defined(Sketch *sketch, const char *why)
{
    NodeId first = NONE;
    size_t count = 0;
    for (NodeId id = 0; id < sketch->coverage.count; id++)
        if (!sketch->coverage.items[id].defined && !count++)
            first = id;
    if (count)
        complain(
            &sketch->report, sketch->coverage.items[first].first_line,
            label("'%s' is cabled here but has no record of its own%s; %s",
                  builder_node(&sketch->builder, first)->description,
                  count > 1 ? label(", like %s", counted(count - 1, "other node").text).text : "",
                  why)
                .text);
}

/* The line of a cable that the node's own lines should list and do not, or NONE. */
static uint32_t one_sided_cable(const Sketch *sketch, NodeId id)
{
    for (unsigned number = 1; number <= builder_node(&sketch->builder, id)->port_count; number++) {
        NodeId far;
        const Port *peer =
            sketch_peer(sketch, builder_port(&sketch->builder, id, (uint8_t)number), &far);
        if (peer && sketch_port_line(sketch, id, number) == NONE)
            return sketch_port_line(sketch, far, peer->number);
    }
    return NONE;
}

static bool has_a_link(const Sketch *sketch)
{
    ARRAY_EACH (const Draft, draft, sketch->builder.drafts)
        for (unsigned number = 1; number <= draft->node.port_count; number++)
            if (draft->ports[number].link >= LINK_CABLED)
                return true;
    return false;
}

void sketch_check_whole(Sketch *sketch, const char *why_partial)
{
    const char *why = why_partial ? why_partial : "the file may be cut off";
    if (sketch->coverage.count && !has_a_link(sketch))
        complain(&sketch->report, sketch->coverage.items[0].first_line,
                 label("no cable is listed; %s", why).text);
    check_defined(sketch, why);
    for (NodeId id = 0; id < sketch->coverage.count; id++) {
        Coverage *coverage = &sketch->coverage.items[id];
        const uint32_t line =
            coverage->defined && !coverage->damaged ? one_sided_cable(sketch, id) : NONE;
        if (line == NONE)
            continue;
        coverage->damaged = true;
        complain(&sketch->report, line,
                 label("this cable is missing from the lines of '%s'; %s",
                       builder_node(&sketch->builder, id)->description, why)
                     .text);
    }
}

void sketch_check_every_port(Sketch *sketch)
{
    for (NodeId id = 0; id < sketch->coverage.count && !sketch->report.lines.count; id++) {
        const unsigned number = sketch_first_unlisted_port(sketch, id);
        if (number)
            complain(
                &sketch->report, sketch->coverage.items[id].first_line,
                label("port %u of '%s' has no line; the file is only a part of the tool's output",
                      number, builder_node(&sketch->builder, id)->description)
                    .text);
    }
}

void sketch_check_connected(Sketch *sketch)
{
    if (!sketch->coverage.count || sketch->report.lines.count)
        return;
    bool *reached = NEW(bool, sketch->coverage.count);
    Indices queue = {0};
    ARRAY_PUSH(queue, 0);
    reached[0] = true;
    for (size_t next = 0; next < queue.count; next++) {
        const Draft *draft = &sketch->builder.drafts.items[queue.items[next]];
        for (unsigned number = 1; number <= draft->node.port_count; number++) {
            NodeId far;
            if (sketch_peer(sketch, &draft->ports[number], &far) && !reached[far]) {
                reached[far] = true;
                ARRAY_PUSH(queue, far);
            }
        }
    }
    for (NodeId id = 0; id < sketch->coverage.count && !sketch->report.lines.count; id++)
        if (!reached[id])
            complain(&sketch->report, sketch->coverage.items[id].first_line,
                     label("no cables lead from '%s' to '%s'; the file is only a part of the "
                           "tool's output, or holds two fabrics",
                           builder_node(&sketch->builder, id)->description,
                           builder_node(&sketch->builder, 0)->description)
                         .text);
    ARRAY_FREE(queue);
    free(reached);
}

static size_t ports_at_speed(const Sketch *sketch, Speed speed)
{
    size_t count = 0;
    ARRAY_EACH (const Draft, draft, sketch->builder.drafts)
        for (unsigned number = 1; number <= draft->node.port_count; number++)
            count += draft->ports[number].rate.speed == speed;
    return count;
}

void sketch_check_last_speed(Sketch *sketch, Speed (*longer)(Speed))
{
    if (!sketch->last.line)
        return;
    Port *port = builder_port(&sketch->builder, sketch->last.node, sketch->last.port);
    NodeId far;
    const Port *peer = sketch_peer(sketch, port, &far);
    const Speed whole = longer(port->rate.speed);
    if (!peer || !whole)
        return;
    /* The far end tells, if it has a line. Otherwise only the other cables can. */
    if (peer->rate.speed ? peer->rate.speed == whole
                         : sketch->last.may_be_cut && ports_at_speed(sketch, whole) &&
                               ports_at_speed(sketch, port->rate.speed) == 1) {
        port->rate.speed = SPEED_UNKNOWN;
        complain(&sketch->report, sketch->last.line, "the file is cut off in this line");
    }
}

uint32_t sketch_second_dump(const Sketch *sketch, const TopologyFormat *format)
{
    const Repeats *repeats = &sketch->repeats;
    const size_t listed = sketch->listed_ports.count;
    /* A few lines that come twice are an overlap from pasting, not another dump. */
    if (repeats->openings < 2 && repeats->counts.count * 2 <= listed)
        return 0;
    const bool all_repeat =
        repeats->total == repeats->most * listed && repeats->most + 1 >= repeats->openings;
    return repeats->differ || (format->omits_empty_ports && !all_repeat) ? repeats->first_line : 0;
}
