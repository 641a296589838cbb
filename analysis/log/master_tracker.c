#include "analysis/log/master_tracker.h"

#include "analysis/log/failover_events.h"
#include "analysis/log/missed_polls.h"
#include "topo/model/labels.h"

#define SKEW_REPORTED_MS 2000
#define RIVALRY_MS 60000 /* a sweep sooner after the takeover may be a clock that is ahead */

struct MasterTracker {
    EventBuilder *builder;
    uint32_t master;           /* a writer, or NONE */
    uint32_t rival;            /* one that was master before it, and still is; or NONE */
    MissedPolls *missed_polls; /* by writer */
    Failover failover;
    size_t reported;
    bool skew_reported;
    MasterTerms terms;
};

MasterTracker *master_tracker_create(EventBuilder *builder)
{
    MasterTracker *tracker = NEW(MasterTracker, 1);
    *tracker = (MasterTracker){builder, NONE, NONE, NEW(MissedPolls, builder->logs->writers.count),
                               .failover = {.old = NONE, .successor = NONE}};
    return tracker;
}

/* `next`: when the next change begins, or 0 at the end. */
static void emit_failover(MasterTracker *tracker, Millis next)
{
    Failover failover = tracker->failover;
    EventBuilder *builder = tracker->builder;
    tracker->failover = (Failover){.old = NONE, .successor = NONE};
    if (failover.deferred_at && failover.loss != &loss_handed_over && !failover.elected_at) {
        failover.elected_at = MAX(failover.lost_at, failover.deferred_at);
        failover.successor_source = failover.source;
    }
    const Millis first = failover.loss ? failover.lost_at : failover.elected_at;
    const bool has_no_successor = failover.loss == &loss_handed_over && !failover.elected_at;
    const Millis last = failover.elected_at ? MAX(failover.elected_at, failover.up_at)
                        : has_no_successor  ? first
                                            : INT64_MAX;
    if (!first || !window_meets(builder->window, first, last))
        return;
    if (tracker->reported++ >= LIMIT_LOG_TERMS) {
        event_builder_has_room(builder, LIMIT_LOG_EVENTS, first);
        return;
    }
    if (failover.loss)
        failover_emit_loss(tracker->builder, &failover);
    if (failover.elected_at)
        failover_emit_election(tracker->builder, &failover, next);
    if (has_no_successor)
        event_builder_add(builder, EVENT_INCIDENT_CLOSED, first, 0, (Label){""},
                          label("no successor's log is given"), failover.source);
}

static bool is_vacant(const MasterTracker *tracker)
{
    return tracker->failover.loss && !tracker->failover.elected_at;
}

/* The writer's, if it is one of the last two. */
static MasterTerm *latest_term(const MasterTracker *tracker, uint32_t writer)
{
    for (size_t back = 1; back <= MIN(tracker->terms.count, 2); back++)
        if (tracker->terms.items[tracker->terms.count - back].writer == writer)
            return &tracker->terms.items[tracker->terms.count - back];
    return NULL;
}

static void end_term_of(MasterTracker *tracker, uint32_t writer, Millis time, bool is_exact)
{
    MasterTerm *term = latest_term(tracker, writer);
    if (!term || term->until)
        return;
    term->until = MAX(time, term->from);
    term->ended = is_exact;
    if (!window_meets(tracker->builder->window, term->from, is_exact ? term->until : INT64_MAX)) {
        free(term->name);
        *term = tracker->terms.items[--tracker->terms.count];
    }
}

static void end_term(MasterTracker *tracker, Millis time, bool is_exact)
{
    end_term_of(tracker, tracker->master, time, is_exact);
    tracker->master = NONE;
}

static void emit_rivalry(MasterTracker *tracker, EventKind kind, Millis time, uint32_t writer,
                         Label detail, const char *source)
{
    if (time <= tracker->builder->window.until && event_builder_has_room(tracker->builder, 0, time))
        event_builder_add(tracker->builder, kind, time, sm_guid_of(tracker->builder, writer),
                          writer == NONE ? (Label){""} : sm_name_of(tracker->builder, writer),
                          detail, source);
}

/* `old` has not stepped down for `new`. */
static void begin_rivalry(MasterTracker *tracker, uint32_t old, uint32_t new, Millis time,
                          const char *why, const char *source)
{
    const Label detail =
        label("%s and %s are both master: %s", sm_name_of(tracker->builder, old).text,
              sm_name_of(tracker->builder, new).text, why);
    MasterTerm *term = latest_term(tracker, old);
    if (term)
        term->until = 0;
    tracker->rival = old;
    emit_rivalry(tracker, EVENT_INCIDENT_OPENED, time, NONE, detail, source);
    emit_rivalry(tracker, EVENT_TWO_MASTERS, time, new, detail, source);
}

/* One of the two masters has left that state. */
static void end_rivalry(MasterTracker *tracker, const LogEntry *entry)
{
    const uint32_t writer = entry->stream->writer;
    end_term_of(tracker, writer, entry->time, true);
    tracker->master = tracker->master == writer ? tracker->rival : tracker->master;
    tracker->rival = NONE;
    emit_rivalry(tracker, EVENT_INCIDENT_CLOSED, entry->time, NONE, label("there is one master"),
                 entry->source);
}

static void begin_term(MasterTracker *tracker, const LogEntry *entry, bool is_exact)
{
    const uint32_t writer = tracker->master = entry->stream->writer;
    if (tracker->terms.count < LIMIT_LOG_TERMS)
        ARRAY_PUSH(tracker->terms,
                   (MasterTerm){mem_copy_text(sm_name_of(tracker->builder, writer).text),
                                resolver_node_guid(tracker->builder->resolver,
                                                   sm_guid_of(tracker->builder, writer)),
                                entry->source, entry->time, .began = is_exact, .writer = writer});
}

static void lose_master(MasterTracker *tracker, const Loss *loss, Millis last_sign, Millis time,
                        const char *source)
{
    const uint32_t old = tracker->master;
    emit_failover(tracker, time);
    tracker->failover =
        (Failover){loss, old, NONE, source, .last_sign = last_sign, .lost_at = time};
    end_term(tracker, time, true);
}

static Millis master_seen(const MasterTracker *tracker, const LogEntry *entry)
{
    const SmStatus *statuses = tracker->builder->statuses;
    /* Without the master's log, only the standby's last line shows a time when all was well. */
    const Millis seen = tracker->master != NONE ? statuses[tracker->master].last_seen
                                                : statuses[entry->stream->writer].last_seen;
    return seen ? MIN(seen, entry->time) : entry->time;
}

/* Takes the missed polls of a standby that gave up. The master may have logged its own end by then.
 */
static void lose_after_missed_polls(MasterTracker *tracker, MissedPolls *polls)
{
    Failover *failover = &tracker->failover;
    const Millis began = missed_polls_began(polls);
    if (!is_vacant(tracker)) {
        const bool has_log = tracker->master != NONE;
        const bool goes_on =
            has_log && tracker->builder->statuses[tracker->master].last_seen > began;
        lose_master(tracker,
                    polls->master_left  ? &loss_port_left
                    : polls->is_refused ? &loss_refused
                    : goes_on           ? &loss_log_continues
                    : has_log           ? &loss_silent
                                        : &loss_unseen,
                    missed_polls_last_sign(polls), began, polls->source);
    } else if (began < failover->lost_at) {
        failover->lost_at = began;
        failover->last_sign = missed_polls_last_sign(polls);
    }
    failover->polls = *polls;
    *polls = (MissedPolls){0};
}

static void check_skew(MasterTracker *tracker, Millis stepped_down, Millis took_over,
                       const char *successor_source)
{
    if (llabs(stepped_down - took_over) <= SKEW_REPORTED_MS || tracker->skew_reported)
        return;
    tracker->skew_reported = true;
    strings_add(tracker->builder->notes,
                "the two halves of the handover at %s are %s apart, so the "
                "hosts' clocks may differ; --log-shift can add %+.1f s to %s",
                time_label(took_over).text, duration_label(llabs(stepped_down - took_over)).text,
                (double)(stepped_down - took_over) / 1000, successor_source);
}

static void elect(MasterTracker *tracker, const LogEntry *entry)
{
    Failover *failover = &tracker->failover;
    if (!is_vacant(tracker))
        emit_failover(tracker, entry->time);
    failover->successor = entry->stream->writer;
    failover->successor_source = entry->source;
    failover->successor_in_syslog = entry->stream->via != VIA_FILE;
    failover->elected_at = MAX(entry->time, failover->lost_at);
    begin_term(tracker, entry, true);
}

/* From standby, OpenSM becomes master at once only by a handover; otherwise it first discovers. */
static void on_master(MasterTracker *tracker, const LogEntry *entry, const SmStatus *status)
{
    Failover *failover = &tracker->failover;
    MissedPolls *polls = &tracker->missed_polls[entry->stream->writer];
    if (tracker->master == entry->stream->writer || tracker->rival == entry->stream->writer)
        return;
    if (tracker->master != NONE && !polls->misses && status->has_met_other_key) {
        begin_rivalry(tracker, tracker->master, entry->stream->writer, entry->time,
                      "they have different SM_Keys, and ignore each other", entry->source);
        *polls = (MissedPolls){0};
        elect(tracker, entry);
        return;
    }
    if (is_vacant(tracker) && failover->deferred_at && failover->old == entry->stream->writer)
        emit_failover(tracker, entry->time);
    if (is_vacant(tracker) && failover->loss == &loss_handed_over) {
        if (polls->misses || entry->time - failover->lost_at > HANDOVER_MS) {
            emit_failover(tracker, entry->time);
        } else if (polls->gave_up) {
            failover->loss = &loss_all_standby;
            *polls = (MissedPolls){0};
        } else {
            check_skew(tracker, failover->lost_at, entry->time, entry->source);
        }
    }
    if (polls->gave_up)
        lose_after_missed_polls(tracker, polls);
    else if (!is_vacant(tracker) && status->state == SM_STANDBY)
        lose_master(tracker, &loss_handed_over, entry->time, entry->time, entry->source);
    else if (!is_vacant(tracker) && tracker->master != NONE)
        lose_master(tracker, &loss_silent, master_seen(tracker, entry), entry->time, entry->source);
    elect(tracker, entry);
}

static void on_sweep(MasterTracker *tracker, const LogEntry *entry, const SmStatus *status)
{
    Failover *failover = &tracker->failover;
    const uint32_t writer = entry->stream->writer;
    if (tracker->master == NONE && (status->state == SM_MASTER || status->state == SM_UNKNOWN ||
                                    entry->kind == FACT_SUBNET_UP)) {
        if (!is_vacant(tracker))
            begin_term(tracker, entry, false);
        else if (entry->kind == FACT_SUBNET_UP && writer != failover->old)
            elect(tracker, entry);
    }
    if (entry->kind == FACT_SUBNET_UP && failover->successor == writer && !failover->up_at &&
        (!failover->successor_in_syslog || entry->stream->via != VIA_FILE))
        failover->up_at = MAX(entry->time, failover->elected_at);
}

/* What the old master logs after it was replaced may say what had become of it. */
static void explain_loss(MasterTracker *tracker, const LogEntry *entry, const SmStatus *status)
{
    Failover *failover = &tracker->failover;
    const bool was_missed = failover->polls.gave_up;
    if (!failover->loss || failover->old != entry->stream->writer || status->state != SM_MASTER ||
        !failover->elected_at || failover->successor == failover->old)
        return;
    const bool is_unexplained =
        failover->loss == &loss_silent || failover->loss == &loss_log_continues;
    if (!was_missed && is_unexplained && shows_a_master(entry) && tracker->rival == NONE &&
        entry->time - failover->elected_at > RIVALRY_MS) {
        failover->loss = NULL;
        begin_rivalry(tracker, failover->old, failover->successor, failover->elected_at,
                      "the first goes on sweeping", failover->successor_source);
    } else if (entry->kind == FACT_STANDBY && !was_missed &&
               entry->time - failover->elected_at <= HANDOVER_MS) {
        failover->loss = &loss_handed_over;
        failover->last_sign = failover->lost_at;
        check_skew(tracker, entry->time, failover->elected_at, failover->successor_source);
    } else if (is_unexplained) {
        failover->loss = entry->kind == FACT_STARTED     ? &loss_crashed
                         : entry->kind == FACT_PORT_DOWN ? &loss_port_down
                         : entry->kind == FACT_STANDBY   ? &loss_hung
                                                         : &loss_log_continues;
    }
}

static void emit_change_of_state(MasterTracker *tracker, const LogEntry *entry,
                                 const SmStatus *status, const char *change)
{
    EventBuilder *builder = tracker->builder;
    /* The version is logged twice. */
    const bool is_repeat = entry->kind == FACT_STARTED && status->is_fresh &&
                           llabs(entry->time - status->last_seen) < SKEW_REPORTED_MS;
    if (is_repeat || !window_holds(builder->window, entry->time) ||
        !event_builder_has_spare_room(builder, entry->time))
        return;
    const bool never_started =
        entry->kind == FACT_EXITING && status->is_fresh && status->has_failed;
    const Label name = sm_name_of(tracker->builder, entry->stream->writer);
    event_builder_add(
        builder, CHANGE_SM, entry->time, sm_guid_of(tracker->builder, entry->stream->writer), name,
        label("the SM on %s %s", name.text, never_started ? "could not start" : change),
        entry->source);
}

static void on_change_of_state(MasterTracker *tracker, const LogEntry *entry,
                               const SmStatus *status)
{
    static const struct {
        const char *change;
        const Loss *loss; /* if it was the master */
    } changes[FACT_LAST_OF_STATE + 1] = {
        [FACT_STARTED] = {"started", &loss_crashed},
        [FACT_DISCOVERING] = {NULL, &loss_rediscovers},
        [FACT_STANDBY] = {"is standby", &loss_handed_over},
        [FACT_INACTIVE] = {"was told to be inactive", &loss_rediscovers},
        [FACT_EXITING] = {"was stopped", &loss_stopped},
        [FACT_PORT_DOWN] = {"found its own port down", &loss_port_down},
        [FACT_PORT_UP] = {"found its own port up again", NULL},
    };
    EventBuilder *builder = tracker->builder;
    const FactKind kind = entry->kind;
    const uint32_t writer = entry->stream->writer;
    MissedPolls *polls = &tracker->missed_polls[writer];
    if (kind == FACT_DISCOVERING && !status->port_is_down &&
        (status->state == SM_STANDBY || (status->state == SM_UNKNOWN && polls->misses))) {
        const MissedPolls ended = missed_polls_give_up(polls, entry, master_seen(tracker, entry));
        missed_polls_emit(builder, &ended, "did not take over");
        return;
    }
    missed_polls_emit(builder, polls, "did not take over");
    *polls = (MissedPolls){0};
    if (kind == FACT_STANDBY && is_vacant(tracker) && tracker->failover.old == writer &&
        !tracker->failover.deferred_at)
        tracker->failover.deferred_at = entry->time;
    const bool ends_rivalry = tracker->rival != NONE && changes[kind].loss &&
                              (tracker->master == writer || tracker->rival == writer);
    const bool ends_term = !ends_rivalry && tracker->master == writer && changes[kind].loss;
    if (ends_term) {
        const bool is_found_later = kind == FACT_STARTED || kind == FACT_PORT_DOWN;
        lose_master(tracker, changes[kind].loss, is_found_later ? status->last_seen : entry->time,
                    entry->time, entry->source);
    }
    if ((!ends_term || kind == FACT_STARTED) && changes[kind].change)
        emit_change_of_state(tracker, entry, status, changes[kind].change);
    if (ends_rivalry)
        end_rivalry(tracker, entry);
}

bool is_missed_poll(const EventBuilder *builder, const LogEntry *entry)
{
    const SmState state = sm_status_of(builder, entry)->state;
    /* A master asks the other SMs too. */
    return entry->kind == FACT_MISS &&
           (state == SM_STANDBY ||
            (state == SM_UNKNOWN && builder->discovers_first[entry->stream->writer]));
}

void master_tracker_take(MasterTracker *tracker, const LogEntry *entry)
{
    EventBuilder *builder = tracker->builder;
    const SmStatus *status = sm_status_of(builder, entry);
    MissedPolls *polls = &tracker->missed_polls[entry->stream->writer];
    explain_loss(tracker, entry, status);
    if (entry->kind == FACT_MASTER) {
        on_master(tracker, entry, status);
    } else if (entry->kind <= FACT_LAST_OF_STATE) {
        on_change_of_state(tracker, entry, status);
    } else if (is_missed_poll(builder, entry)) {
        const MissedPolls ended = missed_polls_add(polls, entry, master_seen(tracker, entry));
        missed_polls_emit(builder, &ended, "did not take over");
    } else if (shows_a_master(entry)) {
        on_sweep(tracker, entry, status);
    } else if (entry->kind == FACT_LEFT && polls->gave_up) {
        const ResolvedPort polled = missed_polls_target(builder, polls);
        const uint64_t guid = entry->kept->fact.guid;
        polls->master_left |= guid == sm_guid_of(tracker->builder, tracker->master) ||
                              (polled.port && guid == polled.port->guid);
    }
}

/* For a standby whose log ends before it has taken over. It also leaves standby over troubles of
 * its own. */
static bool shows_a_loss(const MasterTracker *tracker, const MissedPolls *polls)
{
    const Failover *failover = &tracker->failover;
    const bool goes_on = tracker->master != NONE &&
                         tracker->builder->statuses[tracker->master].last_seen > polls->first_miss;
    return polls->misses && polls->gave_up > failover->elected_at && !goes_on &&
           !(is_vacant(tracker) && failover->old == polls->writer);
}

MasterTerms master_tracker_finish(MasterTracker *tracker)
{
    EventBuilder *builder = tracker->builder;
    for (uint32_t writer = 0; writer < builder->logs->writers.count; writer++) {
        MissedPolls *polls = &tracker->missed_polls[writer];
        if (shows_a_loss(tracker, polls))
            lose_after_missed_polls(tracker, polls);
        missed_polls_emit(builder, polls, "logged no more");
    }
    emit_failover(tracker, 0);
    if (tracker->rival != NONE)
        end_term_of(tracker, tracker->rival, builder->statuses[tracker->rival].last_seen, false);
    if (tracker->master != NONE)
        end_term(tracker, builder->statuses[tracker->master].last_seen, false);
    const MasterTerms terms = tracker->terms;
    free(tracker->missed_polls);
    free(tracker);
    return terms;
}
