#include "io/dump/best_topology.h"

const TopologyFormat *const topology_formats[FORMAT_COUNT] = {
    &format_db_csv, &format_ibnetdiscover, &format_subnet_list, &format_iblinkinfo,
    &format_port_list};

/* A label belongs to the hardware, so it holds whatever day its file is from. */
static void keep_labels(BestTopology *best, const DumpParser *parser, size_t format)
{
    /* iblinkinfo gives a label or a number, never both. */
    if (topology_formats[format] != &format_ibnetdiscover)
        return;
    ARRAY_EACH (const Draft, draft, parser->builder.drafts) {
        for (const Port *port = draft->ports; port <= draft->ports + draft->node.port_count;
             port++) {
            if (!*port->panel_label)
                continue;
            ARRAY_PUSH(best->labels, (DumpedLabel){draft->node.guid, .port = port->number});
            TEXT_COPY(ARRAY_LAST(best->labels).text, port->panel_label);
        }
    }
}

static bool check_offer(const BestTopology *best, const DumpParser *parser, size_t format,
                        Error *error)
{
    const char *file = parser->report.file, *name = topology_formats[format]->name;
    const uint32_t second = parser_second_dump(parser, topology_formats[format]);
    if (second)
        return FAIL(error,
                    "%s:%u: a second %s dump has begun here, and differs from the first; split the "
                    "file and load one part, or compare them with --diff",
                    file, second, name);
    if (!check_dump_limits(&parser->report, parser->at_limit, error))
        return FAIL(error, "%s: %s", file, error->text);
    return !best->file || format != best->format ||
           FAIL(error,
                "%s and %s are both %s topologies; load one of them, or compare them with --diff",
                best->file, file, name);
}

bool best_topology_offer(BestTopology *best, DumpParser *parser, size_t format, Strings *notes,
                         Error *error)
{
    if (!check_offer(best, parser, format, error))
        return false;
    const bool is_better = !best->file || format < best->format;
    if (best->file)
        strings_add(notes, "skipped the %s topology in %s: the %s one holds more",
                    topology_formats[MAX(format, best->format)]->name,
                    is_better ? best->file : parser->report.file,
                    topology_formats[MIN(format, best->format)]->name);
    keep_labels(best, parser, format);
    if (!is_better)
        return true;
    parser_free(&best->parser);
    free(best->file);
    best->parser = *parser;
    best->format = format;
    best->file = mem_copy_text(parser->report.file);
    *parser = (DumpParser){0};
    return true;
}

void best_topology_finish(BestTopology *best)
{
    const Builder *builder = &best->parser.builder;
    parser_drop_doubted_lids(&best->parser);
    ARRAY_EACH (const DumpedLabel, each, best->labels) {
        const NodeId id = map_get(&best->parser.nodes_by_key, each->guid);
        if (id != NONE && each->port <= builder_node(builder, id)->port_count)
            TEXT_COPY(builder_port(builder, id, each->port)->panel_label, each->text);
    }
}

void best_topology_free(BestTopology *best)
{
    parser_free(&best->parser);
    ARRAY_FREE(best->labels);
    free(best->file);
}
