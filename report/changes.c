#include "report/changes.h"

#include "analysis/compare/comparison.h"
#include "analysis/table/columns.h"
#include "base/ranking.h"

#define SHOWN_PER_KIND 20

static const FabricDiff *result_of(const Row *row)
{
    return &((const DiffReport *)row->table->data)->result;
}

static bool open_change(Row *row)
{
    const Change *change = row->item;
    row->fabric = change->subject.fabric;
    row->port = change->is_of_node ? change->subject.port - change->subject.port->number
                                   : change->subject.port;
    return true;
}

static GETTER(get_kind)
{
    return (Cell){CELL_TEXT, .text = event_kind_name(((const Change *)row->item)->kind),
                  .shown = event_kind_name(change_cause_kind(result_of(row), row->item))};
}

static GETTER(get_subject_guid)
{
    return cell_guid(change_guid(row->item));
}

static GETTER(get_subject_port)
{
    return cell_number_if(change_port(row->item) >= 0, (uint64_t)change_port(row->item));
}

static GETTER(get_subject)
{
    const Node *node = row->port ? port_node(row->fabric, row->port) : NULL;
    return (Cell){CELL_TEXT, .text = change_name(row->item), .node = node,
                  .shown = node ? node->label : NULL};
}

static GETTER(get_value)
{
    const Value *value = (const Value *)((const char *)row->item + argument);
    return value->is_number ? cell_number(value->number) : cell_text(value->text);
}

static GETTER(get_detail)
{
    return cell_label(row, change_label(&result_of(row)->diff, row->item));
}

/* A single cable or host that came or went needs no explanation. */
static GETTER(get_cause)
{
    const Comparison *comparison = &result_of(row)->comparison;
    const Difference *cause = change_cause(result_of(row), row->item);
    const bool is_switch = cause && cause->absence &&
                           (cause->expected ? port_on_switch(comparison->expected, cause->expected)
                                            : port_on_switch(comparison->actual, cause->actual));
    return is_switch || change_cause_kind(result_of(row), row->item) > CHANGE_LOCAL
               ? cell_label(row, difference_label(comparison, cause))
               : cell_text(NULL);
}

static GETTER(get_hosts)
{
    DiffReport *report = (DiffReport *)row->table->data;
    ARRAY_FREE(report->hosts);
    report->hosts = change_hosts(&report->result, row->item);
    return cell_hosts(&report->hosts);
}

/* The cause's place among all changes, whichever rows are chosen. */
static GETTER(get_caused_by)
{
    const uint32_t index = change_caused_by(result_of(row), row->item);
    return cell_number_if(index != NONE, index);
}

static const Column columns[] = {
    {"kind", "KIND", .get = get_kind},
    {"guid", NULL, .get = get_subject_guid},
    {"port", NULL, .get = get_subject_port},
    {"name", NULL, .get = get_subject},
    {"old", NULL, get_value, .argument = offsetof(Change, before)},
    {"new", NULL, get_value, .argument = offsetof(Change, after)},
    {"detail", "DETAIL", .get = get_detail},
    {"cause", NULL, .get = get_cause},
    {"hosts", NULL, .get = get_hosts},
    {"caused_by", NULL, .get = get_caused_by},
};

Table changes_table(DiffReport *report)
{
    return (Table){
        "changes",      TABLE_COLUMNS(columns),  TABLE_ITEMS(report->result.diff.changes),
        .data = report, .open_row = open_change, .rows_are_cables = true};
}

static void write_heading(Output *output, const Diff *diff, size_t count)
{
    const size_t all = diff->changes.count;
    const Label amount =
        count < all ? label("%s of %s", grouped_digits(count).text, counted(all, "change").text)
        : all       ? counted(all, "change")
                    : label(diff->compared ? "No changes" : "The two hold nothing in common");
    output_section(output);
    output_print(output, "%s%s (compared %s)\n", amount.text,
                 diff->complete || !diff->compared ? "" : " in what both sides could read",
                 compared_label(diff->compared).text);
}

typedef ARRAY(const Change *) ChangeLines;

/* A line for each cause among the rows. With --verbose, what came or went with it has one too. */
static ChangeLines choose_lines(const FabricDiff *result, const Table *table, bool verbose)
{
    const Change *changes = result->diff.changes.items;
    AUTO_FREE bool *is_listed = NEW(bool, result->diff.changes.count);
    ChangeLines lines = {0};
    Row row;
    for (size_t index = 0; index < table->row_count && table_row(table, index, &row); index++) {
        const Change *change = row.item;
        const uint32_t first = change_caused_by(result, change);
        if (first != NONE &&
            (change_cause_kind(result, change) != change->kind || (is_listed[first] && !verbose)))
            change = &changes[first];
        if (!is_listed[change - changes])
            ARRAY_PUSH(lines, change);
        is_listed[change - changes] = true;
    }
    return lines;
}

static void write_kind(Output *output, const FabricDiff *result, const ChangeLines *lines,
                       EventKind kind, size_t most)
{
    const Label margin = label("%-15s ", event_kind_name(kind));
    AUTO_FREE ChangeLines own = {0};
    AUTO_FREE uint64_t *weights = NEW(uint64_t, lines->count);
    ARRAY_EACH (const Change *const, line, *lines) {
        if (change_cause_kind(result, *line) != kind)
            continue;
        weights[own.count] = change_weight(result, *line);
        ARRAY_PUSH(own, *line);
    }
    AUTO_FREE bool *is_shown = heaviest_of(weights, own.count, most);
    for (size_t i = 0; i < own.count; i++)
        if (is_shown[i])
            output_print(output, "%s%s\n", margin.text, change_summary(result, own.items[i]).text);
    output_omitted(output, margin.text, own.count - MIN(own.count, most));
}

/* All lines of a kind come together, where its first is. */
static void write_lines(Output *output, const FabricDiff *result, const ChangeLines *lines,
                        size_t most)
{
    AUTO(map_free) Map written = {0};
    ARRAY_EACH (const Change *const, line, *lines)
        if (map_tally(&written, change_cause_kind(result, *line)) == 1)
            write_kind(output, result, lines, change_cause_kind(result, *line), most);
}

void report_diff(Output *output, const FabricDiff *result, const TableQuery *query,
                 const Selection *selection)
{
    const Table *table = &selection->table;
    if (output_form(output) != FORM_PROSE) {
        output_table(output, table);
        return;
    }
    write_heading(output, &result->diff, table->row_count);
    if (query->sort.count || query->columns.count) {
        output_inset_table(output, table, "");
        return;
    }
    AUTO_FREE ChangeLines lines = choose_lines(result, table, output->verbose);
    write_lines(output, result, &lines,
                output->verbose || query->has_limit ? SIZE_MAX : SHOWN_PER_KIND);
}
