#include "analysis/table/condition.h"

#include "base/parse.h"
#include "topo/select/pattern.h"

#include <math.h>
#include <string.h>

#define OPERATOR_SIGNS "=!<>~"

typedef struct {
    const char *sign;
    Relation relation;
    bool is_negated;
} Operator;

/* Each comes before any that it starts with. */
static const Operator operators[] = {
    {"==", IS_EQUAL, false},   {"=~", IS_LIKE, false}, {"=", IS_EQUAL, false},
    {"!=", IS_EQUAL, true},    {"!~", IS_LIKE, true},  {"~", IS_LIKE, false},
    {"<=", IS_AT_MOST, false}, {"<", IS_LESS, false},  {">=", IS_AT_LEAST, false},
    {">", IS_GREATER, false},
};

static char *copy_unquoted(const char *text, size_t length)
{
    Label copy = label("%.*s", (int)length, text);
    char *start = trim(copy.text);
    const size_t kept = strlen(start);
    if (kept >= 2 && strchr("\"'", *start) && start[kept - 1] == *start) {
        start[kept - 1] = '\0';
        start++;
    }
    return mem_copy_text(start);
}

/* "21", "0x15", "1e9", "50%". */
static void read_number(Condition *condition)
{
    const char *value = condition->value;
    char *end;
    condition->is_whole = parse_number(value, UINT64_MAX, &condition->whole);
    condition->real = strtod(value, &end);
    if (end != value && !strcmp(end, "%")) {
        condition->real /= 100;
        end++;
    }
    condition->is_number = end != value && !*end && isfinite(condition->real);
}

bool condition_parse(const char *text, Condition *condition, Error *error)
{
    const char *sign = text + strcspn(text, OPERATOR_SIGNS);
    const Operator *found = operators;
    while (found < operators + COUNT_OF(operators) && !starts_with(sign, found->sign))
        found++;
    const char *value =
        found < operators + COUNT_OF(operators) ? skip_blanks(sign + strlen(found->sign)) : "";
    if (!*value || strchr(OPERATOR_SIGNS, *value) || skip_blanks(text) == sign)
        return FAIL(error,
                    "'%.80s' is not COLUMN OP VALUE, with one of = != < <= > >= ~ !~ "
                    "(in a shell, put it in quotes)",
                    text);
    if (strlen(text) >= sizeof(Label))
        return FAIL(error, "a condition is longer than the limit of %zu bytes", sizeof(Label) - 1);
    *condition =
        (Condition){copy_unquoted(text, (size_t)(sign - text)), copy_unquoted(value, strlen(value)),
                    found->relation, .is_negated = found->is_negated};
    read_number(condition);
    if (found->relation != IS_LIKE || pattern_check(condition->value, error))
        return true;
    condition_free(condition);
    return false;
}

void condition_free(Condition *condition)
{
    free(condition->column);
    free(condition->value);
}

static bool asks_for_null(const Condition *condition)
{
    return condition->relation == IS_EQUAL && !strcasecmp(condition->value, "null");
}

/* 1, 0, or -1 for any other word. */
static int truth_of(const char *word)
{
    static const char *const words[] = {"false", "true", "no", "yes", "0", "1"};
    for (size_t index = 0; index < COUNT_OF(words); index++)
        if (!strcasecmp(word, words[index]))
            return (int)(index % 2);
    return -1;
}

bool condition_fits(const Condition *condition, const Cell *cell, Error *error)
{
    const char *value = condition->value, *wanted = NULL;
    uint64_t guid;
    if (condition->relation == IS_LIKE || asks_for_null(condition))
        return true;
    switch (cell->kind) {
    case CELL_NULL:
    case CELL_SERIES:
    case CELL_HOSTS: break;
    case CELL_TEXT:
        if (cell->scale && condition->relation != IS_EQUAL && !cell->scale(value))
            return FAIL(error, "'%.80s' has no place among the values of '%s', such as %s", value,
                        condition->column, cell->text);
        break;
    case CELL_NUMBER:
    case CELL_REAL:
    case CELL_LID: wanted = condition->is_number ? NULL : "a number"; break;
    case CELL_BOOL: wanted = truth_of(value) >= 0 ? NULL : "true or false"; break;
    case CELL_GUID: wanted = parse_guid(value, &guid) ? NULL : "a GUID"; break;
    }
    return !wanted || FAIL(error, "column '%s' holds %s, and '%.80s' is not", condition->column,
                           wanted, value);
}

static bool text_is(const Condition *condition, const char *text)
{
    return text && (condition->relation == IS_LIKE ? pattern_matches(condition->value, text)
                                                   : !strcasecmp(text, condition->value));
}

/* By its value, by what people see of it, or by any name of the node that it names. */
static bool reads_as(const Condition *condition, const Cell *cell)
{
    const Cell bare = {cell->kind, .number = cell->number, .real = cell->real, .text = cell->text,
                       .hosts = cell->hosts};
    const Node *node = cell->node;
    Label buffer;
    for (size_t i = 0; cell->kind == CELL_HOSTS && i < cell->hosts->count; i++)
        if (text_is(condition, cell->hosts->items[i]->name))
            return true;
    for (size_t i = 0; node && i < node->name_count; i++)
        if ((node->names[i].forms &
             (NameForms)(NAME_SHORT | NAME_RAW | (node_is_host(node) ? NAME_FIRST_WORD : 0))) &&
            text_is(condition, node->names[i].text))
            return true;
    return (cell->kind != CELL_NULL && text_is(condition, cell_shown(&bare, &buffer))) ||
           ((cell->shown || cell->show) && text_is(condition, cell_shown(cell, &buffer)));
}

/* False if the two cannot be compared. */
static bool compare(const Condition *condition, const Cell *cell, int *order)
{
    uint64_t guid;
    switch (cell->kind) {
    case CELL_NULL:
    case CELL_SERIES:
    case CELL_HOSTS: return false;
    case CELL_TEXT:
        *order = cell->scale ? ORDER(cell->scale(cell->text), cell->scale(condition->value))
                             : text_natural_order(cell->node ? cell->node->short_name : cell->text,
                                                  condition->value);
        return !cell->scale || cell->scale(cell->text);
    case CELL_NUMBER:
    case CELL_LID:
        *order = condition->is_whole ? ORDER(cell->number, condition->whole)
                                     : ORDER((double)cell->number, condition->real);
        return condition->is_number;
    case CELL_REAL:
        /* As near as the reports print it. */
        *order = fabs(cell->real - condition->real) <= fabs(cell->real) * 1e-9
                     ? 0
                     : ORDER(cell->real, condition->real);
        return condition->is_number;
    case CELL_BOOL: *order = (int)cell->number - truth_of(condition->value); return true;
    case CELL_GUID:
        if (!parse_guid(condition->value, &guid))
            return false;
        *order = ORDER(cell->number, guid);
        return true;
    }
    return false;
}

static bool relation_holds(const Condition *condition, const Cell *cell)
{
    const bool is_word =
        cell->kind == CELL_TEXT || cell->kind == CELL_NULL || cell->kind == CELL_HOSTS;
    int order;
    if (asks_for_null(condition))
        return cell->kind == CELL_NULL;
    switch (condition->relation) {
    case IS_LIKE: return reads_as(condition, cell);
    case IS_EQUAL:
        return is_word ? reads_as(condition, cell) : compare(condition, cell, &order) && !order;
    case IS_LESS: return compare(condition, cell, &order) && order < 0;
    case IS_AT_MOST: return compare(condition, cell, &order) && order <= 0;
    case IS_GREATER: return compare(condition, cell, &order) && order > 0;
    case IS_AT_LEAST: return compare(condition, cell, &order) && order >= 0;
    }
    return false;
}

bool condition_holds(const Condition *condition, const Cell *cell)
{
    return relation_holds(condition, cell) != condition->is_negated;
}
