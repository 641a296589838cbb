#include "src/command.h"

#include <string.h>

#define HELP_COLUMN 26
#define HELP_WIDTH 54

static Choices choices_of(const Option *option)
{
    Choices choices = {0};
    if (option->choices)
        option->choices(&choices);
    return choices;
}

static Label help_of(const Option *option)
{
    const char *gap = strstr(option->help, "{}");
    if (!gap)
        return label("%s", option->help);
    AUTO_FREE Choices choices = choices_of(option);
    Join words = {.last_separator = " or "};
    ARRAY_EACH (const char *const, word, choices)
        join_add(&words, "%s", *word);
    return label("%.*s%s%s", (int)(gap - option->help), option->help, join_label(&words).text,
                 gap + 2);
}

static void print_option(FILE *stream, const Option *option)
{
    const char *argument = option->argument ? option->argument : "";
    const Label help = help_of(option);
    int width =
        fprintf(stream, "  %s--%s%s%s", option->letter ? label("-%c, ", option->letter).text : "",
                option->name, *argument && *argument != '[' ? " " : "", argument);
    for (const char *line = help.text; *line; width = 0) {
        const int length = (int)text_first_line(line, HELP_WIDTH);
        if (width >= HELP_COLUMN)
            width = fputc('\n', stream) == EOF;
        fprintf(stream, "%*s%.*s\n", HELP_COLUMN - width, "", length, line);
        line += length + (line[length] != '\0');
    }
}

void print_help(FILE *stream)
{
    static const char *const headings[SECTION_COUNT] = {
        [SECTION_SOURCE] = "Source (without --load, the live fabric)",
        [SECTION_ACTIONS] = "Actions (they share one scan; with none, the browser or --summary)",
        [SECTION_REPORTS] = "Reports",
        [SECTION_LISTS] = "Choosing rows and columns",
        [SECTION_SCANNING] = "Scanning",
        [SECTION_RECORDING] = "Recordings and post-mortems",
        [SECTION_OTHER] = "Other",
    };
    AUTO_FREE OptionRows rows = option_rows();
    fputs("Usage: fabscan [SOURCE] [ACTION...] [OPTION...]\n\nInspects an InfiniBand fabric. It "
          "changes nothing, and needs no subnet manager.\n",
          stream);
    for (Section section = 0; section < SECTION_COUNT; section++) {
        size_t printed = 0;
        ARRAY_EACH (const OptionRow, row, rows) {
            if (row->option.section != section)
                continue;
            if (!printed++)
                fprintf(stream, "\n%s:\n", headings[section]);
            print_option(stream, &row->option);
        }
    }
    fputs("\nExit status: 0 done; 1 an error was found, a trace does not arrive, or --diff\nfound "
          "a change; 2 bad usage or an unusable file; 3 incomplete.\n",
          stream);
}

void print_choices(FILE *stream, const char *name)
{
    AUTO_FREE OptionRows rows = option_rows();
    ARRAY_EACH (const OptionRow, row, rows) {
        AUTO_FREE Choices choices =
            strcmp(name, row->option.name) ? (Choices){0} : choices_of(&row->option);
        ARRAY_EACH (const char *const, word, choices)
            fprintf(stream, "%s\n", *word);
    }
}
