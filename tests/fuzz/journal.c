/* A post-mortem's two inputs: a recording's journal, and a log of OpenSM's. */
#include "fuzz.h"

#include "report/html/postmortem_page.h"
#include "report/postmortem.h"
#include "src/record/retention.h"

#include <unistd.h>

static void emit(const char *path, const Fabric *fabric, ClockRules clocks, size_t count)
{
    NameMap names = {0};
    name_map_add(&names, 0x0002c90300000240, "mapped");
    const HistoryRequest request = {{&path, 1, 1}, clocks, WINDOW_ALL, fabric, &names};
    History history;
    Strings notes = {0};
    Error error;
    const TableQuery query = {0};
    HistoryView view = {0};
    if (history_read(&request, &history, &notes, &error) &&
        history_view_make(&view, &history, count % 5 ? TABLE_ALL : TABLE_INCIDENTS, &query, NULL,
                          &error)) {
        report_history(fuzz_output(), &view);
        html_postmortem(fuzz_output()->stream, &view);
    }
    history_view_free(&view);
    Text shortened = retention_shorten(&history.timeline, 0, count / 2);
    text_free(&shortened);
    history_free(&history);
    strings_free(&notes);
    name_map_free(&names);
}

static void fuzz_journal(const char *path, size_t count)
{
    const char *directory = fuzz_directory();
    if (symlink(path, label("%s/" JOURNAL_NAME, directory).text) != 0 &&
        !recording_exists(directory))
        abort();
    emit(directory, NULL, (ClockRules){0}, count);
}

static void fuzz_opensm_log(const char *path, size_t count)
{
    ClockRule rules[] = {{RULE_ZONE, .zone = "Europe/Berlin"}, {RULE_YEAR, .number = 2026}};
    emit(path, count % 2 ? fuzz_tree() : NULL, (ClockRules){rules, count / 2 % 3, COUNT_OF(rules)},
         count);
}

FUZZ_TARGET("journal", fuzz_journal)
FUZZ_TARGET("opensm-log", fuzz_opensm_log)
