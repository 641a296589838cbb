#include "io/dump/import.h"

#include "base/limits.h"
#include "base/parse.h"

#include "io/dump/best_topology.h"
#include "io/dump/dump.h"
#include "io/dump/failed_dump.h"
#include "io/dump/multicast_tables.h"
#include "io/dump/tables.h"
#include "io/dump/tool_messages.h"
#include "topo/parts/phy.h"
#include "topo/parts/seal.h"
#include "topo/parts/topology.h"

#include <string.h>
#include <time.h>

/* A file of a directory that could not be read. */
typedef struct {
    size_t format; /* the best that it was seen to hold, or FORMAT_COUNT */
    char *message;
} Failure;

struct Import {
    Strings *notes;
    BestTopology topology;
    ScanInfo scan; /* of its file */
    TableSet tables;
    MulticastSet multicast;
    Strings table_complaints;
    Strings failed_tables; /* files that were meant to hold tables, and why they do not */
    ToolMessages messages, stray_messages; /* in the topology's file, and in files of their own */
    size_t last_format;                    /* as in a Failure, for the file last read */
    bool last_had_tables;
    ARRAY(Failure) failures;
};

typedef struct {
    Import *import;
    DumpParser parsers[FORMAT_COUNT];
    Text interrupted; /* the start of a line that standard error broke into */
    size_t other_lines, message_lines;
    ToolMessages messages;
    FileProbe probe;
    bool has_multicast;
    ScanInfo scan;
} FileReader;

Import *import_begin(Strings *notes)
{
    Import *import = NEW(Import, 1);
    import->notes = notes;
    return import;
}

static bool offer(FileReader *reader, const Line *line, Error *error)
{
    TableSet *tables = &reader->import->tables;
    const Reading as_groups = multicast_read_line(&reader->import->multicast, line);
    if (as_groups == LINE_FATAL)
        return FAIL(error,
                    "the multicast tables are larger than the limit of %d entries or %d switches",
                    LIMIT_MULTICAST_ENTRIES, LIMIT_NODES);
    Reading reading = *line->text ? tables_read_line(tables, line) : LINE_TAKEN;
    if (reading == LINE_FATAL)
        return FAIL(error, "the forwarding tables are larger than the limit of %llu MiB",
                    LIMIT_TABLE_BYTES / MIB);
    if (reading == LINE_TAKEN && *line->text == '0' && tables->report.recognised)
        return true;
    if (++reader->other_lines > LIMIT_OTHER_LINES)
        return FAIL(error, "more than the limit of %d lines that are not table entries",
                    LIMIT_OTHER_LINES);
    reader->probe.has_table_lines |= reading == LINE_BAD && (strstr(line->text, "portguid 0x") ||
                                                             strstr(line->text, " : UNREACHABLE") ||
                                                             ends_with(line->text, ": yes"));
    if (reading == LINE_BAD && tables->report.recognised && !strstr(line->text, "==("))
        return check_dump_limits(&tables->report, false, error);
    for (size_t i = 0; i < FORMAT_COUNT && reading != LINE_TAKEN; i++) {
        reading = topology_formats[i]->read(&reader->parsers[i], line);
        if (!check_dump_limits(&reader->parsers[i].report, reader->parsers[i].at_limit, error))
            return false;
    }
    return true;
}

static void take_message(FileReader *reader, const char *message, const Line *line)
{
    LostBlock lost;
    reader->message_lines++;

    if (tool_message_lost_block(message, &lost.guid, &lost.block))
        tables_lose_block(&reader->import->tables, lost);
    multicast_take_message(&reader->import->multicast, message);
    tool_messages_add(&reader->messages, message, line);
}

/* The headers of ibnetdiscover and of ibdiagnet2's files. */
static void read_date(const char *comment, ScanInfo *scan)
{
    struct tm date = {0};
    const char *zone = take(&comment, "# Topology file: generated on")
                           ? strptime(comment, " %a %b %d %T %Y", &date)
                       : take(&comment, "# Running timestamp :")
                           ? strptime(comment, " %F %T", &date)
                           : NULL;
    if (!zone)
        return;
    char text[sizeof scan->generated] = "";
    strftime(text, sizeof text, "%F %T", &date);
    const char *offset = strpbrk(zone, "+-");
    TEXT_COPY_PRINTABLE(scan->generated,
                        label("%s%s%.5s", text, offset ? " " : "", offset ? offset : "").text);
}

/* Takes the tool's messages out, and joins the lines that they broke into. */
static bool handle_line(void *context, const Line *line, Error *error)
{
    FileReader *reader = context;
    const char *message = tool_message_find(line->text);
    if (*line->text == '#' && !*reader->scan.generated)
        read_date(line->text, &reader->scan);
    if (*line->text != '0' || !reader->probe.lines)
        probe_line(&reader->probe, line);
    if (!message)
        reader->messages.explained = reader->messages.queries.count;
    if (!message && !reader->interrupted.length)
        return offer(reader, line, error);
    const int length = (int)(message ? (size_t)(message - line->text) : strlen(line->text));
    text_add(&reader->interrupted, "%s%.*s",
             line->indented && reader->interrupted.length ? " " : "", length, line->text);
    if (message) {
        take_message(reader, message, line);
        if (reader->interrupted.length > LIMIT_LINE_BYTES ||
            ++reader->other_lines > LIMIT_OTHER_LINES)
            return FAIL(error, "too many warnings to piece the lines between them together");
        return true;
    }
    Line joined = *line;
    joined.text = trim(reader->interrupted.data);
    reader->interrupted.length = 0;
    return offer(reader, &joined, error);
}

static bool keep_topology(FileReader *reader, size_t format, Error *error)
{
    Import *import = reader->import;
    if (!best_topology_offer(&import->topology, &reader->parsers[format], format, import->notes,
                             error))
        return false;
    if (import->topology.format == format) {
        import->scan = reader->scan;
        tool_messages_free(&import->messages);
        tool_messages_move(&import->messages, &reader->messages);
    }
    return true;
}

static const char *first_complaint(const FileReader *reader)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (reader->parsers[i].report.lines.count)
            return reader->parsers[i].report.lines.items[0];
    const Strings *complaints = &reader->import->tables.report.lines;
    return complaints->count ? complaints->items[0] : NULL;
}

static void note_failed_tables(FileReader *reader, const char *file, Label failure)
{
    strings_add(&reader->import->failed_tables, "%s seems meant to hold forwarding tables, but %s",
                file, failure.text);
}

static ImportResult keep_results(FileReader *reader, const char *file, Error *error)
{
    Import *import = reader->import;
    ParseErrors *tables = &import->tables.report;
    bool taken = tables->recognised;
    for (size_t i = 0; taken && i < tables->lines.count; i++)
        ARRAY_PUSH(import->table_complaints, mem_copy_text(tables->lines.items[i]));
    taken |= reader->has_multicast;
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (!reader->parsers[i].report.recognised)
            continue;
        taken = true;
        if (!keep_topology(reader, i, error))
            return IMPORT_FAILED;
    }
    if (taken && reader->messages.harmless_line)
        strings_add(import->notes,
                    "%s:%u: the tool printed warnings that take nothing from the dump", file,
                    reader->messages.harmless_line);
    if (taken && !tables->recognised && strstr(reader->probe.tool_error, "iberror"))
        note_failed_tables(reader, file,
                           label("it holds an error message: %s", reader->probe.tool_error));
    if (!taken)
        error_set(error, "%s: not a snapshot, nor a dump in a format that fabscan reads%s", file,
                  first_complaint(reader) ? label(" (%s)", first_complaint(reader)).text : "");
    return taken ? IMPORT_TAKEN : IMPORT_UNRELATED;
}

/* A file that no reader took may be a dump that failed, or the standard error of one. */
static void look_at_unrelated(FileReader *reader, const char *file, Error *error)
{
    const Label failure = probe_failure(&reader->probe, file);
    const FailedQuery *first = reader->messages.queries.items;
    if (reader->messages.queries.count && first->attribute &&
        reader->message_lines == reader->probe.lines)
        tool_messages_move(&reader->import->stray_messages, &reader->messages);
    else if (*failure.text)
        note_failed_tables(reader, file, failure);
    if (reader->probe.compression)
        error_set(error, "%s: compressed with %s, which fabscan does not read; unpack it", file,
                  reader->probe.compression);
    else if (*failure.text && !reader->probe.is_binary)
        error_set(error, "%s; %s", error->text, failure.text);
}

static void note_formats(const FileReader *reader)
{
    Import *import = reader->import;
    import->last_had_tables = import->tables.report.recognised || reader->has_multicast;
    import->last_format = 0;
    while (import->last_format < FORMAT_COUNT &&
           !reader->parsers[import->last_format].report.recognised)
        import->last_format++;
}

ImportResult import_file(Import *import, Input *input, Error *error)
{
    const char *file = input_name(input);
    FileReader reader = {.import = import, .probe = probe_begin(input)};
    import->tables.report = (ParseErrors){.file = file};
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        reader.parsers[i] = (DumpParser){
            {.file = file}, .state = mem_zeroed(1, MAX(topology_formats[i]->state_size, 1))};
    const LinesResult read = lines_read(input, handle_line, &reader, error);
    tables_end_file(&import->tables);
    reader.has_multicast = multicast_end_file(&import->multicast);
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        topology_formats[i]->finish(&reader.parsers[i]);

    note_formats(&reader);
    ImportResult result = IMPORT_FAILED;
    if (read == LINES_READ)
        result = keep_results(&reader, file, error);
    else if (read == LINES_NOT_TEXT && !import->last_had_tables &&
             import->last_format == FORMAT_COUNT)
        result = IMPORT_UNRELATED;
    reader.probe.is_binary = read == LINES_NOT_TEXT;
    if (result == IMPORT_UNRELATED)
        look_at_unrelated(&reader, file, error);
    tool_messages_free(&reader.messages);
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        parser_free(&reader.parsers[i]);
    strings_free(&import->tables.report.lines);
    text_free(&reader.interrupted);
    return result;
}

bool import_defer_failure(Import *import, const char *path, bool was_read, const Error *error)
{
    if (was_read && import->last_had_tables)
        return false;
    if (is_named_for_tables(path))
        strings_add(&import->failed_tables, "%s", error->text);
    ARRAY_PUSH(import->failures, (Failure){was_read ? import->last_format : FORMAT_COUNT,
                                           mem_copy_text(error->text)});
    return true;
}

bool import_settle_failures(Import *import, Error *error)
{
    ARRAY_EACH (const Failure, failure, import->failures) {
        if (!import->topology.file || failure->format <= import->topology.format)
            return FAIL(error, "%s", failure->message);
        strings_add(import->notes, "skipped a file that is not needed: %s", failure->message);
    }
    return true;
}

bool import_is_empty(const Import *import)
{
    return !import->topology.file && !import->tables.tables.count &&
           !import->multicast.tables.count;
}

static void add_file_hole(Fabric *fabric, const HoleKind *kind, const char *complaint)
{
    fabric_add_noted_hole(fabric, kind, CAUSE_NOT_IN_FILE, NONE, 0, complaint);
}

static void add_tables(Import *import, Fabric *fabric)
{
    bool lacks_a_table = !import->tables.tables.count;
    NODES_EACH (node, fabric, fabric->switches)
        lacks_a_table |= map_get(&import->tables.tables_by_guid, node->guid) == NONE;
    fabric->parts |= PART_ROUTES;
    ARRAY_EACH (char *const, complaint, import->table_complaints)
        add_file_hole(fabric, &part_routes.hole, *complaint);
    for (size_t i = 0; lacks_a_table && i < import->failed_tables.count; i++)
        add_file_hole(fabric, &part_routes.hole, import->failed_tables.items[i]);
    if (import->tables.tables.count)
        tables_attach(&import->tables, fabric, import->topology.file);
}

/* NULL unless the node exists and has that port. */
static Phy *phy_at(Fabric *fabric, const Node *node, uint8_t number)
{
    if (!node || !number || number > node->port_count)
        return NULL;
    fabric->parts |= PART_PHY;
    return phy_edit(fabric, node_port(fabric, node, number));
}

static void add_phy(const DumpParser *parser, Fabric *fabric)
{
    ARRAY_EACH (const DumpedFec, row, parser->fecs) {
        Phy *phy = phy_at(fabric, fabric_find_node(fabric, row->node_guid), row->port);
        if (phy)
            phy->fec = row->fec;
    }
    ARRAY_EACH (const DumpedModule, row, parser->modules) {
        const Port *port = fabric_find_port(fabric, row->port_guid);
        Phy *phy = phy_at(fabric, port ? port_node(fabric, port) : NULL, row->port);
        if (phy)
            phy->module = row->module;
    }
}

const Fabric *import_finish(Import *import, const NameMap *names, Error *error)
{
    DumpParser *parser = &import->topology.parser;
    if (!import->topology.file)
        ARRAY_EACH (const DumpedTable, table, import->tables.tables)
            parser_mention(parser, &table->owner, 0);
    if (!import->topology.file)
        ARRAY_EACH (const MulticastTable, table, import->multicast.tables)
            parser_mention(parser, &table->owner, 0);
    best_topology_finish(&import->topology);
    if (import->topology.file && import->tables.tables.count)
        tables_lend_lmc(&import->tables, parser);
    Fabric *fabric = builder_finish(&parser->builder, NULL);
    if (names && names->names.count)
        fabric_apply_names(fabric, names);
    fabric->scan = import->scan;
    fabric->parts = import->topology.file ? PART_TOPOLOGY : 0;
    ARRAY_EACH (char *const, complaint, parser->report.lines)
        add_file_hole(fabric, &hole_file, *complaint);
    add_phy(parser, fabric);
    tool_messages_move(&import->messages, &import->stray_messages);
    if (import->topology.file)
        tool_messages_apply(&import->messages, fabric);
    if (import->tables.tables.count || import->failed_tables.count)
        add_tables(import, fabric);
    multicast_attach(&import->multicast, fabric);
    import_abandon(import);
    return fabric_seal(fabric, error);
}

void import_abandon(Import *import)
{
    best_topology_free(&import->topology);
    tables_free(&import->tables);
    multicast_free(&import->multicast);
    strings_free(&import->table_complaints);
    strings_free(&import->failed_tables);
    tool_messages_free(&import->messages);
    tool_messages_free(&import->stray_messages);
    ARRAY_EACH (Failure, failure, import->failures)
        free(failure->message);
    ARRAY_FREE(import->failures);
    free(import);
}
