#include "report/changes.h"

#include "analysis/compare/diff.h"
#include "analysis/table/columns.h"

#include <string.h>

#define SHOWN_PER_KIND 20

static bool open_change(Row *row)
{
    const Comparison *comparison = row->table->data;
    row->port = change_port(comparison->before, comparison->after, row->item, &row->fabric);
    return true;
}

static const Cause *cause_in(const Row *row)
{
    return change_cause(&((const Comparison *)row->table->data)->causes, row->index);
}

/* To scripts a swap stays two cables removed and two added. */
static GETTER(get_kind)
{
    Cell cell = cell_text(change_kind_name(((const Change *)row->item)->kind));
    cell.shown = cause_in(row) ? cause_in(row)->kind : NULL;
    return cell;
}

static GETTER(get_subject)
{
    const Change *change = row->item;
    return (Cell){CELL_TEXT, .text = change->name, .node = change->node,
                  .shown = change->node ? change->node->label : NULL};
}

static GETTER(get_cause)
{
    return cell_text(cause_in(row) ? cause_in(row)->text : NULL);
}

static GETTER(get_value)
{
    const Value *value = (const Value *)((const char *)row->item + argument);
    return value->is_number ? cell_number(value->number) : cell_text(value->text);
}

static const Column columns[] = {
    {"kind", "KIND", .get = get_kind},
    {"guid", NULL, GUID_FIELD(Change, guid)},
    {"port", NULL, FIELD(Change, port)},
    {"name", NULL, .get = get_subject},
    {"old", NULL, get_value, offsetof(Change, before)},
    {"new", NULL, get_value, offsetof(Change, after)},
    {"detail", "DETAIL", FIELD(Change, detail)},
    {"cause", NULL, .get = get_cause},
};

Table changes_table(const Comparison *comparison)
{
    return (Table){
        "changes",          TABLE_COLUMNS(columns),  TABLE_ITEMS(comparison->changes.items),
        .data = comparison, .open_row = open_change, .rows_are_cables = true};
}

static void write_heading(Output *output, const Changes *changes, size_t count)
{
    const size_t all = changes->items.count;
    const Label amount =
        count < all ? label("%s of %s", grouped_digits(count).text, counted(all, "change").text)
        : all       ? counted(all, "change")
                    : label(changes->compared ? "No changes" : "The two hold nothing in common");
    output_section(output);
    output_print(output, "%s%s (compared %s)\n", amount.text,
                 changes->complete || !changes->compared ? "" : " in what both sides could read",
                 compared_label(changes->compared).text);
}

/* All lines of a kind come together, where its first is. */
static void write_lines(Output *output, const ChangeLines *lines, size_t most)
{
    Map written = {0};
    ARRAY_EACH (const ChangeLine, first, *lines) {
        size_t count = 0;
        if (map_tally(&written, hash_text(first->kind)) > 1)
            continue;
        for (const ChangeLine *line = first; line < lines->items + lines->count; line++)
            if (!strcmp(line->kind, first->kind) && count++ < most)
                output_print(output, "%-15s %s\n", line->kind, line->text);
        if (count > most)
            output_print(output, "%-15s and %s more; --verbose lists them\n", first->kind,
                         grouped_digits(count - most).text);
    }
    map_free(&written);
}

void report_comparison(Output *output, const Comparison *comparison, const TableQuery *query,
                       const Selection *selection)
{
    const Table *table = &selection->table;
    if (output_form(output) != FORM_PROSE) {
        output_table(output, table);
        return;
    }
    write_heading(output, &comparison->changes, table->row_count);
    if (query->sort.count || query->columns.count) {
        output_inset_table(output, table, "");
        return;
    }
    ChangeLines lines =
        comparison_lines(comparison, query_is_empty(query) ? NULL : &table->ids, output->verbose);
    write_lines(output, &lines, output->verbose || query->has_limit ? SIZE_MAX : SHOWN_PER_KIND);
    ARRAY_FREE(lines);
}
