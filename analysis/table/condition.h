/* A test of one column: "port>16", "speed != HDR", "name~leaf*". */
#pragma once

#include "analysis/table/table.h"

typedef enum { IS_EQUAL, IS_LESS, IS_AT_MOST, IS_GREATER, IS_AT_LEAST, IS_LIKE } Relation;

typedef struct {
    char *column, *value;
    Relation relation;
    bool is_negated;
    bool is_number, is_whole; /* the value; `whole` is exact where a double is not */
    double real;
    uint64_t whole;
} Condition;

bool condition_parse(const char *text, Condition *condition, Error *error);
void condition_free(Condition *condition);
/* Whether the value is of a kind that the cell can be compared with. */
bool condition_fits(const Condition *condition, const Cell *cell, Error *error);
/* An unknown cell is equal only to "null", and neither less nor greater than anything. */
bool condition_holds(const Condition *condition, const Cell *cell);
