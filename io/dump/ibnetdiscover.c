/* `ibnetdiscover`, plain, --full or grouped:
 *
 *   Switch 36 "S-0002c90200000010" # "leaf1" enhanced port 0 lid 2 lmc 0
 *   [1] "H-0002c90300000010"[1](2c90300000011) # "cn1 HCA-1" lid 1 4xEDR
 *
 *   Ca 1 "H-0002c90300000010" # "cn1 HCA-1"
 *   [1](2c90300000011) "S-0002c90200000010"[1] # lid 1 lmc 0 "leaf1" lid 2 4xEDR
 */
#include "io/dump/dump.h"

#include "base/limits.h"
#include "base/parse.h"
#include "io/dump/ibnetdiscover_marks.h"

#include <string.h>

typedef struct {
    bool in_node;   /* port lines may follow */
    NodeId current; /* whose they are */
    Node pending;   /* from the KEY=VALUE lines before a heading */
    uint64_t switch_port_guid, origin_guid, origin_port_guid;
    bool lacks_lmc, is_partial;
    uint32_t opening_line;  /* of a header that no node has followed yet */
    Strings names_at_peers; /* by NodeId: what a switch's line calls the adapter, or NULL */
} State;

static bool take_node_id(const char **cursor, NodeReference *mention)
{
    mention->type = take(cursor, "\"S-")   ? NODE_SWITCH
                    : take(cursor, "\"H-") ? NODE_CA
                    : take(cursor, "\"R-") ? NODE_ROUTER
                                           : 0;
    return mention->type && take_hex(cursor, UINT64_MAX, &mention->guid) && take(cursor, "\"");
}

/* ibdiagnet2 puts the port's label in parentheses, before an adapter's port GUID. */
static void take_label(const char **cursor, NodeReference *mention)
{
    const size_t length = **cursor == '(' ? strcspn(*cursor + 1, "()\"") : 0;
    if (!length || (*cursor)[length + 1] != ')')
        return;
    mention_set_label(mention, *cursor + 1, length);
    if (*mention->panel_label || mention->type == NODE_SWITCH || (*cursor)[length + 2] == '(')
        *cursor += length + 2;
}

/* "[3]", in a chassis "[3][ext 6]", and on an adapter "[1](GUID)". */
static bool take_port(const char **cursor, NodeReference *mention)
{
    uint64_t label_number;
    if (!take(cursor, "[") || !take_port_number(cursor, &mention->port) || !take(cursor, "]"))
        return false;
    if (take(cursor, "[ext") &&
        !(take_decimal(cursor, UINT16_MAX, &label_number) && take(cursor, "]")))
        return false;
    take_label(cursor, mention);
    return !take(cursor, "(") ||
           (take_hex(cursor, UINT64_MAX, &mention->port_guid) && take(cursor, ")"));
}

/* A description may itself hold quotes, so it runs to the last one. */
static bool take_name(const char **cursor, NodeReference *mention)
{
    if (!take(cursor, "\""))
        return true;
    const char *close = strrchr(*cursor, '"');
    if (!close)
        return false;
    mention_set_name(mention, *cursor, close);
    const bool two_lines_joined = close - *cursor > DESCRIPTION_BYTES && strstr(*cursor, "\"[");
    *cursor = close + 1;
    return !two_lines_joined;
}

static bool take_own_lid(const char **cursor, NodeReference *mention)
{
    uint64_t lmc;
    if (!take(cursor, "lid"))
        return true;
    if (!take_mention_lid(cursor, mention) || !take(cursor, "lmc") ||
        !take_decimal(cursor, 7, &lmc))
        return false;
    mention->has_lmc = true;
    mention->lmc = (uint8_t)lmc;
    return true;
}

static bool parse_heading(const char *at, NodeReference *mention, Node *node)
{
    uint64_t port_count;
    if (!take_decimal(&at, PORT_NUMBER_MAX, &port_count) || !take_node_id(&at, mention))
        return false;
    node->port_count = (uint8_t)port_count;
    if (!take(&at, "#"))
        return !*at;
    if (!take_name(&at, mention))
        return false;
    node->enhanced_port0 = take(&at, "enhanced port 0");
    node->has_switch_info = node->enhanced_port0 || take(&at, "base port 0");
    return take_own_lid(&at, mention) && (mention->type != NODE_SWITCH || mention->has_lid || !*at);
}

static void count_opening(Repeats *repeats, State *state)
{
    if (repeats->openings && !state->opening_line)
        return;
    if (repeats->openings++ && !repeats->first_line)
        repeats->first_line = state->opening_line;
    state->opening_line = 0;
}

static Reading read_heading(DumpParser *parser, State *state, const char *at, uint32_t line)
{
    Node given = state->pending;
    NodeReference mention = {.port_guid = state->switch_port_guid};
    state->in_node = false;
    state->pending = (Node){0};
    state->switch_port_guid = 0;
    if (!parse_heading(at, &mention, &given)) {
        free(given.alias);
        return add_parse_error(&parser->report, line, "cannot read this node's heading");
    }
    parser->report.recognised = true;
    count_opening(&parser->repeats, state);
    if (given.has_description)
        TEXT_COPY(mention.name, given.description);
    const NodeId id = parser_mention(parser, &mention, line);
    if (id == NONE) {
        free(given.alias);
        return LINE_BAD;
    }
    Node *node = builder_node(&parser->builder, id);
    free(node->alias);
    node->alias = given.alias;
    parser->coverage.items[id].has_exact_name = given.has_description;
    if (given.port_count < node->port_count)
        add_parse_error(&parser->report, line, "the node has %u ports here, but port %u is cabled",
                        given.port_count, node->port_count);
    parser->at_limit |= !builder_widen(&parser->builder, id, given.port_count);
    node->port_count_known = true;
    node->system_guid = given.system_guid;
    node->vendor_id = given.vendor_id;
    node->device_id = given.device_id;
    node->has_switch_info = given.has_switch_info;
    node->enhanced_port0 = given.enhanced_port0;
    parser->coverage.items[id].defined = true;
    state->current = id;
    state->in_node = true;
    return LINE_TAKEN;
}

static bool parse_port_line(const char *at, NodeReference *near, NodeReference *far, Rate *rate)
{
    if (!take_port(&at, near) || !take_node_id(&at, far) || !take_port(&at, far))
        return false;
    if (!take(&at, "#"))
        return !*at;
    if (!take_own_lid(&at, near) || !take_name(&at, far) ||
        (take(&at, "lid") && !take_mention_lid(&at, far)))
        return false;
    take_rate(&at, rate);
    return !strchr(at, '[');
}

/* Given a node name map, ibnetdiscover applies it to an adapter only on its peer's line. */
static NodeId mention_far_end(DumpParser *parser, State *state, NodeReference *far, uint32_t line)
{
    const NodeId known = map_get(&parser->nodes_by_key, far->guid);
    const bool is_named = far->has_name;
    far->has_name &= known == NONE || !parser->coverage.items[known].defined;
    const NodeId id = parser_mention(parser, far, line);
    if (id == NONE || !is_named || far->type == NODE_SWITCH || !*skip_blanks(far->name))
        return id;
    while (state->names_at_peers.count <= id)
        ARRAY_PUSH(state->names_at_peers, NULL);
    if (!state->names_at_peers.items[id])
        state->names_at_peers.items[id] = mem_copy_text(far->name);
    return id;
}

static void adopt_mapped_names(DumpParser *parser, const State *state)
{
    for (NodeId id = 0; id < state->names_at_peers.count; id++) {
        const char *name = state->names_at_peers.items[id];
        Node *node = builder_node(&parser->builder, id);
        if (name && !node->alias && !parser->coverage.items[id].has_exact_name &&
            names_differ(name, node->description))
            node->alias = text_printable(name);
    }
}

static Reading read_port(DumpParser *parser, State *state, const Line *line)
{
    if (!state->in_node)
        return add_parse_error(&parser->report, line->number,
                               "a port line without a node's heading");
    const Node *node = builder_node(&parser->builder, state->current);
    NodeReference near = {.type = node->type, .guid = node->guid}, far = {0};
    Port info = {0};
    if (!parse_port_line(line->text, &near, &far, &info.rate) ||
        (near.type == NODE_SWITCH && (near.port_guid || near.has_lid)))
        return add_parse_error(&parser->report, line->number, "cannot read this port line");
    if (!line->terminated && !rate_is_known(info.rate) && strchr(line->text, '#'))
        return add_parse_error(&parser->report, line->number, "the file is cut off in this line");
    info.number = near.port;
    const NodeId near_node = parser_mention(parser, &near, line->number);
    return parser_port(parser, near_node, &info, mention_far_end(parser, state, &far, line->number),
                       &far, line->number);
}

static Reading read_attribute(DumpParser *parser, State *state, const Line *line)
{
    static const char *const keys[] = {
        "vendid=", "devid=", "sysimgguid=", "switchguid=", "caguid=", "rtguid="};
    const char *at = line->text;
    size_t key = 0;
    while (key < COUNT_OF(keys) && !take(&at, keys[key]))
        key++;
    if (key == COUNT_OF(keys))
        return LINE_FOREIGN;
    uint64_t value;
    state->in_node = false;
    if (!take_hex(&at, key == 0 ? UINT32_MAX : key == 1 ? UINT16_MAX : UINT64_MAX, &value))
        return add_parse_error(&parser->report, line->number, "cannot read this number");
    if (key == 0)
        state->pending.vendor_id = (uint32_t)value;
    else if (key == 1)
        state->pending.device_id = (uint16_t)value;
    else if (key == 2)
        state->pending.system_guid = value;
    else if (key == 3 && take(&at, "("))
        take_hex(&at, UINT64_MAX, &state->switch_port_guid);
    return LINE_TAKEN;
}

/* Prompts, job numbers and kernel messages also begin with a bracket. */
static bool looks_like_port_line(const char *text)
{
    uint64_t number;
    return take(&text, "[") && take_decimal(&text, UINT64_MAX, &number) &&
           (!*text || take(&text, "]")) && (!*text || strchr("\"([", *skip_blanks(text)));
}

static bool names_a_node(const char *text)
{
    for (const char *quote = strchr(text, '"'); quote; quote = strchr(quote + 1, '"'))
        if (quote[1] && strchr("SHR", quote[1]) && quote[2] == '-' &&
            strspn(quote + 3, "0123456789abcdefABCDEF") >= 12)
            return true;
    return false;
}

static void decode_mark(const char *at, char *text, size_t size)
{
    size_t length = 0;
    uint64_t byte;
    for (at = skip_blanks(at); length + 1 < size && at[0] && at[1]; at += 2) {
        const char pair[] = {at[0], at[1], '\0'}, *digits = pair;
        if (!take_hex(&digits, UINT8_MAX, &byte))
            break;
        text[length++] = (char)byte;
    }
    text[length] = '\0';
}

static Reading read_comment(DumpParser *parser, State *state, const Line *line)
{
    const char *at = line->text;
    if (take(&at, "# Topology file:")) {
        state->opening_line = line->number;
    } else if (take(&at, "# Initiated from node")) {
        state->opening_line = state->opening_line ? state->opening_line : line->number;
        if (take_hex(&at, UINT64_MAX, &state->origin_guid) && take(&at, "port"))
            take_hex(&at, UINT64_MAX, &state->origin_port_guid);
    } else if (take(&at, MARK_DESCRIPTION)) {
        decode_mark(at, state->pending.description, sizeof state->pending.description);
        state->pending.has_description = true;
    } else if (take(&at, MARK_NAME)) {
        char name[LIMIT_NAME_BYTES * 4 + 1];
        decode_mark(at, name, sizeof name);
        free(state->pending.alias);
        state->pending.alias = *name ? text_printable(name) : NULL;
    } else if (!strcmp(at, MARK_NO_LMC)) {
        state->lacks_lmc = true;
    } else if (!strcmp(at, MARK_INCOMPLETE)) {
        state->is_partial = true;
        return add_parse_error(&parser->report, line->number,
                               "this was exported from a partly read fabric");
    } else {
        return LINE_FOREIGN;
    }
    return LINE_TAKEN;
}

static Reading read_data(DumpParser *parser, State *state, const Line *line)
{
    const char *at = line->text;
    if (*at == '#')
        return read_comment(parser, state, line);
    if (looks_like_port_line(at))
        return read_port(parser, state, line);
    if ((take(&at, "Switch") || take(&at, "Ca") || take(&at, "Hca") || take(&at, "Rt")) &&
        is_digit(*skip_blanks(at)) && !starts_with(skip_blanks(at), "0x"))
        return read_heading(parser, state, at, line->number);
    if (names_a_node(line->text))
        return add_parse_error(&parser->report, line->number,
                               "this names a node, but is neither a heading nor a port line");
    return read_attribute(parser, state, line);
}

static Reading read_line(DumpParser *parser, const Line *line)
{
    State *state = parser->state;
    const Reading reading = read_data(parser, state, line);
    if (reading == LINE_BAD && state->in_node)
        parser->coverage.items[state->current].damaged = true;
    return reading;
}

static void find_origin(DumpParser *parser, const State *state)
{
    const NodeId id = map_get(&parser->nodes_by_key, state->origin_guid);
    for (unsigned number = 0;
         id != NONE && number <= builder_node(&parser->builder, id)->port_count; number++)
        if (builder_port(&parser->builder, id, (uint8_t)number)->guid == state->origin_port_guid)
            builder_set_origin(&parser->builder, id, (uint8_t)number);
}

static void forget_lmc(DumpParser *parser)
{
    for (NodeId id = 0; id < parser->coverage.count; id++)
        for (unsigned number = 0; number <= builder_node(&parser->builder, id)->port_count;
             number++)
            builder_port(&parser->builder, id, (uint8_t)number)->has_lmc = false;
}

static Speed longer_speed(Speed speed)
{
    return speed == SPEED_FDR ? SPEED_FDR10 : SPEED_UNKNOWN;
}

static void finish(DumpParser *parser)
{
    State *state = parser->state;
    const size_t complaints = parser->report.lines.count;
    parser_check_last_speed(parser, longer_speed);
    parser_check_whole(parser, NULL);
    if (parser->report.lines.count > complaints && state->in_node)
        parser->coverage.items[state->current].damaged = true; /* the cut may be in its lines */
    if (!state->is_partial)
        parser_close_unlisted_ports(parser);
    if (state->lacks_lmc)
        forget_lmc(parser);
    find_origin(parser, state);
    adopt_mapped_names(parser, state);
    strings_free(&state->names_at_peers);
    free(state->pending.alias);
}

const TopologyFormat format_ibnetdiscover = {.name = "ibnetdiscover",
                                             .omits_empty_ports = true,
                                             .state_size = sizeof(State),
                                             .read = read_line,
                                             .finish = finish};
