#include "src/command.h"

#include "base/files.h"
#include "base/parse.h"
#include "base/suggestion.h"
#include "src/cli/options.h"

#include <string.h>

const Task *next_asked(const Command *command, const Task *task)
{
    for (; task < command->tasks + ACTION_COUNT; task++)
        if (task->is_asked)
            return task;
    return NULL;
}

static void add_area_rows(OptionRows *rows)
{
    for (Area area = 0; area < AREA_COUNT; area++) {
        const AreaInput *input = &area_kind(area)->input;
        const Option option = {
            input->option,      0,
            input->argument,    input->starts_audit ? SECTION_ACTIONS : SECTION_REPORTS,
            add_area_path,      offsetof(Options, area_paths) + area * sizeof(Paths),
            .help = input->help};
        if (input->option)
            ARRAY_PUSH(*rows, (OptionRow){option, ACTION_COUNT,
                                          input->starts_audit ? 1U << area | input->brings : 0});
    }
}

OptionRows option_rows(void)
{
    OptionRows rows = {0};
    for (size_t action = 0; action <= ACTION_COUNT; action++) {
        for (const Option *option = action < ACTION_COUNT ? actions_all[action]->options
                                                          : shared_options;
             option->name; option++)
            ARRAY_PUSH(rows, (OptionRow){*option, .action = action});
        if (action == DO_CHECK)
            add_area_rows(&rows);
    }
    return rows;
}

/* Abbreviations are not accepted: each would become a promise that a new option could break. */
static OptionRow find_option(char *word, char **value, Error *error)
{
    const bool is_long = starts_with(word, "--");
    const size_t length = is_long ? strcspn(word, "=") : 2;
    const Label name = label("%.*s", (int)length, word);
    AUTO_FREE OptionRows rows = option_rows();
    AUTO_FREE Choices names = {0};
    OptionRow found = {0};
    ARRAY_EACH (const OptionRow, row, rows) {
        ARRAY_PUSH(names, row->option.name);
        if (is_long ? !strcmp(name.text + 2, row->option.name) : row->option.letter == word[1])
            found = *row;
    }
    *value = word[length] ? word + length + is_long : NULL;
    if (!found.option.name) {
        const char *meant = is_long ? text_closest(name.text + 2, names.items, names.count) : NULL;
        error_set(error, "unknown option '%s'%s", name.text,
                  meant ? label(" (did you mean '--%s'?)", meant).text : "");
    }
    return found;
}

static bool apply(Command *command, OptionRow row, char *value, Error *error)
{
    char *base = (char *)&command->options;
    ARRAY_PUSH(command->given, row);
    command->options.named_areas |= row.areas;
    command->tasks[DO_CHECK].is_asked |= row.areas != 0;
    if (row.action < ACTION_COUNT) {
        Task *task = &command->tasks[row.action];
        task->is_mentioned = true;
        task->is_asked |= row.option.section == SECTION_ACTIONS;
        base = task->state;
    }
    return !row.option.set ||
           row.option.set(&command->options, value, base + row.option.field, error);
}

static bool parse_word(int argc, char **argv, int *index, Command *command, Error *error)
{
    char *word = argv[*index], *value;
    if (word[0] != '-' || !word[1])
        return FAIL(error, "unexpected argument '%s'; %s", word,
                    !strcmp(argv[*index - 1], "--check") ? "write the areas as --check=links,routes"
                                                         : "to read a file, use --load");
    const OptionRow row = find_option(word, &value, error);
    const Option *option = &row.option;
    if (!option->name)
        return false;
    const bool needs_value = option->argument && *option->argument != '[';
    if (needs_value && !value && *index + 1 < argc && !starts_with(argv[*index + 1], "--"))
        value = argv[++*index];
    if (needs_value && (!value || !*value))
        return FAIL(error, "--%s needs %s", option->name, option->argument);
    if (value && !option->argument)
        return FAIL(error, "--%s takes no value", option->name);
    return apply(command, row, value, error) || FAIL(error, "--%s: %s", option->name, error->text);
}

static OtherActions other_actions(const Command *command, const Task *one)
{
    OtherActions others = {.all = ~0U};
    ASKED_TASKS_EACH (task, command) {
        const Traits traits = task->action->traits;
        if (task == one)
            continue;
        others.any |= traits;
        others.all &= traits;
        others.besides_audit |= traits & ACTION_AUDITS ? 0 : traits;
    }
    return others;
}

static bool validate_capture(const Command *command, Traits traits, Error *error)
{
    const Options *options = &command->options;
    const bool scans = (traits & ACTION_SCANS) || command->tasks[DO_BROWSE].is_asked;
    if (options->load.count && (options->capture || options->replay))
        return FAIL(error,
                    "--load sends no MADs, so it combines with neither --capture nor --replay");
    if (!scans && (options->capture || options->replay))
        return FAIL(error, "--capture and --replay need an action that scans the fabric once, such "
                           "as --check or --save, or the browser");
    if (options->anonymize && !options->capture && !command->tasks[DO_SAVE].is_asked)
        return FAIL(
            error,
            "--anonymize needs --save or --capture; to anonymize a report, make it from that file");
    if (options->capture && is_standard_output(options->capture))
        return FAIL(error, "--capture cannot go to standard output, which has the report");
    return !options->capture || check_anonymize_path(options, options->capture, error);
}

bool command_validate(const Command *command, Error *error)
{
    const Options *options = &command->options;
    const Traits traits = other_actions(command, NULL).any;
    if (!validate_capture(command, traits, error))
        return false;
    TableQuery refused = options->query;
    refused.match.count = traits & ACTION_MATCHES ? 0 : refused.match.count;
    if (!query_is_empty(&refused) && !(traits & ACTION_QUERIES))
        return FAIL(
            error,
            "--match, --where, --sort, --columns and --limit need --list, --diff, --trend or "
            "--postmortem; --match also goes with --check and --bandwidth");
    for (const Task *task = command->tasks; task < command->tasks + ACTION_COUNT; task++) {
        const Action *action = task->action;
        if (task->is_mentioned && !task->is_asked)
            return FAIL(error, "%s", action->stray);
        if (task->is_asked && action->validate &&
            !action->validate(&(Run){options, other_actions(command, task), .state = task->state},
                              error))
            return false;
    }
    if (options->has_window && !(traits & ACTION_TAKES_WINDOW))
        return FAIL(error, "--since and --until need --postmortem PATH or --trend PATH");
    if (options->window.since > options->window.until)
        return FAIL(error, "--since is after --until");
    const bool has_audit = traits & ACTION_TAKES_AUDIT_FILES;
    if ((options->area_paths[AREA_FAILOVER].count || options->area_paths[AREA_BASELINE].count) &&
        !has_audit)
        return FAIL(error, NO_USE_FOR_AUDIT_FILES);
    return !options->area_paths[AREA_GUID2LID].count || (options->named_areas & AREA_BIT(PLAN)) ||
           (other_actions(command, NULL).any & ACTION_EXPORTS) ||
           FAIL(error, "--guid2lid needs --check-lid-plan PLAN or --export guid2lid");
}

static void hand_over_export(Command *command)
{
    const char *format = command->options.export_format;
    ASKED_TASKS_EACH (task, command)
        if (format && task->action->own_export && !strcmp(task->action->own_export, format))
            command->tasks[DO_EXPORT].is_asked = command->tasks[DO_EXPORT].is_mentioned = false;
}

Command command_make(void)
{
    Command command = {.options = options_default()};
    for (size_t action = 0; action < ACTION_COUNT; action++)
        command.tasks[action] =
            (Task){actions_all[action], .state = mem_zeroed(1, actions_all[action]->state_size)};
    return command;
}

bool command_parse(int argc, char **argv, Command *command, Error *error)
{
    for (int index = 1; index < argc; index++)
        if (!parse_word(argc, argv, &index, command, error))
            return false;
    hand_over_export(command);
    command->asks_for_sample = command->options.sample != 0;
    return true;
}

void command_free(Command *command)
{
    for (Task *task = command->tasks; task < command->tasks + ACTION_COUNT; task++) {
        if (task->action->free)
            task->action->free(task->state);
        free(task->state);
    }
    options_free(&command->options);
    ARRAY_FREE(command->given);
    strings_free(&command->site_values);
}
