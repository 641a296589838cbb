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
} Trending;

static bool check_columns(const Run *run, Error *error)
{
    const Table table = trends_table(&((Trending *)run->state)->report, NULL);
    return query_fits(&run->options->query, &table, error) ||
           FAIL(error, "--trend: %s", error->text);
}

static void read_snapshot(const Run *run, const char *path)
{
    Trending *trending = run->state;
    Error error;
    AUTO_INPUT Input *input = input_open(path, LIMIT_SNAPSHOT_BYTES, &error);
    const Fabric *fabric = input ? snapshot_read_parts(input, PART_ERRORS | PART_TRAFFIC | PART_PHY,
                                                       &run->inputs->names, NULL, &error)
                                 : NULL;
    if (!fabric) {
        strings_add(&trending->damaged, "%s", error.text);
        return;
    }
    tracker_add(&trending->report.tracker, fabric);
    trending->report.snapshots += (fabric->parts & PART_ERRORS) != 0;
    fabric_free(trending->last);
    trending->last = fabric;
}

static void read_series(const Run *run, const SnapshotSeries *series)
{
    AUTO_FREE ARRAY(Millis) times = {0};
    ARRAY_EACH (const DatedSnapshot, snapshot, *series)
        ARRAY_PUSH(times, snapshot->time);
    Tracker *tracker = &((Trending *)run->state)->report.tracker;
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
    Trending *trending = run->state;
    AUTO(snapshot_series_free) SnapshotSeries series = {0};
    if (!snapshot_series_list(trending->directory, run->options->window, &series,
                              &trending->damaged, error))
        return EXIT_USAGE;
    if (series.count > 1)
        read_series(run, &series);
    ARRAY_EACH (char *const, line, trending->damaged)
        run_remark(run, label("skipped %s", *line));
    if (trending->report.snapshots < 2)
        return FAIL_WITH(series.count || run->options->has_window ? EXIT_UNKNOWN : EXIT_USAGE,
                         error, "%s has no two snapshots with counters%s", trending->directory,
                         run->options->has_window ? " in that time" : "");
    tracker_finish(&trending->report.tracker, trending->last);
    trending->table = trends_table(&trending->report, trending->last);
    return table_select(&trending->table, &run->options->query, &trending->selection, error)
               ? EXIT_DONE
               : EXIT_USAGE;
}

static void report(Run *run)
{
    const Trending *trending = run->state;
    const size_t stuck = trending->report.tracker.stuck;
    const bool has_holes = fabric_has_holes(trending->last, PART_ERRORS);
    note_if_nothing_matches(&run->options->query, trending->last, NULL);
    report_trends(&run->output, &trending->report, &trending->selection,
                  run->options->query.has_limit);
    note_selection(&trending->selection);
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
    run->incomplete |= trending->damaged.count || has_holes;
}

static void free_trending(void *state)
{
    Trending *trending = state;
    table_free(&trending->selection.table);
    tracker_free(&trending->report.tracker);
    fabric_free(trending->last);
    strings_free(&trending->damaged);
}

static const Option rows[] = {
    {"trend", 0, "PATH", SECTION_ACTIONS, set_text, offsetof(Trending, directory),
     .help = "how error counters grew, in a recording or a directory of snapshots"},
    {0},
};

const Action action_trend = {
    .options = rows,
    .traits = ACTION_REPORTS | ACTION_QUERIES | ACTION_IS_OFFLINE | ACTION_TAKES_WINDOW,
    .state_size = sizeof(Trending),
    .read_inputs = check_columns,
    .prepare = follow,
    .run = report,
    .free = free_trending,
};
