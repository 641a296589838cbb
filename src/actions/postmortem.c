/* --postmortem: reports what happened, from recordings and OpenSM's logs. */
#include "src/cli/action.h"

#include "analysis/history/event_hosts.h"
#include "report/html/postmortem_page.h"
#include "report/postmortem.h"
#include "src/actions/selecting.h"

typedef struct {
    HistoryRequest request;
    bool has_table;
    HistoryTable table;
    History history;
    HistoryView view;
} Postmortem;

static SETTER(add_path)
{
    ARRAY_PUSH(((Postmortem *)field)->request.paths, value);
    return true;
}

static bool add_clock_rule(Postmortem *postmortem, ClockRuleKind kind, char *text, Error *error)
{
    ClockRule rule;
    if (!clock_rule_parse(kind, text, &rule, error))
        return false;
    ARRAY_PUSH(postmortem->request.clocks, rule);
    return true;
}

static SETTER(add_year)
{
    return add_clock_rule(field, RULE_YEAR, value, error);
}

static SETTER(add_zone)
{
    return add_clock_rule(field, RULE_ZONE, value, error);
}

static SETTER(add_shift)
{
    return add_clock_rule(field, RULE_SHIFT, value, error);
}

static void list_tables(Choices *choices)
{
    for (HistoryTable table = 0; table < TABLE_ALL; table++)
        ARRAY_PUSH(*choices, history_table_names[table]);
}

static SETTER(set_table)
{
    Postmortem *postmortem = field;
    size_t index;
    postmortem->has_table = choose("table", value, list_tables, &index, error);
    postmortem->table = postmortem->has_table ? (HistoryTable)index : TABLE_ALL;
    return postmortem->has_table;
}

static bool validate(const Run *run, Error *error)
{
    const Postmortem *postmortem = run->state;
    if (run->options->export_format &&
        ((run->others.any & (ACTION_REPORTS | ACTION_EXPORTS)) || postmortem->has_table ||
         run->options->format->form != FORM_PROSE))
        return FAIL(error, "--postmortem exports only html, and then goes with no --table, --json, "
                           "--format or other report");
    return true;
}

static ExitStatus read_history(Run *run, Error *error)
{
    Postmortem *postmortem = run->state;
    HistoryRequest *request = &postmortem->request;
    Strings notes = {0};
    request->window = run->options->window;
    request->fabric = run->fabric->nodes.count ? run->fabric : NULL;
    request->names = &run->inputs->names;
    const bool readable = history_read(request, &postmortem->history, &notes, error);
    print_notes(&notes);
    history_complete_hosts(&postmortem->history);
    run->incomplete |= !postmortem->history.is_whole;
    return readable &&
                   history_view_make(&postmortem->view, &postmortem->history,
                                     postmortem->has_table ? postmortem->table : TABLE_ALL,
                                     &run->options->query, run->inputs->of_area[AREA_PLAN], error)
               ? EXIT_DONE
               : EXIT_USAGE;
}

static void emit(Run *run)
{
    const HistoryView *view = &((const Postmortem *)run->state)->view;
    run->incomplete |= !view->is_whole;
    note_selection(&view->shown[view->wanted == TABLE_ALL ? TABLE_TIMELINE : view->wanted]);
    if (run->options->export_format)
        html_postmortem(stdout, view);
    else
        report_history(&run->output, view);
}

static void free_postmortem(void *state)
{
    Postmortem *postmortem = state;
    history_view_free(&postmortem->view);
    history_free(&postmortem->history);
    ARRAY_FREE(postmortem->request.paths);
    ARRAY_FREE(postmortem->request.clocks);
}

static const Option rows[] = {
    {"postmortem", 0, "PATH", SECTION_ACTIONS, add_path,
     .help = "report the events of a recording or OpenSM log; repeatable"},

    {"table", 0, "WHAT", SECTION_RECORDING, set_table, .help = "print one table, as for CSV: {}",
     .choices = list_tables},
    {"log-year", 0, "LOG=YEAR", SECTION_RECORDING, add_year,
     .help = "when a log begins (by its file's date); without LOG=, all"},
    {"log-zone", 0, "LOG=ZONE", SECTION_RECORDING, add_zone,
     .help = "such as Europe/Berlin or +01:00 (this host's); likewise"},
    {"log-shift", 0, "LOG=SECONDS", SECTION_RECORDING, add_shift,
     .help = "add this to a log's times; likewise"},
    {0},
};

const Action action_postmortem = {
    .options = rows,
    .stray = "--table, --log-year, --log-zone and --log-shift need --postmortem PATH",
    .traits = ACTION_REPORTS | ACTION_QUERIES | ACTION_IS_OFFLINE | ACTION_TAKES_WINDOW,
    .own_export = "html",
    .site_use = site_use_plan,
    .state_size = sizeof(Postmortem),
    .validate = validate,
    .prepare = read_history,
    .run = emit,
    .free = free_postmortem,
};
