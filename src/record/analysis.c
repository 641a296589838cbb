#include "src/record/analysis.h"

#include "analysis/checks/routes.h"
#include "base/files.h"
#include "io/journal/recording.h"
#include "io/snapshot/snapshot.h"

static void verify(Analysis *analysis)
{
    RouteReport routes = routes_verify(analysis->fabric);
    const Break *worst = NULL;
    ARRAY_EACH (const Break, cause, routes.breaks)
        if (!worst || cause->host_pairs > worst->host_pairs)
            worst = cause;
    analysis->has_breaks = worst;
    analysis->has_unknown = routes.unknown;
    ARRAY_EACH (const Hole, hole, analysis->fabric->holes)
        analysis->holes += hole_affects(hole, PART_TOPOLOGY | PART_ROUTES);
    analysis->pairs = routes.pairs;
    analysis->pairs_broken = routes.pairs_broken;
    if (worst)
        analysis->breaks = break_label(analysis->fabric, worst);
    if (routes.breaks.count > 1)
        analysis->breaks = label("%s; with %s, %s in all", analysis->breaks.text,
                                 counted(routes.breaks.count - 1, "other cause").text,
                                 counted(routes.pairs_broken, "pair").text);
    route_report_free(&routes);
}

static void save(Analysis *analysis)
{
    const Label name = recording_snapshot_name(analysis->fabric->scan.finished);
    char *path = path_join(analysis->directory, name.text);
    analysis->save_failed = !snapshot_write(analysis->fabric, 0, path, &analysis->failure);
    if (!analysis->save_failed) {
        TEXT_COPY(analysis->snapshot, name.text);
        analysis->save_failed =
            !recording_mark_newest(analysis->directory, name.text, &analysis->failure);
    }
    free(path);
}

static void *analyse(void *argument)
{
    Analysis *analysis = argument;
    verify(analysis);
    analysis->flaps = downs_update(analysis->downs, analysis->fabric);
    analysis->is_stable = analysis->previous;
    if (analysis->previous)
        analysis->changes = fabric_diff(analysis->previous, analysis->fabric);
    ARRAY_EACH (const Change, change, analysis->changes.items)
        analysis->is_stable &= change->kind == CHANGE_ERRORS || change->kind == CHANGE_BER ||
                               change->kind == CHANGE_LOCAL;
    if (analysis->save_if_unchanged || !analysis->previous || analysis->changes.items.count)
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
    changes_free(&analysis->changes);
    timeline_free(&analysis->flaps);
}
