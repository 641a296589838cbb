/* Cabling plans as tables: fabscan's own, the CSV of --list links, and those of other tools. */
#pragma once

#include "base/lines.h"
#include "topo/plan/cabling_plan.h"

enum {
    SHEET_A_NAME,
    SHEET_A_PORT,
    SHEET_B_NAME,
    SHEET_B_PORT,
    SHEET_A_GUID,
    SHEET_B_GUID,
    SHEET_RATE,
    SHEET_WIDTH,
    SHEET_SPEED,
    SHEET_PROTOCOL,
    SHEET_ROLES
};

/* Zero all but the plan. */
typedef struct {
    CablingPlan *plan; /* the cables are of its last file */
    Strings *notes;
    char delimiter; /* 0 until the heading is found */
    size_t column_count;
    uint32_t column_of[SHEET_ROLES];      /* or NONE */
    uint32_t note_of[LIMIT_PLAN_COLUMNS]; /* the plan's column that each is carried in, or NONE */
    bool is_heading_indented;
    Label port_heading; /* by which a repeated heading is known */
    Text row;           /* a cell may hold line ends */
    uint32_t row_line;
    unsigned cables_in_row; /* lines of it that would each be a cable */
    size_t rows_passed_over, rows_commented, rows_of_other_protocols;
    uint32_t first_commented; /* its line */
    Label near_miss;          /* what a line that looked like the heading lacked */
} Sheet;

/* Lines before the heading are titles. */
bool sheet_read_line(Sheet *sheet, const Line *line, Error *error);
/* Called in every case. */
bool sheet_finish(Sheet *sheet, Error *error);
