/* --trend: which link is getting worse? */
#include "src/cli/action.h"

#include "base/limits.h"
#include "io/load/snapshot_series.h"
#include "io/snapshot/snapshot.h"
#include "report/trend.h"
#include "src/actions/selecting.h"

/* Counters add up, so of more snapshots than this, only enough are read to fill the spans. */
#define SNAPSHOTS_READ_MAX (8L * SPANS_MAX)

typedef struct {
    const char *directory;
    TrendReport report;
    const Fabric *last;
    Table table;
    Selection selection;
    Strings damaged;
} TrendState;

static bool check_columns(const Run *run, Error *error)
{
    const Table table = trends_table(&((TrendState *)run->state)->report, NULL);
    return query_fits(&run->options->query, &table, error) ||
           FAIL(error, "--trend: %s", error->text);
}

static void read_snapshot(const Run *run, const char *path)
{
    TrendState *trend_state = run->state;
    Error error;
    AUTO_INPUT Input *input = input_open(path, LIMIT_SNAPSHOT_BYTES, &error);
    const Fabric *fabric = input ? snapshot_read_parts(input, PART_ERRORS | PART_TRAFFIC | PART_PHY,
                                                       &run->inputs->names, NULL, &error)
                                 : NULL;
    if (!fabric) {
        strings_add(&trend_state->damaged, "%s", error.text);
        return;
    }
    tracker_add(&trend_state->report.tracker, fabric);
    trend_state->report.snapshots += (fabric->parts & PART_ERRORS) != 0;
    fabric_free(trend_state->last);
    trend_state->last = fabric;
}

static void read_series(const Run *run, const SnapshotSeries *series)
{
    AUTO_FREE ARRAY(Millis) times = {0};
    ARRAY_EACH (const DatedSnapshot, snapshot, *series)
        ARRAY_PUSH(times, snapshot->time);
    Tracker *tracker = &((TrendState *)run->state)->report.tracker;
    tracker->spans = spans_make(times.items, times.count);
    const Millis step = times.count > SNAPSHOTS_READ_MAX
                            ? (ARRAY_LAST(times) - times.items[0]) / SNAPSHOTS_READ_MAX
                            : 0;
    ARRAY_EACH (const DatedSnapshot, snapshot, *series)
        if (snapshot->time - tracker->last_time >= step || snapshot == &ARRAY_LAST(*series))
            read_snapshot(run, snapshot->path);
}

static ExitStatus follow(Run *run, Error *error)
{
    TrendState *trend_state = run->state;
    AUTO(snapshot_series_free) SnapshotSeries series = {0};
    if (!snapshot_series_list(trend_state->directory, run->options->window, &series,
                              &trend_state->damaged, error))
        return EXIT_USAGE;
    if (series.count > 1)
        read_series(run, &series);
    ARRAY_EACH (char *const, line, trend_state->damaged)
        run_remark(run, label("skipped %s", *line));
    if (trend_state->report.snapshots < 2)
        return FAIL_WITH(series.count || run->options->has_window ? EXIT_UNKNOWN : EXIT_USAGE,
                         error, "%s has no two snapshots with counters%s", trend_state->directory,
                         run->options->has_window ? " in that time" : "");
    tracker_finish(&trend_state->report.tracker, trend_state->last);
    trend_state->table = trends_table(&trend_state->report, trend_state->last);
    return table_select(&trend_state->table, &run->options->query, &trend_state->selection, error)
               ? EXIT_DONE
               : EXIT_USAGE;
}

static void report(Run *run)
{
    const TrendState *trend_state = run->state;
    const size_t stuck = trend_state->report.tracker.stuck;
    const bool has_holes = fabric_has_holes(trend_state->last, PART_ERRORS);
    note_if_nothing_matches(&run->options->query, trend_state->last, NULL);
    report_trends(&run->output, &trend_state->report, &trend_state->selection,
                  run->options->query.has_limit);
    note_selection(&trend_state->selection);
    if (stuck)
        run_remark(
            run,
            label(
                "%s stood at the maximum all the time, and can show no growth; --check names them",
                counted(stuck, "counter").text));
    if (has_holes)
        run_remark(
            run,
            label(
                "the last snapshot lacks some ports' counters, so their latest growth is unknown"));
    run->incomplete |= trend_state->damaged.count || has_holes;
}

static void free_state(void *state)
{
    TrendState *trend_state = state;
    table_free(&trend_state->selection.table);
    tracker_free(&trend_state->report.tracker);
    fabric_free(trend_state->last);
    strings_free(&trend_state->damaged);
}

static const Option rows[] = {
    {"trend", 0, "PATH", SECTION_ACTIONS, set_text, offsetof(TrendState, directory),
     .help = "how error counters grew, in a recording or a directory of snapshots"},
    {0},
};

const Action action_trend = {
    .options = rows,
    .traits = ACTION_REPORTS | ACTION_QUERIES | ACTION_IS_OFFLINE | ACTION_TAKES_WINDOW,
    .state_size = sizeof(TrendState),
    .read_inputs = check_columns,
    .prepare = follow,
    .run = report,
    .free = free_state,
};
