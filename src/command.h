/* The command line, parsed. */
#pragma once

#include "src/actions/actions.h"

#include <stdio.h>

typedef struct {
    const Action *action;
    void *state;
    bool is_mentioned; /* one of its options was given */
    bool is_asked;
} Task;

/* A row of the command line. */
typedef struct {
    Option option;
    size_t action; /* ACTION_COUNT for a shared one */
    Areas areas;   /* that it asks for */
} OptionRow;
typedef ARRAY(OptionRow) OptionRows;

typedef struct {
    Options options;
    Task tasks[ACTION_COUNT];
    OptionRows given;     /* on the command line */
    bool asks_for_sample; /* likewise; a site file's value is only for actions that have a use for
                             it */
    Strings site_values;  /* which the options point into */
} Command;

#define ASKED_TASKS_EACH(task, command)                                                            \
    for (const Task *task = next_asked(command, (command)->tasks); task;                           \
         task = next_asked(command, task + 1))

/* The first from `task` on that is asked for, or NULL. */
const Task *next_asked(const Command *command, const Task *task);

Command command_make(void);
/* An M_Key is wiped from `argv`, where ps would show it. */
bool command_parse(int argc, char **argv, Command *command, Error *error);
/* site.c: adds what the site file says, once the actions are known. */
bool site_apply(Command *command, Error *error);
/* Whether the actions and options go together. */
bool command_validate(const Command *command, Error *error);
void command_free(Command *command);

/* Each action's, each area's, then the shared ones. */
OptionRows option_rows(void);

/* Returns the exit status, having said what went wrong. */
int execute(const Command *command);

/* What the rows of the command line say about themselves. */
void print_help(FILE *stream);
/* A line for each word that the option takes. `name` has no dashes. */
void print_choices(FILE *stream, const char *name);
