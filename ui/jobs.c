#include "ui/app.h"

#include "ui/views/pages.h"
#include "ui/views/views.h"

#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define DEFAULT_REFRESH_MS 5000
#define SCAN_EVERY_US 60000000 /* while the counters hint at no change */
#define EVENTS_KEPT 50000

static void start_job(App *app, Request request, const Fabric *ready)
{
    const UiState *ui = &app->ui;
    const bool makes_baseline = app->wants_baseline && request.kind == JOB_FETCH;
    app->job = (Job){request,
                     ui->options,
                     ui->analysed,
                     ui->old,
                     makes_baseline ? NULL : ui->baseline,
                     ready,
                     .done_fd = app->job.done_fd,
                     .baseline_was_chosen = app->baseline_was_chosen};
    if (!job_start(&app->job))
        out_of_memory();
}

bool jobs_start(App *app, Error *error)
{
    const BrowserOptions *options = app->ui.options;
    app->job.done_fd = eventfd(0, EFD_CLOEXEC);
    if (app->job.done_fd < 0) {
        error_set(error, "cannot start the browser's worker: %s", strerror(errno));
        fabric_free(options->fabric);
        return false;
    }
    start_job(app, (Request){.kind = JOB_FETCH}, options->fabric);
    return true;
}

bool submit_request(App *app, Request request)
{
    if (app->job.request.kind == JOB_NONE) {
        start_job(app, request, NULL);
    } else if (app->waiting.kind == JOB_NONE) {
        app->waiting = request;
    } else {
        free(request.path);
        show_message(app, WARNING, "Still busy; try again in a moment.");
        return false;
    }
    return true;
}

void request_job(App *app, JobKind kind, const char *path)
{
    submit_request(app, (Request){kind, .path = path ? mem_copy_text(path) : NULL});
}

static void drop_oldest(Timeline *events, size_t kept)
{
    if (events->count <= kept)
        return;
    const size_t dropped = events->count - kept;
    for (size_t index = 0; index < dropped; index++)
        event_free(&events->items[index]);
    memmove(events->items, events->items + dropped, kept * sizeof *events->items);
    events->count = kept;
}

static size_t count_changes(const Timeline *events)
{
    size_t count = 0;
    ARRAY_EACH (const Event, event, *events)
        count += event->kind == EVENT_INCOMPLETE ? 0 : event->count;
    return count;
}

/* Rescans add to the list, so that a change does not vanish with the next refresh. */
static void take_events(App *app, Timeline *events, bool adds)
{
    drop_oldest(&app->ui.events, adds ? EVENTS_KEPT : 0);
    ARRAY_EACH (const Event, event, *events)
        if (!adds || !app->ui.events.count || event->kind != EVENT_INCOMPLETE)
            ARRAY_PUSH(app->ui.events, *event);
        else
            event_free(event);
    ARRAY_FREE(*events);
}

/* The old one goes only now, since the last audit's findings point into it. */
static void take_baseline(App *app)
{
    fabric_free(app->ui.baseline);
    app->ui.baseline = app->ui.analysed->fabric;
    app->ui.analysed->is_lent = true;
    app->wants_baseline = false;
}

static void take_analysed(App *app, Job *job)
{
    const char key = view_key(view_with_page(&page_changes));
    const size_t changes = count_changes(&job->events);
    const bool is_rescan = app->ui.analysed && !app->ui.old && !app->ui.options->recording;
    analysed_free(app->ui.analysed);
    app->ui.analysed = job->analysed;
    if (job->request.kind != JOB_RECOUNT)
        app->ui.scanned_at = job->analysed->fabric->scan.finished;
    if (job->request.kind == JOB_FETCH && app->wants_baseline && !job->baseline)
        take_baseline(app);
    app->ui.shows_the_past = job->request.kind == JOB_OPEN;
    app->ui.rescans += is_rescan;
    take_events(app, &job->events, is_rescan);
    if (app->ui.shows_the_past) {
        app->view = 0;
        show_message(app, BOLD, "The fabric at %s. %c returns to the timeline.",
                     time_label(app->ui.analysed->fabric->scan.finished).text, key);
    } else if (is_rescan && (changes || !app->refreshes)) {
        show_message(app, changes ? BOLD : PLAIN, "Rescanned%s: %s%s.",
                     app->refreshes ? label(" at %.8s UTC", clock_label(clock_wall()).text).text
                                    : "",
                     counted(changes, "change").text,
                     changes ? label("; view %c lists them", key).text : "");
    } else if (app->message_style == BAD) {
        *app->message.text = '\0';
    }
}

static void take_old(App *app, Job *job)
{
    fabric_free(app->ui.old);
    app->ui.old = job->loaded;
    TEXT_COPY_PRINTABLE(app->ui.old_name.text, job->request.path);
    take_events(app, &job->events, false);
    app->view = view_with_page(&page_changes);
}

/* If the user has asked about something else meanwhile, the page is for that. */
static void take_impact(App *app, Job *job)
{
    if (job->failed)
        strings_add(&job->impact, "%s", job->error.text);
    if (app->waiting.kind == JOB_IMPACT) {
        strings_free(&job->impact);
        return;
    }
    strings_free(&app->ui.impact);
    app->ui.impact = job->impact;
}

/* The pause starts when a scan ends, so that a slow fabric is never scanned without rest. */
static void schedule_refresh(App *app, const Job *job)
{
    const Millis interval = app->ui.options->refresh_interval;
    const uint64_t now = clock_steady_us();
    const JobKind kind = job->request.kind;
    if (kind != JOB_FETCH && kind != JOB_RECOUNT)
        return;
    app->refresh_at = now + (uint64_t)(interval ? interval : DEFAULT_REFRESH_MS) * 1000;
    if (job->failed || job->is_unsettled)
        app->scan_due_at = now;
    else if (kind == JOB_FETCH)
        app->scan_due_at = now + SCAN_EVERY_US;
    if (kind == JOB_RECOUNT && job->is_unsettled)
        app->refresh_at = now;
}

static JobKind refresh_kind(const App *app)
{
    const UiState *ui = &app->ui;
    const bool can_recount = ui->options->source.recount && ui->analysed &&
                             fabric_has_counters(ui->analysed->fabric) && !app->wants_baseline;
    return can_recount && clock_steady_us() < app->scan_due_at ? JOB_RECOUNT : JOB_FETCH;
}

void collect_job(App *app)
{
    Job *job = &app->job;
    const JobKind kind = job->request.kind;
    job_wait(job);
    pages_expire(app);
    if (kind == JOB_IMPACT)
        take_impact(app, job);
    else if (job->failed)
        show_message(app, BAD, "%s%s",
                     kind == JOB_FETCH || kind == JOB_RECOUNT ? "Rescan failed, showing the last: "
                                                              : "",
                     job->error.text);
    else if (kind == JOB_SAVE)
        show_message(app, GOOD, "Saved %s.", job->request.path);
    else
        (kind == JOB_COMPARE ? take_old : take_analysed)(app, job);

    app->quits |= !app->ui.analysed;
    schedule_refresh(app, job);
    free(job->request.path);
    job->request = (Request){0};
}

void start_next_job(App *app)
{
    if (app->job.request.kind != JOB_NONE)
        return;
    if (app->waiting.kind != JOB_NONE)
        start_job(app, app->waiting, NULL);
    else if (app->refreshes && !app->ui.shows_the_past && clock_steady_us() >= app->refresh_at)
        start_job(app, (Request){.kind = refresh_kind(app)}, NULL);
    app->waiting = (Request){0};
}

static bool collect_last_job(App *app, Error *error)
{
    const bool is_save = app->job.request.kind == JOB_SAVE;
    collect_job(app);
    if (is_save && app->job.failed)
        *error = app->job.error;
    return !is_save || !app->job.failed;
}

bool finish_jobs(App *app, Error *error)
{
    const Source *source = &app->ui.options->source;
    if (source->cancel)
        source->cancel(source->context);
    bool saved = app->job.request.kind == JOB_NONE || collect_last_job(app, error);
    if (app->waiting.kind == JOB_SAVE) {
        start_next_job(app);
        saved &= collect_last_job(app, error);
    }
    free(app->waiting.path);
    close(app->job.done_fd);
    return saved;
}
