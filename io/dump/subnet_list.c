/* OpenSM's opensm-subnet.lst has a line for each end of each cable, and ibdiagnet's .lst one for
 * each cable. Numbers are in hex.
 *
 *   { SW Ports:24 SystemGUID:.. NodeGUID:.. PortGUID:.. VenID:.. DevID:.. Rev:.. {leaf1} LID:0002
 *     PN:01 } { CA-SM Ports:01 ... } PHY=4x LOG=ACT SPD=25
 */
#include "io/dump/dump.h"

#include "base/parse.h"
#include "io/dump/wholeness.h"

#include <string.h>

typedef struct {
    Mention mention;
    uint64_t port_count, system_guid, vendor_id, device_id;
    size_t device_id_length;
} End;

typedef struct {
    bool is_opensms;
} State;

static bool take_field(const char **cursor, const char *key, uint64_t max, uint64_t *value)
{
    return take(cursor, key) && take_hex(cursor, max, value);
}

static bool take_end(const char **cursor, End *end)
{
    Mention *mention = &end->mention;
    uint64_t revision, lid, port;
    mention->type = take(cursor, "{ SW")                            ? NODE_SWITCH
                    : take(cursor, "{ CA")                          ? NODE_CA
                    : take(cursor, "{ Rt") || take(cursor, "{ RTR") ? NODE_ROUTER
                                                                    : 0;
    take(cursor, "-SM");
    if (!mention->type || !take_field(cursor, "Ports:", PORT_NUMBER_MAX, &end->port_count) ||
        !take_field(cursor, "SystemGUID:", UINT64_MAX, &end->system_guid) ||
        !take_field(cursor, "NodeGUID:", UINT64_MAX, &mention->guid) ||
        !take_field(cursor, "PortGUID:", UINT64_MAX, &mention->port_guid) ||
        !take_field(cursor, "VenID:", UINT32_MAX, &end->vendor_id))
        return false;
    end->device_id_length = strcspn(skip_blanks(*cursor), "R");
    if (!take_field(cursor, "DevID:", UINT32_MAX, &end->device_id) ||
        !take_field(cursor, "Rev:", UINT32_MAX, &revision) || !take(cursor, "{"))
        return false;
    const char *close = strstr(*cursor, "} LID:");
    if (!close)
        return false;
    mention_set_name(mention, *cursor, close);
    *cursor = close;
    if (!take_field(cursor, "} LID:", UINT16_MAX, &lid) ||
        !take_field(cursor, "PN:", end->port_count, &port) || !port)
        return false;
    mention->has_lid = true;
    mention->lid = (uint16_t)lid;
    mention->port = (uint8_t)port;
    return take(cursor, "}");
}

static bool parse_link(const char *at, Port *info)
{
    if (!take(&at, "PHY="))
        return false;
    if (!take_width(&at, &info->rate))
        at += strcspn(at, " \t");
    info->state = take(&at, "LOG=ACT")   ? STATE_ACTIVE
                  : take(&at, "LOG=ARM") ? STATE_ARMED
                  : take(&at, "LOG=INI") ? STATE_INIT
                  : take(&at, "LOG=DWN") ? STATE_DOWN
                                         : 0;
    if (take(&at, "SPD=") && !(info->rate.speed = (uint8_t)speed_take_name(&at)))
        info->rate.speed = (uint8_t)speed_from_lane_gbps(strtod(at, NULL));
    return info->state;
}

static NodeId add_end(Sketch *sketch, const End *end, uint32_t line)
{
    const NodeId id = sketch_mention(sketch, &end->mention, line);
    if (id == NONE)
        return NONE;
    sketch->at_limit |= !builder_widen(&sketch->builder, id, (uint8_t)end->port_count);
    Node *node = builder_node(&sketch->builder, id);
    node->port_count_known = true;
    node->system_guid = end->system_guid;
    node->vendor_id = (uint32_t)end->vendor_id;
    /* OpenSM prints the far end's device ID shifted up by 16 bits. */
    node->device_id =
        (uint16_t)(end->device_id > UINT16_MAX ? end->device_id >> 16 : end->device_id);
    return id;
}

static Reading read_line(Sketch *sketch, const Line *line)
{
    const char *at = line->text;
    if (*at == '#' || !(starts_with(at, "{ SW") || starts_with(at, "{ CA") ||
                        (strchr(at, '{') && strstr(at, "PortGUID:")) || strstr(at, "} PHY=")))
        return LINE_FOREIGN;
    End near = {0}, far = {0};
    Port info = {0};
    if (!take_end(&at, &near) || !take_end(&at, &far) || !parse_link(at, &info))
        return complain(&sketch->report, line->number, "cannot read this cable");
    sketch->report.recognised = true;
    if (!sketch->state)
        sketch->state = NEW(State, 1);
    /* Only OpenSM prints the two ends' device IDs in different widths. */
    ((State *)sketch->state)->is_opensms |= near.device_id_length != far.device_id_length;
    sketch->last.may_be_cut = !line->terminated;
    info.number = near.mention.port;
    const NodeId near_node = add_end(sketch, &near, line->number);
    return sketch_port(sketch, near_node, &info, add_end(sketch, &far, line->number), &far.mention,
                       line->number);
}

/* "FDR", "5" and "10" begin "FDR10", "50" and "100". */
static Speed longer_speed(Speed speed)
{
    return speed == SPEED_FDR   ? SPEED_FDR10
           : speed == SPEED_DDR ? SPEED_HDR
           : speed == SPEED_QDR ? SPEED_NDR
                                : SPEED_UNKNOWN;
}

static bool lists_each_cable_once(const Sketch *sketch)
{
    for (NodeId id = 0; id < sketch->coverage.count; id++) {
        for (unsigned number = 1; number <= builder_node(&sketch->builder, id)->port_count;
             number++) {
            NodeId far;
            const Port *peer =
                sketch_peer(sketch, builder_port(&sketch->builder, id, (uint8_t)number), &far);
            if (peer && sketch_port_line(sketch, id, number) != NONE &&
                sketch_port_line(sketch, far, peer->number) != NONE)
                return false;
        }
    }
    return true;
}

/* Where a cable has one line, that speaks for both ends. */
static void describe_far_ends(Sketch *sketch)
{
    for (NodeId id = 0; id < sketch->coverage.count; id++) {
        sketch->coverage.items[id].defined = true;
        for (unsigned number = 1; number <= builder_node(&sketch->builder, id)->port_count;
             number++) {
            Port *port = builder_port(&sketch->builder, id, (uint8_t)number);
            NodeId far;
            const Port *peer = sketch_peer(sketch, port, &far);
            if (peer && sketch_port_line(sketch, id, number) == NONE) {
                port->state = peer->state;
                port->phys_state = peer->phys_state;
                port->rate = peer->rate;
            }
        }
    }
}

static void finish(Sketch *sketch)
{
    const State *state = sketch->state;
    if (!state)
        return;
    sketch_check_last_speed(sketch, longer_speed);
    if (!state->is_opensms && lists_each_cable_once(sketch))
        describe_far_ends(sketch);
    else
        sketch_check_whole(sketch, NULL);
    sketch_check_connected(sketch);
    if (!sketch->report.lines.count)
        sketch_close_unlisted_ports(sketch);
    free(sketch->state);
}

const TopologyFormat format_subnet_list = {
    .name = ".lst", .omits_empty_ports = true, .read = read_line, .finish = finish};
