/* `ibnetdiscover -p`. Its GUIDs are port GUIDs, so each adapter port counts as a node.
 *
 *   SW 2 1 0x0002c90200000010 4x EDR - CA 1 1 0x0002c90300000011 ( 'leaf1' - 'cn1 HCA-1' )
 *   SW 2 4 0x0002c90200000010 4x SDR                             'leaf1'
 */
#include "io/dump/dump.h"

#include "base/parse.h"

#include <string.h>

static bool take_type(const char **cursor, NodeReference *mention)
{
    mention->type = take(cursor, "SW")   ? NODE_SWITCH
                    : take(cursor, "CA") ? NODE_CA
                    : take(cursor, "RT") ? NODE_ROUTER
                                         : 0;
    return mention->type;
}

static bool take_end(const char **cursor, NodeReference *mention)
{
    if (!take_type(cursor, mention) || !take_mention_lid(cursor, mention) ||
        !take_port_number(cursor, &mention->port) ||
        !take_hex(cursor, UINT64_MAX, &mention->port_guid))
        return false;
    mention->guid = mention->type == NODE_SWITCH ? mention->port_guid : 0;
    return true;
}

static bool parse_names(const char *at, NodeReference *near, NodeReference *far)
{
    if (!take(&at, far ? "( '" : "'"))
        return false;
    const char *close = strrchr(at, '\'');
    const char *between = far ? strstr(at, "' - '") : close;
    if (!close || !between || (far && (between + 4 >= close || *skip_blanks(close + 1) != ')')))
        return false;
    mention_set_name(near, at, between);
    if (far)
        mention_set_name(far, between + 5, close);
    return true;
}

static bool looks_like_data(const char *text)
{
    NodeReference mention;
    const char *at = text;
    return (take_type(&at, &mention) && is_blank(*at) && is_digit(*skip_blanks(at))) ||
           (*text != '#' && strstr(text, "' - '") && strstr(text, " 0x"));
}

static Reading read_line(DumpParser *parser, const Line *line)
{
    if (!looks_like_data(line->text))
        return LINE_FOREIGN;
    const char *at = line->text;
    NodeReference near = {0}, far = {0};
    Port info = {.link = LINK_NONE};
    bool readable = take_end(&at, &near);
    take_rate(&at, &info.rate);
    at += strcspn(at, "-'");
    const bool cabled = take(&at, "-");
    readable = readable && (!cabled || take_end(&at, &far)) &&
               parse_names(at, &near, cabled ? &far : NULL);
    if (!readable)
        return add_parse_error(&parser->report, line->number, "cannot read this port line");
    parser->report.recognised = true;
    info.number = near.port;
    const NodeId near_node = parser_mention(parser, &near, line->number);
    const NodeId far_node = cabled ? parser_mention(parser, &far, line->number) : NONE;
    return parser_port(parser, near_node, &info, far_node, cabled ? &far : NULL, line->number);
}

static bool lists_empty_ports(const DumpParser *parser)
{
    ARRAY_EACH (const Draft, draft, parser->builder.drafts)
        for (unsigned number = 1; number <= draft->node.port_count; number++)
            if (draft->ports[number].link == LINK_NONE)
                return true;
    return false;
}

static void finish(DumpParser *parser)
{
    parser_check_whole(parser, NULL);
    if (lists_empty_ports(parser)) /* people often keep only the cables */
        parser_check_every_port(parser);
    parser_check_connected(parser);
    parser_trust_port_counts(parser);
}

const TopologyFormat format_port_list = {
    .name = "ibnetdiscover -p", .read = read_line, .finish = finish};
