#include "analysis/cabling/work_list.h"

#include "analysis/table/columns.h"

#include <ctype.h>
#include <string.h>

/* A swap concerns two cables, each with its own label. */
static GETTER(get_note)
{
    const Job *job = row->item;
    const char *first = job->planned[0] ? planned_note(job->planned[0], argument) : NULL,
               *second = job->planned[1] ? planned_note(job->planned[1], argument) : NULL;
    if (first && second && strcmp(first, second) != 0)
        return cell_label(row, label("%s / %s", first, second));
    return cell_text(first ? first : second);
}

static const Column own_columns[] = {
    {"action", NULL, FIELD(Job, action)},
    {"name", NULL, FIELD(Job, at.name)},
    {"port", NULL, FIELD(Job, at.port), .zero_is_unknown = true},
    {"to_name", NULL, FIELD(Job, to.name)},
    {"to_port", NULL, FIELD(Job, to.port), .zero_is_unknown = true},
    {"detail", "TO DO", FIELD(Job, text)},
};

static bool is_taken(const WorkList *work, const char *key)
{
    ARRAY_EACH (const Column, column, work->columns)
        if (!strcmp(column->key, key))
            return true;
    return false;
}

/* Keys are written as they are, so they keep to letters, digits and underscores. */
static char *key_for(const WorkList *work, const char *heading)
{
    Label key = label("%s", heading);
    for (char *at = key.text; *at; at++)
        *at =
            isalnum((unsigned char)*at) && !(*at & 0x80) ? (char)tolower((unsigned char)*at) : '_';
    while (is_taken(work, key.text))
        key = label("plan_%s", key.text);
    return mem_copy_text(key.text);
}

static bool has_notes(const Table *table, size_t column)
{
    Row row;
    for (size_t index = 0; index < table->row_count; index++)
        if (table_row(table, index, &row) && get_note(&row, column).kind != CELL_NULL)
            return true;
    return false;
}

WorkList work_list_make(const Cabling *cabling, const bool *is_waived)
{
    const Jobs jobs = jobs_make(cabling, is_waived);
    WorkList work = {{"work", TABLE_ITEMS(jobs)}, .jobs = jobs};
    for (size_t i = 0; i < COUNT_OF(own_columns); i++)
        ARRAY_PUSH(work.columns, own_columns[i]);
    for (size_t note = 0; note < cabling->plan->columns.count; note++) {
        const char *heading = cabling->plan->columns.items[note];
        ARRAY_PUSH(work.keys, key_for(&work, heading));
        ARRAY_PUSH(work.columns,
                   (Column){ARRAY_LAST(work.keys), has_notes(&work.table, note) ? heading : NULL,
                            get_note, .argument = note});
    }
    work.table.columns = work.columns.items;
    work.table.column_count = work.columns.count;
    return work;
}

void work_list_free(WorkList *work)
{
    table_free(&work->table);
    jobs_free(&work->jobs);
    ARRAY_FREE(work->columns);
    strings_free(&work->keys);
}
