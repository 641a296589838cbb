#include "io/dump/dump.h"

#include "base/limits.h"
#include "base/parse.h"
#include "topo/model/labels.h"
#include "topo/model/panel.h"

#include <string.h>

Reading add_parse_error(ParseErrors *report, uint32_t line, const char *format, ...)
{
    if (report->lines.count <= LIMIT_BAD_LINES) {
        AUTO(text_free) Text cause = {0};
        TEXT_ADD_ARGUMENTS(&cause, format);
        strings_add(&report->lines, "%s:%u: %s", report->file, line, text_of(&cause));
    }
    return LINE_BAD;
}

bool check_dump_limits(const ParseErrors *report, bool at_limit, Error *error)
{
    if (at_limit)
        return FAIL(error, "%s", builder_limit_label().text);
    if (report->recognised && report->lines.count > LIMIT_BAD_LINES)
        return FAIL(error, "more than the limit of %d lines cannot be read; the first is %s",
                    LIMIT_BAD_LINES, report->lines.items[0]);
    return true;
}

static uint32_t port_key(NodeId node, unsigned number)
{
    return node << 8 | number;
}

static void absorb_lid(DumpParser *parser, NodeId id, Port *endpoint, const NodeReference *mention,
                       uint32_t line)
{
    if (endpoint->has_lid && endpoint->lid != mention->lid) {
        const uint32_t key = port_key(id, endpoint->number);
        parser->repeats.differ = true;
        if (parser->doubted_lids.count && ARRAY_LAST(parser->doubted_lids) == key)
            return;
        ARRAY_PUSH(parser->doubted_lids, key);
        add_parse_error(&parser->report, line,
                        "'%s' has LID %u here and LID %u earlier in the file; neither was used",
                        builder_node(&parser->builder, id)->description, mention->lid,
                        endpoint->lid);
        return;
    }
    endpoint->has_lid = true;
    endpoint->lid = mention->lid;
    if (mention->has_lmc) {
        parser->repeats.differ |= endpoint->has_lmc && endpoint->lmc != mention->lmc;
        endpoint->has_lmc = true;
        endpoint->lmc = mention->lmc;
    }
}

static void absorb(DumpParser *parser, NodeId id, const NodeReference *mention, uint32_t line)
{
    Node *node = builder_node(&parser->builder, id);
    if (mention->has_name && !parser->coverage.items[id].defined) {
        node->has_description = true;
        TEXT_COPY(node->description, mention->name);
    } else if (mention->has_name) {
        parser->repeats.differ |= names_differ(node->description, mention->name);
    }
    Port *endpoint =
        builder_port(&parser->builder, id, node->type == NODE_SWITCH ? 0 : mention->port);
    if (mention->port_guid || (node->type == NODE_SWITCH && !endpoint->guid))
        endpoint->guid = mention->port_guid ? mention->port_guid : node->guid;
    if (*mention->panel_label)
        TEXT_COPY(builder_port(&parser->builder, id, mention->port)->panel_label,
                  mention->panel_label);
    if (mention->has_lid)
        absorb_lid(parser, id, endpoint, mention, line);
}

NodeId parser_mention_as(DumpParser *parser, uint64_t key, const NodeReference *mention,
                         uint32_t line)
{
    NodeId id = map_get(&parser->nodes_by_key, key);
    if (id == NONE &&
        (id = builder_add_node(&parser->builder, mention->type, mention->guid, 0)) != NONE) {
        map_put(&parser->nodes_by_key, key, id);
        ARRAY_PUSH(parser->coverage, (Coverage){.first_line = line});
    }
    const Node *node = id == NONE ? NULL : builder_node(&parser->builder, id);
    if (node && node->type != mention->type) {
        add_parse_error(&parser->report, line, "%s is a %s here and a %s on line %u",
                        guid_label(key).text, node_type_name(mention->type),
                        node_type_name(node->type), parser->coverage.items[id].first_line);
        return NONE;
    }
    if (node && node->port_count_known && mention->port > node->port_count) {
        add_parse_error(&parser->report, line, "%s has no port %u", guid_label(key).text,
                        mention->port);
        return NONE;
    }
    if (!node || !builder_widen(&parser->builder, id, mention->port)) {
        parser->at_limit = true;
        return NONE;
    }
    absorb(parser, id, mention, line);
    return id;
}

NodeId parser_mention(DumpParser *parser, const NodeReference *mention, uint32_t line)
{
    const uint64_t key = mention->guid ? mention->guid : mention->port_guid;
    if (key)
        return parser_mention_as(parser, key, mention, line);
    add_parse_error(&parser->report, line, "a GUID is 0");
    return NONE;
}

uint32_t parser_port_line(const DumpParser *parser, NodeId node, unsigned number)
{
    return map_get(&parser->listed_ports, port_key(node, number));
}

Port *parser_peer(const DumpParser *parser, const Port *port, NodeId *node)
{
    if (port->peer == NONE)
        return NULL;
    *node = port->peer >> 8;
    return builder_port(&parser->builder, *node, (uint8_t)port->peer);
}

static void count_repeat(Repeats *repeats, uint32_t key, uint32_t line)
{
    const uint32_t count = map_tally(&repeats->counts, key);
    repeats->total++;
    repeats->most = MAX(repeats->most, count);
    repeats->first_line = repeats->first_line ? repeats->first_line : line;
}

static bool was_listed_empty(const DumpParser *parser, NodeId node, uint8_t number)
{
    return builder_port(&parser->builder, node, number)->link == LINK_NONE;
}

static Reading contradict(DumpParser *parser, uint32_t line, const char *cause)
{
    parser->repeats.differ = true;
    return add_parse_error(&parser->report, line, "%s", cause);
}

Reading parser_port(DumpParser *parser, NodeId node, const Port *info, NodeId far_node,
                    const NodeReference *far, uint32_t line)
{
    if (node == NONE || (far && far_node == NONE))
        return LINE_BAD;
    Port *port = builder_port(&parser->builder, node, info->number);
    const uint32_t earlier = parser_port_line(parser, node, info->number);
    if (earlier != NONE)
        count_repeat(&parser->repeats, port_key(node, info->number), line);
    if (far ? was_listed_empty(parser, node, info->number) ||
                  was_listed_empty(parser, far_node, far->port) ||
                  !builder_link(&parser->builder, node, info->number, far_node, far->port)
            : port->peer != NONE)
        return contradict(parser, line,
                          "this contradicts a cable listed before: two dumps in one file, or two "
                          "nodes with one GUID");
    if (earlier != NONE &&
        (port->state != info->state || (far && rate_conflicts(port->rate, info->rate))))
        return contradict(parser, line,
                          label("line %u gives this port another state or rate", earlier).text);
    map_put(&parser->listed_ports, port_key(node, info->number), line);
    parser->coverage.items[node].defined = true;
    parser->last.node = node;
    parser->last.port = info->number;
    parser->last.line = line;
    port->state = info->state;
    port->phys_state = far && !info->phys_state ? PHYS_LINK_UP : info->phys_state;
    port->mtu_code = info->mtu_code;
    port->vls_code = info->vls_code;
    port->widths_enabled = info->widths_enabled;
    port->speeds_enabled = info->speeds_enabled;
    if (!far)
        port->link = info->link;
    if (port->link != LINK_NONE)
        port->rate = info->rate;
    return LINE_TAKEN;
}

void parser_drop_doubted_lids(DumpParser *parser)
{
    ARRAY_EACH (const uint32_t, key, parser->doubted_lids) {
        Port *port = builder_port(&parser->builder, *key >> 8, (uint8_t)*key);
        port->has_lid = port->has_lmc = false;
        port->lid = port->lmc = 0;
    }
}

void parser_close_unlisted_ports(DumpParser *parser)
{
    for (NodeId id = 0; id < parser->coverage.count; id++) {
        const Node *node = builder_node(&parser->builder, id);
        if (node->type != NODE_SWITCH || !parser->coverage.items[id].defined ||
            parser->coverage.items[id].damaged)
            continue;
        DRAFT_PORTS_EACH (port, &parser->builder, id)
            if (port->link == LINK_UNKNOWN)
                port->link = LINK_NONE;
    }
}

unsigned parser_first_unlisted_port(const DumpParser *parser, NodeId node)
{
    const Node *draft = builder_node(&parser->builder, node);
    if (draft->type != NODE_SWITCH || !parser->coverage.items[node].defined)
        return 0;
    for (unsigned number = 1; number <= draft->port_count; number++)
        if (parser_port_line(parser, node, number) == NONE)
            return number;
    return 0;
}

void parser_trust_port_counts(DumpParser *parser)
{
    for (NodeId id = 0; id < parser->coverage.count && !parser->report.lines.count; id++) {
        Node *node = builder_node(&parser->builder, id);
        node->port_count_known =
            node->type == NODE_SWITCH && !parser_first_unlisted_port(parser, id);
    }
}

void parser_free(DumpParser *parser)
{
    strings_free(&parser->report.lines);
    builder_free(&parser->builder);
    map_free(&parser->nodes_by_key);
    map_free(&parser->listed_ports);
    map_free(&parser->repeats.counts);
    ARRAY_FREE(parser->doubted_lids);
    ARRAY_FREE(parser->fecs);
    ARRAY_FREE(parser->modules);
    ARRAY_FREE(parser->coverage);
    free(parser->state);
    *parser = (DumpParser){0};
}

void mention_set_name(NodeReference *mention, const char *start, const char *end)
{
    char longer[sizeof mention->name + 1] = "";
    memcpy(longer, start, MIN((size_t)(end - start), sizeof mention->name));
    TEXT_COPY(mention->name, longer);
    mention->has_name = true;
}

void mention_set_label(NodeReference *mention, const char *start, size_t length)
{
    const Label text = label("%.*s", (int)length, start);
    if (is_panel_label(text.text))
        TEXT_COPY(mention->panel_label, text.text);
}

bool names_differ(const char *a, const char *b)
{
    if (!strcmp(a, b))
        return false;
    Label first = label("%s", a), second = label("%s", b);
    return strcmp(trim(first.text), trim(second.text)) != 0;
}

bool take_mention_lid(const char **cursor, NodeReference *mention)
{
    uint64_t lid;
    if (!take_decimal(cursor, UINT16_MAX, &lid))
        return false;
    mention->has_lid = true;
    mention->lid = (uint16_t)lid;
    return true;
}

bool take_port_number(const char **cursor, uint8_t *number)
{
    uint64_t value;
    if (!take_decimal(cursor, PORT_NUMBER_MAX, &value) || !value)
        return false;
    *number = (uint8_t)value;
    return true;
}

bool take_width(const char **cursor, Rate *rate)
{
    const char *at = *cursor;
    uint64_t lanes;
    if (!take_decimal(&at, UINT8_MAX, &lanes) || (*at != 'x' && *at != 'X'))
        return false;
    rate->lanes = lanes_are_valid(lanes) ? (uint8_t)lanes : 0;
    *cursor = at + 1;
    return true;
}

void take_rate(const char **cursor, Rate *rate)
{
    if (take_width(cursor, rate) || take(cursor, "??"))
        rate->speed = (uint8_t)speed_take_name(cursor);
}
