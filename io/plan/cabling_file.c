#include "io/plan/plan_files.h"

#include "base/files.h"
#include "io/load/load.h"
#include "io/plan/cabling_graph.h"
#include "io/plan/cabling_ibdm.h"
#include "io/plan/cabling_sheet.h"
#include "io/snapshot/snapshot.h"
#include "topo/model/chassis.h"

#include <string.h>

#define TITLE_LINES_MAX 200 /* a file with no heading by then is a dump, or nothing */

typedef enum { PLAN_READ, PLAN_FAILED, PLAN_OTHER } PlanResult;

typedef struct {
    Sheet sheet;
    Graph graph;
    IbdmFile ibdm;
    bool is_other;
} Reader;

static bool read_line(void *context, const Line *line, Error *error)
{
    Reader *reader = context;
    if (!reader->graph.is_open && !reader->sheet.delimiter &&
        !ibdm_read_line(&reader->ibdm, line, error))
        return false;
    if (reader->ibdm.is_recognised)
        return true;
    if (!reader->graph.is_open && !sheet_read_line(&reader->sheet, line, error))
        return false;
    if (reader->sheet.delimiter)
        return true;
    reader->is_other = !reader->graph.is_open && line->number > TITLE_LINES_MAX;
    return reader->is_other ? FAIL(error, "no heading")
                            : graph_read_line(&reader->graph, line, error);
}

/* Workbooks are zip archives, or in the old Office container. */
static bool is_workbook(Input *input)
{
    const uint8_t *bytes;
    return input_peek(input, &bytes) >= 4 &&
           (!memcmp(bytes, "PK\3\4", 4) || !memcmp(bytes, "\xD0\xCF\x11\xE0", 4));
}

static PlanResult read_text(Input *input, Reader *reader, Error *error)
{
    const char *file = ARRAY_LAST(reader->sheet.plan->files);
    Error unfinished;
    const LinesResult result = lines_read(input, read_line, reader, error);
    const bool is_finished = sheet_finish(&reader->sheet, &unfinished);
    if (!reader->sheet.delimiter && !reader->graph.is_open && !reader->ibdm.is_recognised &&
        (result != LINES_FAILED || reader->is_other))
        return PLAN_OTHER;
    if (result != LINES_READ)
        return PLAN_FAILED;
    if (!is_finished)
        *error = unfinished;
    else if (reader->graph.is_open && !reader->graph.is_closed)
        error_set(error, "%s: the graph does not end with }; the file may be cut off", file);
    else
        return PLAN_READ;
    return PLAN_FAILED;
}

static PlannedEnd end_of(const Fabric *fabric, const Port *port)
{
    const Node *node = port_node(fabric, port);
    return (PlannedEnd){mem_copy_text(node->name), node_any_guid(fabric, node),
                        .port = port->number};
}

static bool add_fabric(const Fabric *fabric, CablingPlan *plan, Error *error)
{
    const char *file = ARRAY_LAST(plan->files);
    if (fabric_may_hide_nodes(fabric))
        plan->is_partial = true;
    PORTS_EACH (port, fabric, fabric->links)
        if (port_has_cable(fabric, port) &&
            !cabling_plan_add(
                plan,
                (PlannedCable){{end_of(fabric, port), end_of(fabric, port_peer(fabric, port))},
                               {.rate = link_rate(fabric, port)},
                               .file = (uint32_t)plan->files.count - 1},
                error))
            return FAIL(error, "%s: %s", file, error->text);
    return true;
}

static bool read_dump(const char *path, const NameMap *names, const Reader *reader, Error *error)
{
    CablingPlan *plan = reader->sheet.plan;
    const char *file = ARRAY_LAST(plan->files);
    if (is_stream(path))
        return FAIL(
            error,
            "%s: no heading with a_name, a_port, b_name and b_port; a dump must come from a file",
            file);
    AUTO_FABRIC const Fabric *fabric = load_paths(&path, 1, names, reader->sheet.notes, error);
    if (!fabric && *reader->sheet.near_miss.text)
        return FAIL(error, "%s:%s", file, reader->sheet.near_miss.text);
    if (!fabric)
        return FAIL(
            error,
            "%s\nNor is it a plan, which has a heading with a_name, a_port, b_name and b_port.",
            error->text);
    return add_fabric(fabric, plan, error);
}

static PlanResult read_file(const char *path, Reader *reader, Error *error)
{
    AUTO_INPUT Input *input = input_open(path, LIMIT_PLAN_BYTES, error);
    if (!input)
        return PLAN_FAILED;
    if (is_workbook(input))
        return FAIL_WITH(
            PLAN_FAILED, error,
            "%s is a spreadsheet's own file. Open it, choose File > Save As > CSV for the "
            "sheet with the cables, and give fabscan that file.",
            path);
    return snapshot_recognise(input) ? PLAN_OTHER : read_text(input, reader, error);
}

bool cabling_plan_read(const char *path, const NameMap *names, CablingPlan *plan, Strings *notes,
                       Error *error)
{
    Reader reader = {
        {.plan = plan, .notes = notes}, .graph = {.plan = plan}, .ibdm = {.plan = plan}};
    const size_t rated_before = plan->rated_rows;
    ARRAY_PUSH(plan->files, text_printable(path));
    const PlanResult result = is_directory(path) ? PLAN_OTHER : read_file(path, &reader, error);
    if (result == PLAN_FAILED || (result == PLAN_OTHER && !read_dump(path, names, &reader, error)))
        return false;
    if (!plan->cables.count)
        return FAIL(error, "%s: the plan has no cables", path);
    if (plan->rated_rows == rated_before)
        strings_add(notes, "%s gives no rates, so those of its cables are not checked",
                    ARRAY_LAST(plan->files));
    return true;
}
