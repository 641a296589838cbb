/* OpenSM's opensm-subnet.lst has a line for each end of each cable, and ibdiagnet's .lst one for
 * each cable. Numbers are in hex.
 *
 *   { SW Ports:24 SystemGUID:.. NodeGUID:.. PortGUID:.. VenID:.. DevID:.. Rev:.. {leaf1} LID:0002
 *     PN:01 } { CA-SM Ports:01 ... } PHY=4x LOG=ACT SPD=25
 */
#include "io/dump/dump.h"

#include "base/parse.h"

#include <string.h>

typedef struct {
    NodeReference mention;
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
    NodeReference *mention = &end->mention;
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

static NodeId add_end(DumpParser *parser, const End *end, uint32_t line)
{
    const NodeId id = parser_mention(parser, &end->mention, line);
    if (id == NONE)
        return NONE;
    parser->at_limit |= !builder_widen(&parser->builder, id, (uint8_t)end->port_count);
    Node *node = builder_node(&parser->builder, id);
    node->port_count_known = true;
    node->system_guid = end->system_guid;
    node->vendor_id = (uint32_t)end->vendor_id;
    /* OpenSM prints the far end's device ID shifted up by 16 bits. */
    node->device_id =
        (uint16_t)(end->device_id > UINT16_MAX ? end->device_id >> 16 : end->device_id);
    return id;
}

static Reading read_line(DumpParser *parser, const Line *line)
{
    const char *at = line->text;
    if (*at == '#' || !(starts_with(at, "{ SW") || starts_with(at, "{ CA") ||
                        (strchr(at, '{') && strstr(at, "PortGUID:")) || strstr(at, "} PHY=")))
        return LINE_FOREIGN;
    End near = {0}, far = {0};
    Port info = {0};
    if (!take_end(&at, &near) || !take_end(&at, &far) || !parse_link(at, &info))
        return add_parse_error(&parser->report, line->number, "cannot read this cable");
    parser->report.recognised = true;
    /* Only OpenSM prints the two ends' device IDs in different widths. */
    ((State *)parser->state)->is_opensms |= near.device_id_length != far.device_id_length;
    parser->last.may_be_cut = !line->terminated;
    info.number = near.mention.port;
    const NodeId near_node = add_end(parser, &near, line->number);
    return parser_port(parser, near_node, &info, add_end(parser, &far, line->number), &far.mention,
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

static bool lists_each_cable_once(const DumpParser *parser)
{
    NodeId far;
    for (NodeId id = 0; id < parser->coverage.count; id++) {
        DRAFT_PORTS_EACH (port, &parser->builder, id) {
            const Port *peer = parser_peer(parser, port, &far);
            if (peer && parser_port_line(parser, id, port->number) != NONE &&
                parser_port_line(parser, far, peer->number) != NONE)
                return false;
        }
    }
    return true;
}

/* Where a cable has one line, that speaks for both ends. */
static void describe_far_ends(DumpParser *parser)
{
    for (NodeId id = 0; id < parser->coverage.count; id++) {
        parser->coverage.items[id].defined = true;
        DRAFT_PORTS_EACH (port, &parser->builder, id) {
            NodeId far;
            const Port *peer = parser_peer(parser, port, &far);
            if (peer && parser_port_line(parser, id, port->number) == NONE) {
                port->state = peer->state;
                port->phys_state = peer->phys_state;
                port->rate = peer->rate;
            }
        }
    }
}

static void finish(DumpParser *parser)
{
    const State *state = parser->state;
    parser_check_last_speed(parser, longer_speed);
    if (!state->is_opensms && lists_each_cable_once(parser))
        describe_far_ends(parser);
    else
        parser_check_whole(parser, NULL);
    parser_check_connected(parser);
    if (!parser->report.lines.count)
        parser_close_unlisted_ports(parser);
}

const TopologyFormat format_subnet_list = {.name = ".lst",
                                           .omits_empty_ports = true,
                                           .state_size = sizeof(State),
                                           .read = read_line,
                                           .finish = finish};
