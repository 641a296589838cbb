#include "src/record/recorder.h"

#include "src/record/continuation.h"
#include "src/record/fault_filter.h"
#include "src/record/incident_tracker.h"
#include "src/record/journal_writer.h"
#include "src/record/printer.h"
#include "src/record/switch_watch.h"
#include "src/record/watch.h"

#include <string.h>
#include <unistd.h>

#define PERIOD_MIN_MS 60000
#define PERIOD_PER_SCAN_TIME 100
#define STALL_MS 5000     /* a tick this late means that the process was not running */
#define STEP_BACK_MS 1000 /* less is a clock being slewed */
#define ANALYSIS_LOOK_US 10000
#define NAP_US 100000
#define LAST_SCAN_MS 3000 /* the longest that stopping waits for */

/* Its thread is the engine's. Once it polls, it leaves all that may block to the other three. */
typedef struct {
    const RecorderOptions *options;
    JournalWriter *writer;
    Printer *printer;
    Session session;
    Watch *watch;
    SwitchWatch *switches;
    IncidentTracker tracker;
    const Fabric *previous;
    FlapCounter flap_counter;
    Removals removals;
    Analysis analysis; /* under way while it has a fabric */
    atomic_bool stop;
    bool has_scanned, has_read_fabric, has_saved;
    bool alarmed, wants_scan;                     /* since the last scan began */
    bool must_save;                               /* the last snapshot may have been deleted */
    uint64_t ends_at, next_poll_at, next_scan_at; /* on the steady clock */
    uint64_t last_scan_ends_at;                   /* likewise; 0 until the recorder is stopping */
    uint64_t last_tick_us;
    Millis last_tick, period;
    Error last_fault;
    FaultFilter faults;
} Recorder;

/* The polls of a switch date its loss or return more closely than the scan before. */
static Millis earliest_time(const Recorder *recorder, const Event *event)
{
    const bool is_presence = event->kind == CHANGE_NODE_REMOVED || event->kind == CHANGE_NODE_ADDED;
    const Millis age =
        is_presence ? switch_watch_age_of_change(recorder->switches, event->guid) : -1;
    return age < 0 || clock_wall() - age > event->time ? event->since
                                                       : MAX(event->since, clock_wall() - age);
}

static void emit(void *context, Event event)
{
    Recorder *recorder = context;
    event.since = earliest_time(recorder, &event);
    recorder->tracker.routes_may_have_changed |=
        event.kind == EVENT_MASTER_LOST || event.kind == EVENT_MASTER_ELECTED;
    journal_writer_add(recorder->writer, &event);
    printer_add(recorder->printer, &event);
    event_free(&event);
}

/* A poll that was under way while an incident closed belongs to the next. */
static void on_watched(void *context, Event event)
{
    event.time = MAX(event.time, ((const Recorder *)context)->tracker.closed_at);
    emit(context, event);
}

static void emit_now(Recorder *recorder, EventKind kind, Label detail)
{
    const Millis now = clock_wall();
    emit(recorder, event_make(kind, now, now, 0, "", "%s", detail.text));
}

/* `snapshot` is the name of the one that could not be written, or NULL. */
static void note_fault(Recorder *recorder, const Error *fault, const char *snapshot)
{
    if (fault_filter_is_new(&recorder->faults, fault, snapshot))
        emit_now(recorder, EVENT_FAULT,
                 label("%.*s", (int)strcspn(fault->text, "\n"), fault->text));
    recorder->last_fault = *fault;
}

static void scan_soon(void *context)
{
    Recorder *recorder = context;
    recorder->wants_scan = true;
    recorder->next_scan_at = 0;
}

static void poll_journal_writer(Recorder *recorder)
{
    JournalStatus status = journal_writer_take_status(recorder->writer);
    ARRAY_EACH (char *const, fault, status.faults)
        emit_now(recorder, EVENT_FAULT, label("%s", *fault));
    strings_free(&status.faults);
    if (status.renewed) {
        recorder->must_save = true;
        scan_soon(recorder);
    }
}

static void on_alarm(void *context, Millis time, const char *reason)
{
    Recorder *recorder = context;
    incident_tracker_alarm(&recorder->tracker, time, reason);
    recorder->alarmed = true;
    scan_soon(recorder);
}

static void emit_gap(Recorder *recorder, Millis since, const char *why)
{
    const Millis now = clock_wall();
    emit(recorder, event_make(EVENT_GAP, since, now, 0, "", "nothing was recorded for %s: %s",
                              duration_label(MAX(now - since, 0)).text, why));
}

static void emit_step_back(Recorder *recorder, Label detail)
{
    const Millis now = clock_wall();
    Event event = event_make(EVENT_GAP, now, now, 0, "", "%s", detail.text);
    event.cause = GAP_CLOCK_SET_BACK;
    emit(recorder, event);
}

static void check_clock(Recorder *recorder, uint64_t now_us)
{
    const Millis now = clock_wall(), passed = now - recorder->last_tick;
    const Millis step = passed - (Millis)((now_us - recorder->last_tick_us) / 1000);
    if (recorder->last_tick && step < -STEP_BACK_MS) {
        emit_step_back(recorder, label("the clock was set back by %s", duration_label(-step).text));
        watch_shift_clock(recorder->watch, step);
        incident_tracker_shift_clock(&recorder->tracker, step);
        recorder->must_save = true;
        scan_soon(recorder);
    } else if (recorder->last_tick && passed > recorder->options->interval * 2 + STALL_MS) {
        emit_gap(recorder, recorder->last_tick, "the recorder was held up, or the clock was set");
    }
    recorder->last_tick = now;
    recorder->last_tick_us = now_us;
}

static void update_stop(Recorder *recorder, uint64_t now_us)
{
    if (recorder->last_scan_ends_at)
        recorder->stop = now_us >= recorder->last_scan_ends_at;
    else /* Even the shortest recording gets its first snapshot. */
        recorder->stop = atomic_load(recorder->options->engine.stop) ||
                         (now_us >= recorder->ends_at && recorder->has_scanned);
}

static uint64_t tick(void *context, uint64_t now_us)
{
    Recorder *recorder = context;
    const uint64_t interval_us = (uint64_t)recorder->options->interval * 1000;
    update_stop(recorder, now_us);
    if (now_us >= recorder->next_poll_at) {
        check_clock(recorder, clock_steady_us());
        recorder->next_poll_at =
            MAX(recorder->next_poll_at + interval_us, now_us + interval_us / 2);
        journal_writer_touch(recorder->writer);
        if (recorder->session.engine) {
            watch_poll(recorder->watch, recorder->session.engine);
            switch_watch_poll(recorder->switches, recorder->session.engine);
        }
    }
    poll_journal_writer(recorder);
    return MIN(recorder->next_poll_at, now_us + NAP_US);
}

static bool open_port(Recorder *recorder, Error *error)
{
    PortChoice choice = recorder->options->port;
    EngineOptions engine = recorder->options->engine;
    choice.may_be_down = true;
    engine.stop = &recorder->stop;
    /* After a driver reset it must be the same port, or it might be another fabric. */
    if (recorder->has_scanned && recorder->previous) {
        choice.device = recorder->previous->scan.device;
        choice.port = recorder->previous->scan.device_port;
    }
    return session_open(&recorder->session, &choice, &engine, error);
}

static void schedule_scan(Recorder *recorder, Millis took)
{
    if (!recorder->wants_scan)
        recorder->next_scan_at =
            clock_steady_us() +
            (uint64_t)incident_tracker_pause(&recorder->tracker, took, recorder->period) * 1000;
}

static void scan(Recorder *recorder)
{
    Error fault;
    recorder->alarmed = recorder->wants_scan = false;
    const Fabric *fabric = scan_fabric(recorder->session.engine, &recorder->options->scan, &fault);
    recorder->has_scanned = true;
    if (!fabric) {
        if (!recorder->stop)
            note_fault(recorder, &fault, NULL);
        /* With the local port down this costs three SMPs, so it need not back off. */
        recorder->next_scan_at = clock_steady_us() + (uint64_t)recorder->options->interval * 1000;
        return;
    }

    watch_learn(recorder->watch, fabric, fabric->scan.started);
    switch_watch_learn(recorder->switches, fabric);
    recorder->has_read_fabric = true;
    const IncidentTracker *tracker = &recorder->tracker;
    const bool is_repeat = tracker->in_incident ? tracker->scans_since_alarm
                                                : watch_view(recorder->watch).in_doubt_since;
    recorder->analysis =
        (Analysis){recorder->previous,
                   fabric,
                   recorder->options->directory,
                   .save_if_unchanged = !is_repeat || !*tracker->snapshot || !recorder->has_saved ||
                                        recorder->must_save,
                   .flap_counter = &recorder->flap_counter,
                   .removals = &recorder->removals};
    recorder->must_save = false;
    analysis_start(&recorder->analysis);
}

static void absorb_analysis(Recorder *recorder)
{
    Analysis *analysis = &recorder->analysis;
    analysis_wait(analysis);
    const Millis took = MAX(analysis->fabric->scan.finished - analysis->fabric->scan.started, 0);
    if (recorder->options->snapshot_interval)
        recorder->period = recorder->options->snapshot_interval;
    else if (!recorder->tracker.in_incident)
        recorder->period = MAX(PERIOD_MIN_MS, took * PERIOD_PER_SCAN_TIME);
    incident_tracker_scan(&recorder->tracker, analysis, watch_view(recorder->watch),
                          recorder->alarmed, recorder->period);
    if (analysis->save_failed) {
        note_fault(recorder, &analysis->failure,
                   recording_snapshot_name(analysis->fabric->scan.finished).text);
    } else {
        *recorder->last_fault.text = '\0';
        recorder->faults = (FaultFilter){0};
    }
    recorder->has_saved |= *analysis->snapshot != '\0';
    journal_writer_prune(recorder->writer, recorder->tracker.before);
    schedule_scan(recorder, took);
    analysis_free(analysis);
    fabric_free(recorder->previous);
    recorder->previous = analysis->fabric;
    analysis->fabric = NULL;
}

static void recover_port(Recorder *recorder)
{
    Error fault;
    const uint64_t now = clock_steady_us();
    const bool is_due = now >= recorder->next_poll_at;
    session_close(&recorder->session);
    watch_abandon_polls(recorder->watch);
    switch_watch_abandon_poll(recorder->switches);
    tick(recorder, now);
    if (!is_due) {
        usleep(NAP_US);
    } else if (open_port(recorder, &fault)) {
        engine_set_tick(recorder->session.engine, tick, recorder);
        on_alarm(recorder, clock_wall(), "the local port works again");
    } else {
        note_fault(recorder, &fault, NULL);
    }
}

static void run(Recorder *recorder)
{
    engine_set_tick(recorder->session.engine, tick, recorder);
    while (!recorder->stop) {
        Engine *engine = recorder->session.engine;
        const uint64_t now = clock_steady_us();
        const bool analysing = recorder->analysis.fabric;
        if (analysing && recorder->analysis.finished)
            absorb_analysis(recorder);
        else if (!engine || engine_has_failed(engine))
            recover_port(recorder);
        else if (!analysing && now >= recorder->next_scan_at)
            scan(recorder);
        else
            engine_idle(engine, analysing ? now + ANALYSIS_LOOK_US
                                          : MIN(recorder->next_scan_at, now + NAP_US));
    }
    if (recorder->analysis.fabric)
        absorb_analysis(recorder);
}

/* What has changed since the scan before would otherwise be lost. */
static void take_last_snapshot(Recorder *recorder)
{
    const Fabric *last = recorder->previous;
    if (!recorder->has_read_fabric || !recorder->session.engine ||
        engine_has_failed(recorder->session.engine) ||
        last->scan.finished - last->scan.started > LAST_SCAN_MS)
        return;
    recorder->last_scan_ends_at = clock_steady_us() + LAST_SCAN_MS * 1000ULL;
    recorder->stop = false;
    recorder->must_save = true;
    scan(recorder);
    if (recorder->analysis.fabric)
        absorb_analysis(recorder);
}

/* Takes the last snapshot for the state before the gap, so that what happened in it is reported. */
static bool resume(Recorder *recorder, PreviousRun previous_run, Error *error)
{
    const char *directory = recorder->options->directory;
    StoredSnapshot stored;
    recorder->previous = continuation_snapshot(directory, recorder->options->scan.names, &stored);
    if (recorder->previous &&
        !continuation_check_fabric(recorder->session.engine, recorder->previous, directory, error))
        return false;
    const Millis ahead = previous_run.last_alive - clock_wall();
    if (ahead > STEP_BACK_MS)
        emit_step_back(recorder,
                       label("no recorder was running, and the clock was set back by %s or more",
                             duration_label(ahead).text));
    else
        emit_gap(recorder, previous_run.last_alive, "no recorder was running");
    recorder->tracker.in_incident = recorder->tracker.routes_may_have_changed =
        previous_run.in_incident;
    if (recorder->previous && recorder->previous->origin != NONE) {
        TEXT_COPY(recorder->tracker.snapshot, stored.name);
        recorder->tracker.last_scan_started = recorder->previous->scan.started;
        watch_learn(recorder->watch, recorder->previous, previous_run.last_alive);
        AUTO(timeline_free) Timeline none =
            flap_counter_update(&recorder->flap_counter, recorder->previous);
    }
    if (ahead > 0) {
        watch_shift_clock(recorder->watch, -ahead);
        incident_tracker_shift_clock(&recorder->tracker, -ahead);
    }
    return true;
}

static RecorderResult judge(const Recorder *recorder, Error *error)
{
    if (recorder->has_saved)
        return RECORDED;
    error_set(error, "no snapshot was written: %s",
              *recorder->last_fault.text ? recorder->last_fault.text
                                         : "stopped before the first scan had ended");
    return recorder->has_read_fabric ? RECORD_CANNOT_WRITE : RECORD_NO_FABRIC;
}

static RecorderResult record_until_stopped(Recorder *recorder, Error *error)
{
    const RecorderOptions *options = recorder->options;
    const Transport *transport = recorder->session.transport;
    emit_now(recorder, EVENT_STARTED,
             label("polling every %s through %s port %u", duration_label(options->interval).text,
                   transport->device, transport->port));
    recorder->next_poll_at = clock_steady_us();
    recorder->ends_at = options->duration
                            ? recorder->next_poll_at + (uint64_t)options->duration * 1000
                            : UINT64_MAX;
    run(recorder);
    take_last_snapshot(recorder);
    poll_journal_writer(recorder);
    emit_now(recorder, EVENT_STOPPED, label("the recorder was stopped"));
    return judge(recorder, error);
}

static RecorderResult record(Recorder *recorder, PreviousRun previous_run, Error *error)
{
    if (!open_port(recorder, error))
        return RECORD_NO_FABRIC;
    recorder->watch = watch_create((WatchListener){on_watched, on_alarm, scan_soon, recorder});
    recorder->switches = switch_watch_create(scan_soon, recorder);
    recorder->tracker = (IncidentTracker){emit, recorder, .interval = recorder->options->interval};
    const RecorderResult result = !previous_run.last_alive || resume(recorder, previous_run, error)
                                      ? record_until_stopped(recorder, error)
                                      : RECORD_REFUSED;
    session_close(&recorder->session);
    watch_destroy(recorder->watch);
    switch_watch_destroy(recorder->switches);
    removals_free(&recorder->removals);
    fabric_free(recorder->previous);
    flap_counter_free(&recorder->flap_counter);
    return result;
}

RecorderResult recorder_run(const RecorderOptions *options, Error *error)
{
    Recorder recorder = {.options = options, .period = PERIOD_MIN_MS};
    if (!(recorder.printer = printer_start(options->print_fd, options->print_format, error)))
        return RECORD_CANNOT_WRITE;
    PreviousRun previous_run;
    Error unwritten;
    recorder.writer =
        journal_writer_start(options->directory, options->budget_bytes, &previous_run, error);
    RecorderResult result =
        recorder.writer ? record(&recorder, previous_run, error) : RECORD_CANNOT_WRITE;
    /* The journal is whole, and the lock free, before a reader is waited for. */
    bool written = !recorder.writer || journal_writer_finish(recorder.writer, &unwritten);
    written &= printer_finish(recorder.printer, options->engine.stop, &unwritten);
    if (result == RECORDED && !written) {
        *error = unwritten;
        result = RECORD_CANNOT_WRITE;
    }
    return result;
}
