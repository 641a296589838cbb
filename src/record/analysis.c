#include "src/record/analysis.h"

#include "analysis/checks/routes.h"
#include "base/files.h"
#include "io/journal/recording.h"
#include "io/snapshot/snapshot.h"

static void verify(Analysis *analysis)
{
    AUTO(route_report_free) RouteReport routes = routes_verify(analysis->fabric);
    const Break *worst = NULL;
    ARRAY_EACH (const Break, cause, routes.breaks)
        if (!worst || cause->host_pairs > worst->host_pairs)
            worst = cause;
    analysis->has_breaks = worst;
    analysis->has_unknown = routes.unknown;
    ARRAY_EACH (const Hole, hole, analysis->fabric->holes)
        analysis->holes += hole_affects(hole, PART_TOPOLOGY | PART_ROUTES);
    analysis->unreachable = routes_unreachable_hosts(analysis->fabric, &routes);
    analysis->pairs = routes.pairs;
    analysis->pairs_broken = routes.pairs_broken;
    if (worst)
        analysis->breaks = break_label(analysis->fabric, worst);
    if (routes.breaks.count > 1)
        analysis->breaks = label("%s; with %s, %s in all", analysis->breaks.text,
                                 counted(routes.breaks.count - 1, "other cause").text,
                                 counted(routes.pairs_broken, "pair").text);
}

static void save(Analysis *analysis)
{
    const Label name = recording_snapshot_name(analysis->fabric->scan.finished);
    AUTO_FREE char *path = path_join(analysis->directory, name.text);
    analysis->save_failed = !snapshot_write(analysis->fabric, 0, path, &analysis->failure);
    if (!analysis->save_failed) {
        TEXT_COPY(analysis->snapshot, name.text);
        analysis->save_failed =
            !recording_mark_newest(analysis->directory, name.text, &analysis->failure);
    }
}

static void compare(Analysis *analysis)
{
    AUTO(fabric_diff_free) FabricDiff result = fabric_diff(analysis->previous, analysis->fabric);
    analysis->is_stable = true;
    ARRAY_EACH (const Change, change, result.diff.changes) {
        const EventKind kind = change->kind;
        analysis->is_stable &= kind == CHANGE_ERRORS || kind == CHANGE_BER || kind == CHANGE_LOCAL;
        analysis->routes_changed |= kind == CHANGE_ROUTES || kind == CHANGE_LID;
        ARRAY_PUSH(analysis->changes, change_event(&result, change));
        removals_follow(analysis->removals, &result, change, &ARRAY_LAST(analysis->changes));
    }
}

static void *analyse(void *argument)
{
    Analysis *analysis = argument;
    verify(analysis);
    analysis->flaps = flap_counter_update(analysis->flap_counter, analysis->fabric);
    if (analysis->previous)
        compare(analysis);
    if (analysis->save_if_unchanged || !analysis->previous || analysis->changes.count)
        save(analysis);
    analysis->finished = true;
    return NULL;
}

void analysis_start(Analysis *analysis)
{
    analysis->has_thread = pthread_create(&analysis->thread, NULL, analyse, analysis) == 0;
    if (!analysis->has_thread)
        analyse(analysis);
}

void analysis_wait(Analysis *analysis)
{
    if (analysis->has_thread)
        pthread_join(analysis->thread, NULL);
    analysis->has_thread = false;
}

void analysis_free(Analysis *analysis)
{
    timeline_free(&analysis->changes);
    timeline_free(&analysis->flaps);
    ARRAY_FREE(analysis->unreachable);
}
