/* Applies a site file to the command line, which wins over it. */
#include "src/command.h"

#include "base/files.h"
#include "base/parse.h"
#include "base/suggestion.h"
#include "io/load/site_file.h"
#include "src/cli/options.h"

#include <string.h>

/* Keys that name an audit's file, and the options that they stand for. */
static const struct {
    const char *key, *option;
} aliases[] = {
    {"plan", "check-lid-plan"}, {"cabling", "check-cabling"}, {"partitions", "check-partitions"}};

/* AREA_COUNT if the row is not that of an area's file. */
static Area area_of(const OptionRow *row)
{
    return row->option.set == add_area_path
               ? (Area)((row->option.field - offsetof(Options, area_paths)) / sizeof(Paths))
               : AREA_COUNT;
}

static bool is_for_sites(const OptionRow *row)
{
    return area_of(row) != AREA_COUNT ||
           (row->option.section != SECTION_ACTIONS && row->option.section != SECTION_OTHER &&
            strcmp(row->option.name, "site") != 0);
}

static const OptionRow *find_row(const OptionRows *rows, const char *key, Error *error)
{
    AUTO_FREE Choices keys = {0};
    const char *name = key;
    ARRAY_PUSH(keys, "name");
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        ARRAY_PUSH(keys, aliases[i].key);
        name = strcmp(key, aliases[i].key) ? name : aliases[i].option;
    }
    ARRAY_EACH (const OptionRow, row, *rows) {
        if (!strcmp(name, row->option.name))
            return is_for_sites(row)
                       ? row
                       : FAIL_WITH(NULL, error, "--%s belongs on the command line", key);
        if (is_for_sites(row))
            ARRAY_PUSH(keys, row->option.name);
    }
    return FAIL_WITH(NULL, error, "unknown key '%.40s'%s", key,
                     text_suggestion(key, keys.items, keys.count).text);
}

/* A copy that the command keeps, in which a relative path starts at the site file. */
static char *keep_value(Command *command, const SiteFile *site, const Option *option,
                        const char *value)
{
    static const char *const path_arguments[] = {"FILE", "PATH", "PLAN", "OLD", "HOST=DIR"};
    const char *equals = strchr(option->argument, '=') ? strchr(value, '=') : NULL;
    const char *path = equals ? equals + 1 : value;
    const bool is_relative = IS_AMONG(option->argument, path_arguments) && *path && *path != '/' &&
                             (equals || !strchr(option->argument, '='));
    Text text = {0};
    text_add(&text, "%.*s%s%s%s", (int)(path - value), value, is_relative ? site->directory : "",
             is_relative ? "/" : "", path);
    ARRAY_PUSH(command->site_values, text_release(&text));
    return ARRAY_LAST(command->site_values);
}

static bool read_switch(const char *value, bool *is_on, Error *error)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    size_t index = 1;
    const bool is_valid =
        !value || choose_name("value", value, words, COUNT_OF(words), &index, error);
    *is_on = index % 2;
    return is_valid;
}

static bool apply_setting(Command *command, const SiteFile *site, const OptionRow *row,
                          const char *value, Error *error)
{
    const Option *option = &row->option;
    char *base =
        row->action < ACTION_COUNT ? command->tasks[row->action].state : (void *)&command->options;
    if (option->argument)
        return value && *value
                   ? option->set(&command->options, keep_value(command, site, option, value),
                                 base + option->field, error)
                   : FAIL(error, "it needs a value: %s", option->argument);
    bool is_on;
    return read_switch(value, &is_on, error) &&
           (!is_on || option->set(&command->options, NULL, base + option->field, error));
}

/* Waivers add up, and so do the files of different SMs. */
static bool is_overridden(const Command *command, const OptionRow *row, const char *value,
                          size_t sm_files_given)
{
    if (!strcmp(row->option.name, "ignore"))
        return false;
    if (area_of(row) == AREA_FAILOVER) {
        for (size_t i = 0; i < sm_files_given; i++)
            if (!strncasecmp(command->options.area_paths[AREA_FAILOVER].items[i], value,
                             strcspn(value, "=") + 1))
                return true;
        return false;
    }
    ARRAY_EACH (const OptionRow, given, command->given)
        if (given->action == row->action && given->option.set == row->option.set &&
            given->option.field == row->option.field)
            return true;
    return false;
}

typedef struct {
    SiteUse use;
    Traits traits;
    size_t sm_files_given;
} Wants;

static Wants wants_of(const Command *command)
{
    Wants wants = {.sm_files_given = command->options.area_paths[AREA_FAILOVER].count};
    ASKED_TASKS_EACH (task, command) {
        const SiteUse use = task->action->site_use
                                ? task->action->site_use(&command->options, task->state)
                                : (SiteUse){0};
        wants.use.inputs |= use.inputs;
        wants.use.audits_all |= use.audits_all;
        wants.traits |= task->action->traits;
    }
    return wants;
}

static bool is_wanted(const Command *command, const Wants *wants, const OptionRow *row)
{
    const Option *option = &row->option;
    if (row->action < ACTION_COUNT)
        return command->tasks[row->action].is_asked;
    if (area_of(row) != AREA_COUNT)
        return wants->use.inputs >> area_of(row) & 1;
    if (!strcmp(option->name, "since") || !strcmp(option->name, "until"))
        return wants->traits & ACTION_TAKES_WINDOW;
    if (option->section == SECTION_LISTS)
        return wants->traits & ACTION_QUERIES;
    if (option->section == SECTION_SOURCE)
        return (wants->traits & ACTION_SCANS) || !(wants->traits & ACTION_OF_ALL_PORTS);
    if (!strcmp(option->name, "format") || !strcmp(option->name, "json"))
        return (wants->traits & ACTION_REPORTS) && !command->options.export_format;
    return true;
}

static bool set_name(Command *command, const char *name, Error *error)
{
    if (!name || !*name)
        return FAIL(error, "it needs a value");
    ARRAY_PUSH(command->site_values, text_printable(name));
    command->options.site_name = ARRAY_LAST(command->site_values);
    return true;
}

/* Every line is tried on an empty command first, so that a mistake shows whatever the action. */
static bool apply_settings(Command *command, const SiteFile *site, const Wants *wants, Error *error)
{
    AUTO_FREE OptionRows rows = option_rows();
    AUTO(command_free) Command trial = command_make();
    ARRAY_EACH (const SiteSetting, setting, site->settings) {
        const bool is_name = !strcmp(setting->key, "name");
        const OptionRow *row = is_name ? NULL : find_row(&rows, setting->key, error);
        if (!is_name && !row)
            return FAIL(error, "%s:%u: %s", site->path, setting->line, error->text);
        bool is_good = row ? apply_setting(&trial, site, row, setting->value, error)
                           : set_name(command, setting->value, error);
        if (is_good && row && is_wanted(command, wants, row) &&
            !is_overridden(command, row, setting->value, wants->sm_files_given)) {
            is_good = apply_setting(command, site, row, setting->value, error);
            if (area_of(row) != AREA_COUNT)
                command->options.site_lines[area_of(row)] = setting->line;
        }
        if (!is_good)
            return FAIL(error, "%s:%u: %s: %s", site->path, setting->line, setting->key,
                        error->text);
    }
    return true;
}

static void add_audits(Options *options)
{
    options->other_areas |= AREA_BIT(TOPOLOGY);
    for (Area area = 0; area < AREA_COUNT; area++)
        if (options->area_paths[area].count && area_kind(area)->input.starts_audit)
            options->named_areas |= 1U << area | area_kind(area)->input.brings;
}

/* NULL for none. */
static char *choose_site(const Command *command, Traits traits)
{
    const Options *options = &command->options;
    const char *inherited = traits & ACTION_MAKES_SITE ? NULL : getenv("FABSCAN_SITE");
    const char *name = options->site ? options->site : inherited && *inherited ? inherited : NULL;
    if (name)
        return strcmp(name, "none") ? site_file_path(name) : NULL;
    char *path = site_file_path("default");
    const bool is_live =
        source_is_live(options) && ((traits & ACTION_SCANS) || !(traits & ACTION_IS_OFFLINE));
    if (is_live && !(traits & ACTION_MAKES_SITE) && file_exists(path))
        return path;
    free(path);
    return NULL;
}

bool site_apply(Command *command, Error *error)
{
    const Wants wants = wants_of(command);
    AUTO_FREE char *path = choose_site(command, wants.traits);
    if (!path)
        return true;
    AUTO(site_file_free) SiteFile site = {0};
    ARRAY_PUSH(command->site_values, text_printable(path));
    command->options.site_path = ARRAY_LAST(command->site_values);
    if (!site_file_read(path, &site, error) ||
        !set_name(command, site_default_name(path).text, error) ||
        !apply_settings(command, &site, &wants, error))
        return false;
    if (wants.use.audits_all)
        add_audits(&command->options);
    return true;
}
