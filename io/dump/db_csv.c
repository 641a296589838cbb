/* ibdiagnet2.db_csv: its nodes, ports, links and cables. The sections may come in any order, so
 * rows are collected first and joined at the end. */
#include "io/dump/dump.h"

#include "base/limits.h"
#include "base/parse.h"
#include "io/dump/csv_sections.h"
#include "topo/model/labels.h"

#include <string.h>

typedef struct {
    uint64_t node_guid;
    Port info;
    uint32_t line;
} PortRow;

typedef struct {
    uint64_t guids[2];
    uint8_t ports[2];
    uint32_t line;
} LinkRow;

typedef struct Section Section;

typedef struct {
    bool in_section, has_columns;
    const Section *section; /* NULL in one that is passed over */
    Columns columns;
    uint32_t last_line;
    unsigned sections_read; /* a bit for each */
    ARRAY(PortRow) ports;
    ARRAY(LinkRow) links;
} State;

struct Section {
    const char *name;
    bool is_optional;
    size_t required; /* so many of the first columns must be there */
    const char *columns[SECTION_COLUMNS_MAX];
    bool (*read)(DumpParser *parser, const Cells *cells, uint32_t line);
};

static uint64_t number_or_zero(const char *cell, uint64_t max)
{
    uint64_t value;
    return parse_number(cell, max, &value) ? value : 0;
}

enum { NODE_GUID, NODE_TYPE, NODE_PORTS, NODE_DESCRIPTION, NODE_SYSTEM, NODE_VENDOR, NODE_DEVICE };

static bool read_node(DumpParser *parser, const Cells *cells, uint32_t line)
{
    const char *description = cells->of[NODE_DESCRIPTION];
    NodeReference mention = {.type = (NodeType)number_or_zero(cells->of[NODE_TYPE], NODE_ROUTER),
                             .guid = number_or_zero(cells->of[NODE_GUID], UINT64_MAX)};
    uint64_t port_count;
    if (!mention.type || !mention.guid ||
        !parse_number(cells->of[NODE_PORTS], PORT_NUMBER_MAX, &port_count))
        return false;
    if (*description)
        mention_set_name(&mention, description, description + strlen(description));
    const NodeId id = parser_mention(parser, &mention, line);
    if (id == NONE)
        return true; /* already complained of */
    parser->at_limit |= !builder_widen(&parser->builder, id, (uint8_t)port_count);
    parser->coverage.items[id].defined = true;
    Node *node = builder_node(&parser->builder, id);
    node->port_count_known = true;
    node->system_guid = number_or_zero(cells->of[NODE_SYSTEM], UINT64_MAX);
    node->vendor_id = (uint32_t)number_or_zero(cells->of[NODE_VENDOR], UINT32_MAX);
    node->device_id = (uint16_t)number_or_zero(cells->of[NODE_DEVICE], UINT16_MAX);
    return true;
}

/* A bit for each Speed. Bit 0, which is SPEED_UNKNOWN's, stands for any that we do not know. */
static uint16_t speeds_in(uint64_t mask)
{
    static const uint32_t bits[SPEED_COUNT] = {
        [SPEED_SDR] = 1,         [SPEED_DDR] = 2,     [SPEED_QDR] = 4,
        [SPEED_FDR10] = 0x10000, [SPEED_FDR] = 0x100, [SPEED_EDR] = 0x200,
        [SPEED_HDR] = 0x400,     [SPEED_NDR] = 0x800, [SPEED_XDR] = 0x1000000};
    unsigned speeds = 0;
    for (Speed speed = SPEED_SDR; speed < SPEED_COUNT; speed++) {
        speeds |= mask & bits[speed] ? 1U << speed : 0;
        mask &= ~(uint64_t)bits[speed];
    }
    return (uint16_t)(speeds | (mask != 0));
}

/* An extended speed keeps the bit of a basic one beside its own. */
static uint8_t active_speed(uint64_t mask)
{
    const unsigned speeds = speeds_in(mask);
    return !speeds || (speeds & 1) ? SPEED_UNKNOWN : (uint8_t)(31 - __builtin_clz(speeds));
}

static uint16_t widths_in(uint64_t mask)
{
    unsigned widths = 0;
    for (unsigned code = 1; lanes_from_code(code); code *= 2)
        widths |= mask & code ? 1U << lanes_from_code(code) : 0;
    return (uint16_t)widths;
}

enum {
    PORT_NODE,
    PORT_NUMBER,
    PORT_GUID,
    PORT_LID,
    PORT_LMC,
    PORT_STATE,
    PORT_PHYS,
    PORT_WIDTH,
    PORT_SPEED,
    PORT_WIDTHS,
    PORT_SPEEDS,
    PORT_MTU,
    PORT_VLS,
    PORT_FEC
};

static bool read_port(DumpParser *parser, const Cells *cells, uint32_t line)
{
    State *state = parser->state;
    uint64_t number, lid = 0, lmc = 0, fec;
    PortRow row = {number_or_zero(cells->of[PORT_NODE], UINT64_MAX), .line = line};
    if (!row.node_guid || !parse_number(cells->of[PORT_NUMBER], PORT_NUMBER_MAX, &number))
        return false;
    Port *info = &row.info;
    info->number = (uint8_t)number;
    info->guid = number_or_zero(cells->of[PORT_GUID], UINT64_MAX);
    info->has_lid = parse_number(cells->of[PORT_LID], UINT16_MAX, &lid);
    info->has_lmc = parse_number(cells->of[PORT_LMC], 7, &lmc);
    info->lid = (uint16_t)lid;
    info->lmc = (uint8_t)lmc;
    info->state = (uint8_t)number_or_zero(cells->of[PORT_STATE], STATE_ACTIVE);
    info->phys_state = (uint8_t)number_or_zero(cells->of[PORT_PHYS], 7);
    if (info->state != STATE_DOWN) { /* otherwise the rest means nothing */
        info->rate.lanes =
            lanes_from_code((unsigned)number_or_zero(cells->of[PORT_WIDTH], UINT8_MAX));
        info->rate.speed = active_speed(number_or_zero(cells->of[PORT_SPEED], UINT32_MAX));
        info->widths_enabled = widths_in(number_or_zero(cells->of[PORT_WIDTHS], UINT8_MAX));
        info->speeds_enabled =
            speeds_in(number_or_zero(cells->of[PORT_SPEEDS], UINT32_MAX)) & (UINT16_MAX - 1);
        info->mtu_code = (uint8_t)number_or_zero(cells->of[PORT_MTU], 5);
        info->vls_code = (uint8_t)number_or_zero(cells->of[PORT_VLS], 5);
    }
    parser->at_limit |= state->ports.count >= LIMIT_PORTS;
    ARRAY_PUSH(state->ports, row);
    if (number && info->state > STATE_DOWN && parse_number(cells->of[PORT_FEC], UINT16_MAX, &fec))
        ARRAY_PUSH(parser->fecs,
                   (DumpedFec){row.node_guid, info->number, (uint8_t)fec_from_code((unsigned)fec)});
    return (info->has_lid || !*cells->of[PORT_LID]) && (info->has_lmc || !*cells->of[PORT_LMC]) &&
           (info->guid || !*cells->of[PORT_GUID] || number);
}

static bool read_link(DumpParser *parser, const Cells *cells, uint32_t line)
{
    State *state = parser->state;
    LinkRow row = {.line = line};
    for (size_t end = 0; end < 2; end++) {
        row.guids[end] = number_or_zero(cells->of[end * 2], UINT64_MAX);
        row.ports[end] = (uint8_t)number_or_zero(cells->of[end * 2 + 1], PORT_NUMBER_MAX);
        if (!row.guids[end] || !row.ports[end])
            return false;
    }
    parser->at_limit |= state->links.count >= LIMIT_PORTS;
    ARRAY_PUSH(state->links, row);
    return true;
}

static void copy_cable_text(char *to, size_t size, const char *cell)
{
    Label text = label("%s", cell);
    const char *trimmed = trim(text.text);
    text_copy_printable(to, size,
                        strcmp(trimmed, "NA") != 0 && strcmp(trimmed, "N/A") != 0 ? trimmed : "");
}

/* "2 m" or "45C". False if there is no such number, or it has another unit. */
static bool parse_measure(const char *cell, const char *unit, double limit, double *value)
{
    char *end;
    *value = strtod(cell, &end);
    return end != cell && *value > -limit && *value < limit &&
           (!*end || !strcmp(skip_blanks(end), unit));
}

enum {
    CABLE_PORT_GUID,
    CABLE_PORT,
    CABLE_VENDOR,
    CABLE_PART,
    CABLE_SERIAL,
    CABLE_LENGTH,
    CABLE_TEMPERATURE
};

static bool read_cable(DumpParser *parser, const Cells *cells, uint32_t line)
{
    (void)line;
    DumpedModule row = {.port_guid = number_or_zero(cells->of[CABLE_PORT_GUID], UINT64_MAX),
                        .port = (uint8_t)number_or_zero(cells->of[CABLE_PORT], PORT_NUMBER_MAX)};
    Module *module = &row.module;
    double value;
    copy_cable_text(module->vendor, sizeof module->vendor, cells->of[CABLE_VENDOR]);
    copy_cable_text(module->part, sizeof module->part, cells->of[CABLE_PART]);
    copy_cable_text(module->serial, sizeof module->serial, cells->of[CABLE_SERIAL]);
    if (parse_measure(cells->of[CABLE_LENGTH], "m", 1e6, &value) && value > 0)
        module->length_cm = (uint32_t)(value * 100 + 0.5);
    /* A module without a sensor reads 0. */
    if (parse_measure(cells->of[CABLE_TEMPERATURE], "C", 256, &value) && (int32_t)(value * 1000))
        module->gauges[GAUGE_TEMPERATURE] =
            (Measurement){.count = 1, .value = {(int32_t)(value * 1000)}};
    parser->at_limit |= parser->modules.count >= LIMIT_PORTS;
    ARRAY_PUSH(parser->modules, row);
    return row.port_guid && row.port;
}

/* PORTS also has the M_Key, which must never be among these. */
static const Section sections[] = {
    {"NODES",
     false,
     3,
     {"NodeGUID", "NodeType", "NumPorts", "NodeDesc", "SystemImageGUID", "VendorID", "DeviceID"},
     read_node},
    {"PORTS",
     false,
     4,
     {"NodeGuid", "PortNum", "PortGuid", "LID", "LMC", "PortState", "PortPhyState", "LinkWidthActv",
      "LinkSpeedActv", "LinkWidthEn", "LinkSpeedEn", "NMTU", "OpVLs", "FECActv"},
     read_port},
    {"LINKS", false, 4, {"NodeGuid1", "PortNum1", "NodeGuid2", "PortNum2"}, read_link},
    {"CABLE_INFO",
     true,
     2,
     {"PortGuid", "PortNum", "Vendor", "PN", "SN", "LengthDesc", "Temperature"},
     read_cable},
};

static void start_section(DumpParser *parser, State *state, const char *name, uint32_t line)
{
    if (state->section)
        add_parse_error(&parser->report, line, "section %s has no end; a part of it may be lost",
                        state->section->name);
    state->in_section = true;
    state->has_columns = false;
    state->section = NULL;
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        state->section = strcmp(name, sections[i].name) ? state->section : &sections[i];
    if (state->section == sections && parser->repeats.openings++)
        parser->repeats.first_line = parser->repeats.first_line ? parser->repeats.first_line : line;
}

static Reading read_columns(DumpParser *parser, State *state, const Line *line)
{
    const Section *section = state->section;
    state->columns = section_columns(line->text, section->columns);
    state->has_columns = true;
    for (size_t i = 0; i < section->required; i++) {
        if (state->columns.position[i])
            continue;
        state->section = NULL;
        add_parse_error(&parser->report, line->number, "section %s has no column %s", section->name,
                        section->columns[i]);
        return LINE_TAKEN;
    }
    parser->report.recognised = true;
    state->sections_read |= 1U << (section - sections);
    return LINE_TAKEN;
}

/* It takes every line that it has changed, so that no other reader sees one. */
static Reading read_line(DumpParser *parser, const Line *line)
{
    const char *name = section_marker(line->text, "START_");
    State *state = parser->state;
    /* Some other program's log may have such a marker too. */
    if (!name && (!state->in_section || (!state->section && !parser->report.recognised)))
        return LINE_FOREIGN;
    state->last_line = line->number;
    Cells cells;
    if (name) {
        start_section(parser, state, name, line->number);
    } else if (section_marker(line->text, "END_")) {
        state->in_section = false;
        state->section = NULL;
    } else if (!state->section || *line->text == '#' || !line->text[strspn(line->text, ",")]) {
        return LINE_TAKEN;
    } else if (!state->has_columns) {
        return read_columns(parser, state, line);
    } else if (!section_cells(line->text, &state->columns, &cells) ||
               !state->section->read(parser, &cells, line->number)) {
        add_parse_error(&parser->report, line->number, "cannot read this row of %s",
                        state->section->name);
    }
    return LINE_TAKEN;
}

/* NONE after a complaint. */
static NodeId find_node(DumpParser *parser, uint64_t guid, uint8_t port, uint32_t line)
{
    const NodeId id = map_get(&parser->nodes_by_key, guid);
    if (id != NONE && port <= builder_node(&parser->builder, id)->port_count)
        return id;
    if (id == NONE)
        add_parse_error(&parser->report, line, "node %s is not in section NODES",
                        guid_label(guid).text);
    else
        add_parse_error(&parser->report, line, "%s has no port %u", guid_label(guid).text, port);
    return NONE;
}

static void join_link(DumpParser *parser, const LinkRow *row)
{
    const NodeId a = find_node(parser, row->guids[0], row->ports[0], row->line),
                 b = find_node(parser, row->guids[1], row->ports[1], row->line);
    if (a == NONE || b == NONE ||
        builder_link(&parser->builder, a, row->ports[0], b, row->ports[1]))
        return;
    parser->repeats.differ = true;
    add_parse_error(&parser->report, row->line, "this contradicts a cable listed before");
}

/* A port that is up and in no link has a silent far end, provided that no link was lost. */
static void join_port(DumpParser *parser, PortRow *row, bool has_all_links)
{
    Port *info = &row->info;
    const NodeId id = find_node(parser, row->node_guid, info->number, row->line);
    if (id == NONE)
        return;
    const NodeType type = builder_node(&parser->builder, id)->type;
    NodeId far = NONE;
    const Port *peer = parser_peer(parser, builder_port(&parser->builder, id, info->number), &far);
    if (type != NODE_SWITCH && !peer)
        return; /* it may be on another fabric */
    if (type != NODE_SWITCH || !info->number)
        parser_mention(parser,
                       &(NodeReference){type, row->node_guid, info->guid, info->number,
                                        .has_lid = info->has_lid, .has_lmc = info->has_lmc,
                                        .lid = info->lid, .lmc = info->lmc},
                       row->line);
    if (!info->number)
        return;
    info->link = info->state == STATE_DOWN      ? LINK_NONE
                 : has_all_links && info->state ? LINK_SILENT
                                                : LINK_UNKNOWN;
    if (parser_port(parser, id, info, far, peer ? &(NodeReference){.port = peer->number} : NULL,
                    row->line) == LINE_TAKEN &&
        !peer && info->link == LINK_SILENT)
        builder_add_hole(&parser->builder,
                         (Hole){&hole_peer, CAUSE_SILENT, info->number, id, NULL});
}

static void check_sections(DumpParser *parser, const State *state)
{
    if (state->in_section)
        add_parse_error(&parser->report, state->last_line, "the file is cut off in this section");
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (!sections[i].is_optional && !(state->sections_read >> i & 1))
            add_parse_error(&parser->report, state->last_line,
                            "the file has no section %s, and may be cut off", sections[i].name);
}

/* parser_check_whole finds the cables of which one end has a row. */
static void check_link_has_rows(DumpParser *parser, const LinkRow *row)
{
    if (!parser->report.lines.count &&
        parser_port_line(parser, map_get(&parser->nodes_by_key, row->guids[0]), row->ports[0]) ==
            NONE)
        add_parse_error(&parser->report, row->line,
                        "this cable's ports are missing from section PORTS");
}

static void check_switch_has_lid(DumpParser *parser, NodeId id)
{
    const Node *node = builder_node(&parser->builder, id);
    if (!parser->report.lines.count && node->type == NODE_SWITCH &&
        !builder_port(&parser->builder, id, 0)->has_lid)
        add_parse_error(&parser->report, parser->coverage.items[id].first_line,
                        "section PORTS gives no LID for port 0 of '%s'", node->description);
}

static void finish(DumpParser *parser)
{
    State *state = parser->state;
    if (!state->last_line)
        return;
    check_sections(parser, state);
    ARRAY_EACH (const LinkRow, row, state->links)
        join_link(parser, row);
    parser_check_connected(parser);
    const bool has_all_links = !parser->report.lines.count;
    ARRAY_EACH (PortRow, row, state->ports)
        join_port(parser, row, has_all_links);
    ARRAY_EACH (const LinkRow, row, state->links)
        check_link_has_rows(parser, row);
    for (NodeId id = 0; id < parser->coverage.count; id++)
        check_switch_has_lid(parser, id);
    if (!parser->report.lines.count)
        parser_check_whole(parser, NULL);
    if (!parser->report.lines.count)
        parser_close_unlisted_ports(parser);
    ARRAY_FREE(state->ports);
    ARRAY_FREE(state->links);
}

const TopologyFormat format_db_csv = {.name = "ibdiagnet2.db_csv",
                                      .omits_empty_ports = true,
                                      .state_size = sizeof(State),
                                      .read = read_line,
                                      .finish = finish};
