#include "ui/state/worker.h"

#include "analysis/compare/diff.h"
#include "io/journal/recording.h"
#include "io/load/load.h"
#include "io/snapshot/snapshot.h"
#include "report/reports.h"
#include "topo/parts/samples.h"

#include <signal.h>
#include <sys/eventfd.h>

static const Fabric *load(Job *job)
{
    AUTO(strings_free) Strings notes = {0};
    const char *path = job->request.path;
    return load_paths(&path, 1, job->options->names, &notes, &job->error);
}

static void list_changes(Job *job, const Fabric *before, const Fabric *after)
{
    AUTO(fabric_diff_free) FabricDiff result = fabric_diff(before, after);
    const Millis time = after->scan.finished;
    /* Backwards, because the view shows the newest first. */
    for (size_t i = result.diff.changes.count; i--;) {
        const Change *change = &result.diff.changes.items[i];
        if (change_caused_by(&result, change) != NONE)
            continue;
        ARRAY_PUSH(job->events, change_event(&result, change));
        ARRAY_LAST(job->events).kind = change_cause_kind(&result, change);
        job->is_unsettled |= before != job->old && change->kind != CHANGE_ERRORS;
    }
    if (!result.diff.complete)
        ARRAY_PUSH(job->events, event_make(EVENT_INCOMPLETE, time, time, 0, "",
                                           "what either side could not read was not compared"));
}

/* A link that went down counts that, and a node that is gone does not answer. */
static bool hints_at_change(const Fabric *before, const Fabric *after)
{
    ARRAY_EACH (const Port, port, after->ports) {
        const Counters *growth = port_growth(after, port);
        if (counter_is_known(growth, COUNTER_LINK_DOWNED) && growth->value[COUNTER_LINK_DOWNED])
            return true;
    }
    return after->holes.count > before->holes.count;
}

static void read_timeline(Job *job)
{
    const char *directory = job->options->recording;
    AUTO_FREE StoredSnapshots stored = {0};
    AUTO(strings_free) Strings notes = {0};
    size_t damaged;
    Error failure;
    if (!journal_read(directory, &job->events, &notes, &damaged, &failure) ||
        !recording_list(directory, &stored, &failure))
        ARRAY_PUSH(job->events,
                   event_make(EVENT_FAULT, clock_wall(), clock_wall(), 0, "", "%s", failure.text));
    ARRAY_EACH (const StoredSnapshot, snapshot, stored) {
        ARRAY_PUSH(job->events, event_make(EVENT_SNAPSHOT, snapshot->time, snapshot->time, 0, "",
                                           "%s", snapshot->name));
        TEXT_COPY(ARRAY_LAST(job->events).snapshot, snapshot->name);
    }
    timeline_sort(&job->events);
}

static const Fabric *get_fabric(Job *job)
{
    const Source *source = &job->options->source;
    if (job->request.kind == JOB_OPEN)
        return load(job);
    if (job->request.kind == JOB_FETCH)
        return job->ready ? job->ready : source->fetch(source->context, &job->error);
    const Fabric *fabric = source->recount(source->context, job->current->fabric, &job->error);
    job->is_unsettled = fabric && hints_at_change(job->current->fabric, fabric);
    return fabric;
}

static bool get_analysed(Job *job)
{
    const Fabric *fabric = get_fabric(job);
    if (!fabric)
        return false;
    AuditRequest request = job->options->audit;
    if (job->baseline) {
        request.inputs[AREA_BASELINE] = job->baseline;
        request.areas |= AREA_BIT(BASELINE);
        request.keeps_old_errors = !job->baseline_was_chosen;
    }
    /* The snapshots of a recording are opened in any order. */
    job->analysed = analysed_make(fabric, &request, job->options->recording ? NULL : job->current);
    if (job->old)
        list_changes(job, job->old, fabric);
    else if (job->options->recording)
        read_timeline(job);
    else if (job->current)
        list_changes(job, job->current->fabric, fabric);
    return true;
}

static bool get_old(Job *job)
{
    if ((job->loaded = load(job)))
        list_changes(job, job->loaded, job->current->fabric);
    return job->loaded;
}

static void unlink_host(Impact *impact, const Host *host)
{
    for (uint32_t index = 0; index < host->count; index++)
        NODE_PORTS_EACH (port, impact->fabric, host_adapter(impact->fabric, host, index))
            if (port->peer != NONE)
                impact_unlink(impact, port);
}

/* A rescan may have ended since the user asked. */
static bool get_impact(Job *job)
{
    const Fabric *fabric = job->current->fabric;
    const Port *port = bookmark_port(fabric, job->request.lost);
    if (!port || (port->number && port->peer == NONE))
        return FAIL(&job->error, "That is not on the fabric any more.");
    AUTO(impact_free) Impact impact = impact_make(fabric);
    const Host *host = job->request.loses_host ? node_host(fabric, port_node(fabric, port)) : NULL;
    if (host)
        unlink_host(&impact, host);
    else
        impact_unlink(&impact, port);
    impact_assess(&impact);
    job->impact = impact_lines(&impact);
    if (fabric_has_holes(fabric, PART_TOPOLOGY | PART_SMS | PART_ROUTES))
        strings_add(
            &job->impact,
            "Part of the fabric was not read, so this may be wrong; the overview lists what.");
    return true;
}

static bool do_job(Job *job)
{
    switch (job->request.kind) {
    case JOB_SAVE: return snapshot_write(job->current->fabric, 0, job->request.path, &job->error);
    case JOB_COMPARE: return get_old(job);
    case JOB_IMPACT: return get_impact(job);
    default: return get_analysed(job);
    }
}

static void *work(void *argument)
{
    Job *job = argument;
    job->failed = !do_job(job);
    eventfd_write(job->done_fd, 1);
    return NULL;
}

bool job_start(Job *job)
{
    /* Signals are for the main thread, whose wait they must end. */
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV); /* but a crash must reach the handler that restores the terminal */
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = pthread_create(&job->thread, NULL, work, job) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void job_wait(Job *job)
{
    eventfd_t count;
    pthread_join(job->thread, NULL);
    eventfd_read(job->done_fd, &count);
}
