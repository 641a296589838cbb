#include "analysis/table/query.h"

#include "analysis/table/filter.h"
#include "base/parse.h"

#include <ctype.h>
#include <string.h>

/* The shell has taken the quotes that a selector wants round a name with spaces. */
bool query_add_match(TableQuery *query, const char *text, Error *error)
{
    const bool is_spaced_name =
        strchr(text, ' ') && !strpbrk(text, "\",") && !starts_with(text, "re:");
    AUTO(text_free) Text selector = {0};
    text_add(&selector, is_spaced_name ? "\"%s\"" : "%s", text);
    return selectors_parse(&query->match, text_of(&selector), error);
}

bool query_add_condition(TableQuery *query, const char *text, Error *error)
{
    Condition condition;
    if (!condition_parse(text, &condition, error))
        return false;
    ARRAY_PUSH(query->where, condition);
    return true;
}

static bool add_names(Strings *names, const char *list, Error *error)
{
    for (const char *at = list;; at++) {
        const size_t length = strcspn(at, ",");
        Label name = label("%.*s", (int)length, at);
        if (!*trim(name.text))
            return FAIL(error, "'%.80s' has an empty name of a column", list);
        ARRAY_PUSH(*names, mem_copy_text(trim(name.text)));
        if (!*(at += length))
            return true;
    }
}

bool query_add_sort(TableQuery *query, const char *text, Error *error)
{
    AUTO(strings_free) Strings names = {0};
    const bool parsed = add_names(&names, text, error);
    ARRAY_EACH (char *const, name, names)
        ARRAY_PUSH(query->sort, (Ordering){mem_copy_text(*name + (**name == '-' || **name == '+')),
                                           **name == '-'});
    return parsed;
}

bool query_add_columns(TableQuery *query, const char *text, Error *error)
{
    return add_names(&query->columns, text, error);
}

void query_add_typed(TableQuery *query, const char *text)
{
    AUTO(text_free) Text sought = {0};
    Error unused;
    for (size_t length; *(text = skip_blanks(text)); text += length) {
        length = strcspn(text, " ");
        const Label word = label("%.*s", (int)length, text);
        /* A condition that is still being typed hides nothing. */
        if (strpbrk(word.text, "=<>~")) {
            query_add_condition(query, word.text, &unused);
        } else {
            text_separate(&sought, " ");
            text_add(&sought, "%s", word.text);
        }
    }
    free(query->search);
    query->search = sought.length ? text_release(&sought) : NULL;
}

void query_free(TableQuery *query)
{
    selectors_free(&query->match);
    ARRAY_EACH (Condition, condition, query->where)
        condition_free(condition);
    ARRAY_FREE(query->where);
    free(query->search);
    ARRAY_EACH (const Ordering, ordering, query->sort)
        free(ordering->column);
    ARRAY_FREE(query->sort);
    strings_free(&query->columns);
}

static bool query_filters(const TableQuery *query)
{
    return query->match.count || query->where.count || query->search;
}

bool query_is_empty(const TableQuery *query)
{
    return !query_filters(query) && !query->sort.count && !query->columns.count &&
           !query->has_limit;
}

bool query_fits(const TableQuery *query, const Table *table, Error *error)
{
    bool fits = true;
    ARRAY_EACH (const Condition, condition, query->where)
        fits = fits && table_column(table, condition->column, error);
    ARRAY_EACH (const Ordering, ordering, query->sort)
        fits = fits && table_column(table, ordering->column, error);
    ARRAY_EACH (char *const, name, query->columns)
        fits = fits && table_column(table, *name, error);
    return fits;
}

/* A column that was asked for by name goes to programs and to people alike. */
static Column named_column(const Column *column, Strings *names)
{
    Label name = column_name(column);
    Column named = *column;
    ARRAY_PUSH(*names, mem_copy_text(name.text));
    named.key = ARRAY_LAST(*names);
    for (char *at = name.text; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    ARRAY_PUSH(*names, mem_copy_text(name.text));
    named.title = ARRAY_LAST(*names);
    return named;
}

static bool is_tested_or_sorted(const TableQuery *query, const Column *column)
{
    bool is_used = false;
    ARRAY_EACH (const Condition, condition, query->where)
        is_used |= !strcasecmp(condition->column, column->key);
    ARRAY_EACH (const Ordering, ordering, query->sort)
        is_used |= !strcasecmp(ordering->column, column->key);
    return is_used;
}

static void choose_columns(const TableQuery *query, Table *table)
{
    const Table *whole = table->whole;
    ARRAY(Column) columns = {0};
    Error unused;
    ARRAY_EACH (char *const, name, query->columns) {
        const Column *column = table_column(whole, *name, &unused);
        bool is_new = true;
        ARRAY_EACH (const Column, earlier, columns)
            is_new &= strcmp(earlier->key, column_name(column).text) != 0;
        if (is_new)
            ARRAY_PUSH(columns, named_column(column, &table->names));
    }
    /* People see what the rows were chosen by, even if it is usually for programs only. */
    for (size_t index = 0; !query->columns.count && index < whole->column_count; index++) {
        const Column *column = &whole->columns[index];
        const bool is_revealed =
            !column->title && column->key && is_tested_or_sorted(query, column);
        ARRAY_PUSH(columns, is_revealed ? named_column(column, &table->names) : *column);
    }
    table->columns = columns.items;
    table->column_count = columns.count;
}

static bool choose_rows(const TableQuery *query, Selection *selection, Error *error)
{
    const Table *whole = selection->table.whole;
    Indices *rows = &selection->table.ids, clutter = {0};
    Filter *filter =
        filter_make(whole, &query->match, query->where.items, query->where.count, query->search);
    Row row;
    for (uint32_t index = 0; index < whole->row_count; index++) {
        if (!table_row(whole, index, &row) || !filter_passes(filter, &row))
            continue;
        Indices *list = query->is_clutter && query->is_clutter(&row) ? &clutter : rows;
        ARRAY_PUSH(*list, index);
    }
    if (rows->count) {
        selection->clutter = clutter.count;
        ARRAY_FREE(clutter);
    } else {
        *rows = clutter;
    }
    for (size_t i = query->sort.count; i--;)
        rows_sort(rows, whole, table_column(whole, query->sort.items[i].column, error),
                  query->sort.items[i].descending, query->names);
    selection->over_limit = query->has_limit ? rows->count - MIN(rows->count, query->limit) : 0;
    selection->table.row_count = rows->count -= selection->over_limit;
    return filter_finish(filter, &selection->unknown_column, error);
}

bool table_select(const Table *table, const TableQuery *query, Selection *selection, Error *error)
{
    *selection =
        (Selection){.table = {table->key, .row_count = table->row_count, .fabric = table->fabric}};
    if (!query_fits(query, table, error))
        return false;
    selection->table.whole = table;
    choose_columns(query, &selection->table);
    const bool keeps_rows =
        !query_filters(query) && !query->sort.count && !query->has_limit && !query->is_clutter;
    return keeps_rows || choose_rows(query, selection, error);
}
