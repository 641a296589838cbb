/* `iblinkinfo`, plain or -l. The plain form names a far end only by LID, port and description, and
 * the -l form does not say what is a switch, so rows are collected first and joined at the end.
 *
 *   Switch: 0x0002c90200000010 leaf1:
 *        2  1[  ] ==( 4X 25.78125 Gbps Active/ LinkUp)==>  1  1[  ] "cn1 HCA-1" ( )
 *   CA: cn1 HCA-1:
 *     0x0002c90300000011  1  1[  ] ==( 4X 25.78125 Gbps Active/ LinkUp)==>  2  1[  ] "leaf1" ( )
 */
#include "io/dump/dump.h"

#include "base/limits.h"
#include "base/parse.h"
#include "topo/model/labels.h"
#include "topo/model/panel.h"

#include <string.h>

typedef struct {
    NodeReference near, far; /* with the GUID in port_guid; the type may be 0 */
    Port info;
    uint32_t line;
} Row;

typedef struct {
    NodeReference heading; /* its type is 0 before the first */
    ARRAY(Row) rows;
} State;

static void set_trimmed_name(NodeReference *mention, const char *start, const char *end)
{
    start = MIN(skip_blanks(start), end);
    while (end > start && is_blank(end[-1]))
        end--;
    mention_set_name(mention, start, end);
}

static Reading read_heading(State *state, const char *at)
{
    NodeReference heading = {0};
    heading.type = take(&at, "CA:")       ? NODE_CA
                   : take(&at, "Router:") ? NODE_ROUTER
                   : take(&at, "Switch")  ? NODE_SWITCH
                                          : 0;
    if (!heading.type)
        return LINE_FOREIGN;
    state->heading = (NodeReference){0};
    if (heading.type == NODE_SWITCH)
        take(&at, ":");
    if (!ends_with(at, ":") ||
        (heading.type == NODE_SWITCH &&
         !(take(&at, "0x") && take_hex(&at, UINT64_MAX, &heading.port_guid))))
        return LINE_FOREIGN; /* its rows will be complained of */
    set_trimmed_name(&heading, at, at + strlen(at) - 1);
    state->heading = heading;
    return LINE_TAKEN;
}

static void take_guid(const char **cursor, NodeReference *mention)
{
    if (starts_with(skip_blanks(*cursor), "0x"))
        take_hex(cursor, UINT64_MAX, &mention->port_guid);
}

/* "2 1[ ]"; a chassis has its own port number in the brackets. ibdiagnet2 writes the port's label
 * in place of its number, which number_labelled_ports then supplies. */
static bool take_lid_and_port(const char **cursor, NodeReference *mention)
{
    if (!take_mention_lid(cursor, mention))
        return false;
    *cursor = skip_blanks(*cursor);
    if (!is_digit(**cursor) || (*cursor)[strspn(*cursor, "0123456789")] == '/')
        mention_set_label(mention, *cursor, strcspn(*cursor, "[ "));
    *cursor += strlen(mention->panel_label);
    if ((!*mention->panel_label && !take_port_number(cursor, &mention->port)) || !take(cursor, "["))
        return false;
    *cursor += strspn(*cursor, " 0123456789");
    return take(cursor, "]");
}

static bool parse_near(const char *at, const char *arrow, const NodeReference *heading,
                       NodeReference *near)
{
    take_guid(&at, near);
    if (take(&at, "\"")) {
        const char *close = at < arrow ? memrchr(at, '"', (size_t)(arrow - at)) : NULL;
        if (!close)
            return false;
        set_trimmed_name(near, at, close);
        at = close + 1;
    } else {
        const uint64_t own_guid = near->port_guid;
        if (!heading->type || (heading->type == NODE_SWITCH) == (own_guid != 0))
            return false;
        *near = *heading;
        near->port_guid |= own_guid;
    }
    return near->port_guid && take_lid_and_port(&at, near) && skip_blanks(at) == arrow;
}

static uint8_t find_name(const char *text, const char *(*name_of)(unsigned))
{
    for (uint8_t value = 1; name_of(value); value++)
        if (strstr(text, name_of(value)))
            return value;
    return 0;
}

static Speed lane_speed(const char *text)
{
    return strstr(text, "FDR10") ? SPEED_FDR10 : speed_from_lane_gbps(strtod(text, NULL));
}

/* "4X 10.0 Gbps (FDR10) Active/ LinkUp" */
static bool parse_link(const char *start, const char *end, Port *info)
{
    Label link = label("%.*s", (int)(end - start), start);
    char *slash = strchr(link.text, '/');
    if (!slash)
        return false;
    *slash = '\0';
    const char *at = link.text;
    if (take_width(&at, &info->rate))
        info->rate.speed = (uint8_t)lane_speed(at);
    info->state = find_name(at, port_state_name);
    info->phys_state = find_name(slash + 1, phys_state_name);
    info->link = info->phys_state == PHYS_LINK_UP ? LINK_SILENT : LINK_NONE;
    if (strstr(link.text, "NoChange")) /* all zeros: the port did not answer */
        *info = (Port){.link = LINK_SILENT};
    return info->state || strstr(link.text, "NoChange");
}

/* "(Could be 4X Could be 53.125 Gbps)": the best that both ends support. More than 4X is claimed
 * by ports that could be ganged with others, and by all ports of ibsim. */
static void parse_could_be(const char *at, Port *info)
{
    Rate best = info->rate;
    while ((at = strstr(at, "Could be"))) {
        at += strlen("Could be");
        Rate offered = {0};
        if (!take_width(&at, &offered))
            best.speed = MAX(best.speed, (uint8_t)lane_speed(at));
        else if (offered.lanes > 4)
            return;
        best.lanes = MAX(best.lanes, offered.lanes);
    }
    if (!rate_is_known(info->rate))
        return;
    info->widths_enabled =
        (uint16_t)(RATES_ONLY_SUPPORTED | 1U << info->rate.lanes | 1U << best.lanes);
    info->speeds_enabled = (uint16_t)(1U << info->rate.speed | 1U << best.speed);
}

static bool parse_far(const char *at, NodeReference *far, Port *info)
{
    if (take(&at, "\"Port not available\"")) {
        info->link = LINK_SILENT;
        return true;
    }
    if (take(&at, "["))
        return strchr(at, '"');
    take_guid(&at, far);
    if (!take_lid_and_port(&at, far) || !take(&at, "\""))
        return false;
    const char *close = strrchr(at, '"');
    if (!close || strstr(at, "==("))
        return false;
    set_trimmed_name(far, at, close);
    parse_could_be(close, info);
    /* What is cut from the remarks may be that the link is too slow. */
    return !strchr(close, '(') || strchr(close, ')');
}

static Reading read_line(DumpParser *parser, const Line *line)
{
    State *state = parser->state;
    const char *arrow = strstr(line->text, "==("),
               *tip = strstr(arrow ? arrow : line->text, ")==>");
    if (*line->text == '#' || (!arrow && !tip && !strstr(line->text, "[  ]")))
        return read_heading(state, line->text);
    Row row = {.line = line->number};
    if (!arrow || !tip || !parse_near(line->text, arrow, &state->heading, &row.near) ||
        !parse_link(arrow + 3, tip, &row.info) || !parse_far(tip + 4, &row.far, &row.info))
        return add_parse_error(&parser->report, line->number, "cannot read this port line");
    parser->report.recognised = true;
    parser->at_limit |= state->rows.count >= LIMIT_PORTS;
    ARRAY_PUSH(state->rows, row);
    return LINE_TAKEN;
}

static uint64_t node_hash(const NodeReference *mention)
{
    return hash_mix(hash_text(mention->name) ^ mention->lid);
}

static uint64_t cable_hash(const NodeReference *near, const NodeReference *far)
{
    return hash_mix(hash_mix(node_hash(near) + near->port) + node_hash(far)) + far->port;
}

static uint64_t label_hash(const NodeReference *mention)
{
    return node_hash(mention) + hash_text(mention->panel_label);
}

/* A switch's ports are listed in the order of their numbers. An adapter with labels has one port.
 */
static void number_labelled_ports(DumpParser *parser, const State *state)
{
    AUTO(map_free) Map numbers = {0};
    const Row *doubted = NULL;
    ARRAY_EACH (Row, row, state->rows) {
        NodeReference *near = &row->near;
        const bool follows = row > state->rows.items && row[-1].near.port_guid == near->port_guid;
        if (*near->panel_label) {
            near->port = follows ? (uint8_t)MIN(row[-1].near.port + 1, PORT_NUMBER_MAX) : 1;
            map_put(&numbers, label_hash(near), near->port);
            if (!doubted && near->type == NODE_SWITCH &&
                near->port != unsplit_port_number(near->panel_label))
                doubted = row;
        }
        row->info.number = near->port;
    }
    ARRAY_EACH (Row, row, state->rows) {
        const uint32_t number =
            *row->far.panel_label ? map_get(&numbers, label_hash(&row->far)) : row->far.port;
        row->far.port =
            number != NONE ? (uint8_t)number : MAX(unsplit_port_number(row->far.panel_label), 1);
    }
    if (doubted)
        add_parse_error(
            &parser->report, doubted->line,
            "the file gives no number for port %s, so the ports are numbered in the order of "
            "their lines; "
            "ibdiagnet2.db_csv has the numbers",
            doubted->near.panel_label);
}

/* Gives each far end the GUID from the row that lists the same cable the other way round. */
static void identify_far_ends(DumpParser *parser, const State *state)
{
    const uint32_t ambiguous = NONE - 1;
    AUTO(map_free) Map rows_by_cable = {0};
    for (uint32_t index = 0; index < state->rows.count; index++) {
        const Row *row = &state->rows.items[index];
        const uint64_t key = cable_hash(&row->near, &row->far);
        const uint32_t other = map_get(&rows_by_cable, key);
        const bool unique =
            other == NONE ||
            (other != ambiguous && state->rows.items[other].near.port_guid == row->near.port_guid);
        map_put(&rows_by_cable, key, unique ? index : ambiguous);
    }
    ARRAY_EACH (Row, row, state->rows) {
        const uint32_t mirror = row->far.port && !row->far.port_guid
                                    ? map_get(&rows_by_cable, cable_hash(&row->far, &row->near))
                                    : NONE;
        if (mirror == ambiguous) {
            add_parse_error(
                &parser->report, row->line,
                "several nodes have this far end's LID and name; iblinkinfo -l tells them apart");
            row->far.port = 0;
        } else if (mirror != NONE) {
            row->far.port_guid = state->rows.items[mirror].near.port_guid;
        }
    }
}

/* What is known of each node from all rows together. */
typedef struct {
    Map first_port, types, by_lid_and_name;
} NodeIndex;

static uint64_t key_of(const NodeIndex *node_index, const State *state,
                       const NodeReference *mention)
{
    if (mention->port_guid)
        return mention->port_guid;
    const uint32_t row = lid_is_unicast(mention->lid)
                             ? map_get(&node_index->by_lid_and_name, node_hash(mention))
                             : NONE;
    return row == NONE ? node_hash(mention) : state->rows.items[row].near.port_guid;
}

/* An adapter's port has a GUID of its own, so a GUID with several port numbers is a switch's. */
static void count_mention(NodeIndex *node_index, const State *state, const NodeReference *mention)
{
    const uint64_t key = key_of(node_index, state, mention);
    const uint32_t first = map_get(&node_index->first_port, key);
    if (first == NONE)
        map_put(&node_index->first_port, key, mention->port);
    if (mention->type || (first != NONE && first != mention->port))
        map_put(&node_index->types, key, mention->type ? mention->type : NODE_SWITCH);
}

static NodeId add_mention(DumpParser *parser, const NodeIndex *node_index, NodeReference *mention,
                          uint32_t line)
{
    const uint64_t key = key_of(node_index, parser->state, mention);
    const uint32_t type = map_get(&node_index->types, key);
    mention->type = type == NONE ? NODE_CA : type;
    mention->port_guid = key == node_hash(mention) ? 0 : key;
    mention->guid = mention->type == NODE_SWITCH ? mention->port_guid : 0;
    return parser_mention_as(parser, key, mention, line);
}

static void join_rows(DumpParser *parser, const State *state)
{
    NodeIndex node_index = {0};
    for (uint32_t index = 0; index < state->rows.count; index++)
        map_put(&node_index.by_lid_and_name, node_hash(&state->rows.items[index].near), index);
    ARRAY_EACH (const Row, row, state->rows) {
        count_mention(&node_index, state, &row->near);
        if (row->far.port)
            count_mention(&node_index, state, &row->far);
    }
    ARRAY_EACH (Row, row, state->rows) {
        const NodeId near = add_mention(parser, &node_index, &row->near, row->line);
        const NodeId far =
            row->far.port ? add_mention(parser, &node_index, &row->far, row->line) : NONE;
        const Reading reading =
            parser_port(parser, near, &row->info, far, row->far.port ? &row->far : NULL, row->line);
        if (reading == LINE_TAKEN && !row->far.has_lid && row->info.link == LINK_SILENT)
            builder_add_hole(&parser->builder,
                             (Hole){&hole_peer, CAUSE_SILENT, row->near.port, near, NULL});
    }
    map_free(&node_index.first_port);
    map_free(&node_index.types);
    map_free(&node_index.by_lid_and_name);
}

/* Which of iblinkinfo's options would leave out what this file lacks, or NULL. */
static const char *kind_of_listing(const DumpParser *parser, const State *state)
{
    size_t down = 0, switches = 0, others = 0;
    ARRAY_EACH (const Row, row, state->rows)
        down += row->info.state == STATE_DOWN;
    for (NodeId id = 0; id < parser->coverage.count; id++)
        if (parser->coverage.items[id].defined)
            ++*(builder_node(&parser->builder, id)->type == NODE_SWITCH ? &switches : &others);
    if (down == state->rows.count)
        return "the file lists only ports that are down, as iblinkinfo --down does";
    if (!others)
        return "the file lists only switches, as iblinkinfo --switches-only does";
    return switches ? NULL
                    : "the file lists only adapters: it is from iblinkinfo --cas-only, or cut off";
}

/* The output ends with the node that the tool ran on, nearly always a host. Nothing else shows a
 * cut among a switch's ports that leaves no loose ends, as one before the first uplink does. */
static void check_last_switch(DumpParser *parser)
{
    static const uint8_t sizes_made[] = {8,  12, 18, 24, 36, 37,  40, 41,
                                         48, 64, 65, 80, 81, 128, 129};
    if (!parser->last.line || parser->report.lines.count)
        return;
    const Node *last = builder_node(&parser->builder, parser->last.node);
    bool is_whole =
        last->type != NODE_SWITCH || memchr(sizes_made, last->port_count, sizeof sizes_made);
    ARRAY_EACH (const Draft, draft, parser->builder.drafts)
        is_whole |= &draft->node != last && draft->node.type == NODE_SWITCH &&
                    draft->node.port_count <= last->port_count;
    if (!is_whole)
        add_parse_error(&parser->report, parser->last.line,
                        "the file ends at port %u of '%s', and may be cut off", parser->last.port,
                        last->description);
}

static void finish(DumpParser *parser)
{
    State *state = parser->state;
    number_labelled_ports(parser, state);
    identify_far_ends(parser, state);
    join_rows(parser, state);
    parser_check_whole(parser, parser->report.lines.count ? NULL : kind_of_listing(parser, state));
    parser_check_every_port(parser);
    parser_check_connected(parser);
    check_last_switch(parser);
    parser_trust_port_counts(parser);
    ARRAY_FREE(state->rows);
}

const TopologyFormat format_iblinkinfo = {
    .name = "iblinkinfo", .state_size = sizeof(State), .read = read_line, .finish = finish};
