#include "src/record/watch.h"

#include "topo/model/labels.h"
#include "topo/parts/sms.h"

#define ELECTION_HELD_POLLS 3 /* time for the old master to be seen stepping down */
#define FORMER_SMS_MAX 8      /* they are polled, so that a comeback is seen at once */

typedef struct {
    Poll poll;
    Watch *watch;
    Label name;
    SmState state; /* as last reported; SM_UNKNOWN if it is gone */
    uint8_t priority;
    bool priority_is_unknown;
    bool has_answered; /* a poll, as master */
    Millis confirmed_at, asked_at;
    Millis missed_at; /* its port stopped answering, and only a scan can tell why; or 0 */
    Millis silent_at; /* its port answers and claims an SM, which has not answered since; or 0 */
    uint64_t silent_at_us; /* the same by the engine's clock, which is steady */
    uint64_t asked_at_us;
    Millis elected_at; /* it answered as master while another still counted as one; or 0 */
    /* When it was seen to begin discovering, or a scan found it master before any poll; or 0. */
    Millis changing_at;
    unsigned polls_held;
} Watched;

struct Watch {
    WatchListener listener;
    ARRAY(Watched *) sms;
    bool has_baseline, has_two_masters;
    Millis last_scan_started, last_loss_at;
    Poll own;
    Label own_name;
    Port own_port; /* as last reported */
    Millis own_confirmed_at, own_asked_at;
    Millis own_changed_at; /* a scan found another SM LID there before any poll; or 0 */
};

Watch *watch_create(WatchListener listener)
{
    Watch *watch = NEW(Watch, 1);
    watch->listener = listener;
    return watch;
}

void watch_destroy(Watch *watch)
{
    ARRAY_EACH (Watched *, sm, watch->sms)
        free(*sm);
    ARRAY_FREE(watch->sms);
    free(watch);
}

/* The first of the polls that it has missed in a row, or 0. */
static Millis first_miss(const Watched *sm)
{
    return sm->silent_at ? sm->silent_at : sm->missed_at;
}

static Millis oldest_open_poll(const Watch *watch)
{
    Millis oldest = 0;
    ARRAY_EACH (Watched *const, sm, watch->sms) {
        const Millis since = first_miss(*sm)    ? first_miss(*sm)
                             : (*sm)->poll.busy ? (*sm)->asked_at
                                                : 0;
        if ((*sm)->state != SM_UNKNOWN && since && (!oldest || since < oldest))
            oldest = since;
    }
    return oldest;
}

/* An incident starts with the oldest poll that may yet turn out to have missed. */
static void raise_alarm(const Watch *watch, Millis time, const char *reason)
{
    const Millis oldest = oldest_open_poll(watch);
    watch->listener.alarm(watch->listener.context, oldest ? MIN(time, oldest) : time, reason);
}

static void announce(const Watch *watch, Event event)
{
    raise_alarm(watch, event.time, event.detail);
    watch->listener.event(watch->listener.context, event);
}

static const char *symptom_of(EventCause cause)
{
    if (cause == LOSS_EXITED)
        return "its port no longer claims to run an SM";
    return cause == LOSS_HUNG ? "it does not answer, though its port still claims to run an SM"
                              : "its port has left the fabric";
}

static void report(Watched *sm, SmState state, uint8_t priority, Millis time, EventCause cause)
{
    Watch *watch = sm->watch;
    const char *name = sm->name.text;
    EventKind kind = CHANGE_SM;
    Label detail;
    if (sm->state == SM_MASTER && state != SM_MASTER) {
        kind = EVENT_MASTER_LOST;
        detail = state == SM_UNKNOWN
                     ? label("the master on %s is lost: %s", name, symptom_of(cause))
                     : label("the master on %s stepped down to %s", name, sm_state_name(state));
        cause = state == SM_UNKNOWN       ? cause
                : state == SM_DISCOVERING ? LOSS_UNKNOWN
                                          : LOSS_HANDOVER;
        watch->last_loss_at = time;
    } else if (state == SM_MASTER && sm->state != SM_MASTER) {
        kind = EVENT_MASTER_ELECTED;
        detail = label("%s is master, with priority %u", name, priority);
        time = MAX(time, watch->last_loss_at);
    } else if (state == SM_UNKNOWN) {
        detail =
            label("the %s SM on %s is lost: %s", sm_state_name(sm->state), name, symptom_of(cause));
    } else {
        detail =
            label("the SM on %s is %s with priority %u; it was %s", name, sm_state_name(state),
                  priority, sm->state == SM_UNKNOWN ? "not answering" : sm_state_name(sm->state));
    }
    Event event =
        event_make(kind, sm->confirmed_at, time, sm->poll.node_guid, name, "%s", detail.text);
    event.cause = cause;
    sm->state = state;
    sm->changing_at = state == SM_DISCOVERING ? time : 0;
    sm->priority = priority;
    sm->missed_at = sm->silent_at = sm->elected_at = 0;
    sm->confirmed_at = MAX(sm->confirmed_at, sm->asked_at);
    announce(watch, event);
}

/* Keeps "lost" ahead of "elected" when both show in one round of polls. */
static void settle_elections(Watch *watch)
{
    ARRAY_EACH (Watched *, each, watch->sms) {
        Watched *winner = *each;
        bool rival = false;
        for (size_t i = 0; winner->elected_at && i < watch->sms.count; i++) {
            Watched *other = watch->sms.items[i];
            if (other->state == SM_MASTER && other->missed_at)
                report(other, SM_UNKNOWN, 0, first_miss(other), LOSS_UNREACHABLE);
            else if (other->state == SM_MASTER && other->silent_at &&
                     winner->polls_held >= ELECTION_HELD_POLLS)
                report(other, SM_UNKNOWN, 0, other->silent_at, LOSS_HUNG);
            rival |= other->state == SM_MASTER && (winner->polls_held < ELECTION_HELD_POLLS ||
                                                   other->confirmed_at < winner->elected_at);
        }
        if (winner->elected_at && !rival)
            report(winner, SM_MASTER, winner->poll.sm.priority, winner->elected_at, EVENT_NO_CAUSE);
    }
}

static void observe(Watched *sm, SmState state, uint8_t priority, Millis time, EventCause cause)
{
    if (state == SM_MASTER && sm->state != SM_MASTER) {
        sm->polls_held = sm->elected_at ? sm->polls_held + 1 : 0;
        sm->missed_at = 0;
        if (!sm->elected_at) {
            sm->elected_at = time;
            raise_alarm(sm->watch, time, label("%s became master", sm->name.text).text);
        }
    } else if (state != sm->state || (state != SM_UNKNOWN && priority != sm->priority)) {
        report(sm, state, priority, time, cause);
    } else {
        sm->confirmed_at = MAX(sm->confirmed_at, sm->asked_at);
        sm->missed_at = sm->elected_at = 0;
    }
    settle_elections(sm->watch);
}

static void emit_slowness(const Watched *sm, Label detail)
{
    /* After the first miss, so that it falls within an incident that is dated from there. */
    const Millis time = MAX(clock_wall(), sm->silent_at + 1);
    const WatchListener *listener = &sm->watch->listener;
    listener->event(listener->context,
                    event_make(EVENT_SM_SLOW, sm->confirmed_at, time, sm->poll.node_guid,
                               sm->name.text, "%s", detail.text));
}

static Millis silence_so_far(const Watched *sm)
{
    return (Millis)((engine_now(sm->poll.engine) - sm->silent_at_us) / 1000);
}

/* OpenSM answers nothing while it holds its lock to compute routes. */
static void on_sm_silent(Watched *sm)
{
    if (!sm->silent_at) {
        sm->silent_at = sm->missed_at ? sm->missed_at : sm->asked_at;
        sm->silent_at_us = sm->asked_at_us;
        emit_slowness(sm, label("the %s SM on %s does not answer, though its port still claims "
                                "one: it may only be busy",
                                sm_state_name(sm->state), sm->name.text));
        sm->watch->listener.sm_slow(sm->watch->listener.context);
    }
    sm->missed_at = sm->elected_at = 0;
    if (silence_so_far(sm) >= SM_PATIENCE_MS)
        observe(sm, SM_UNKNOWN, 0, sm->silent_at, LOSS_HUNG);
    else
        settle_elections(sm->watch);
}

static void on_sm_answered(Watched *sm)
{
    if (sm->silent_at)
        emit_slowness(sm, label("the SM on %s answers again after %s: it was slow, not lost",
                                sm->name.text, duration_label(silence_so_far(sm)).text));
    sm->silent_at = 0;
    if (sm->priority_is_unknown)
        sm->priority = sm->poll.sm.priority;
    sm->priority_is_unknown = false;
    sm->has_answered = sm->poll.sm.state == SM_MASTER;
    observe(sm, sm->poll.sm.state, sm->poll.sm.priority, clock_wall(), EVENT_NO_CAUSE);
}

static void on_sm_polled(Poll *poll)
{
    Watched *sm = poll->context;
    if (poll->result == POLL_SM_ANSWERED) {
        on_sm_answered(sm);
    } else if (poll->result == POLL_SM_SILENT && sm->state != SM_UNKNOWN) {
        on_sm_silent(sm);
    } else if (poll->result != POLL_PORT_SILENT) {
        observe(sm, SM_UNKNOWN, 0, first_miss(sm) ? first_miss(sm) : sm->asked_at, LOSS_EXITED);
    } else if (sm->silent_at && silence_so_far(sm) >= SM_PATIENCE_MS) {
        observe(sm, SM_UNKNOWN, 0, sm->silent_at, LOSS_HUNG);
    } else if (sm->state != SM_UNKNOWN && !sm->missed_at) {
        /* The fault may be anywhere on the way there, or at this end. */
        sm->missed_at = sm->asked_at;
        raise_alarm(sm->watch, sm->missed_at,
                    label("the route to the SM on %s stopped answering", sm->name.text).text);
        settle_elections(sm->watch);
    }
}

static void on_own_port_polled(Poll *poll)
{
    Watch *watch = poll->context;
    if (poll->result == POLL_PORT_SILENT)
        return;
    const Port was = watch->own_port, *now = &poll->port;
    const Millis since = watch->own_confirmed_at;
    const char *name = watch->own_name.text;
    watch->own_port = *now;
    watch->own_changed_at = 0;
    watch->own_confirmed_at = watch->own_asked_at;
    if (was.state && now->state && was.state != now->state)
        announce(watch, event_make(CHANGE_PORT_STATE, since, clock_wall(), poll->node_guid, name,
                                   "the recorder's own port went from %s to %s",
                                   port_state_name(was.state), port_state_name(now->state)));
    if (was.has_sm_lid && was.sm_lid != now->sm_lid)
        announce(watch, event_make(CHANGE_SM, since, clock_wall(), poll->node_guid, name,
                                   "the SM LID of the recorder's port went from %s to %s",
                                   lid_label(was.sm_lid).text, lid_label(now->sm_lid).text));
}

/* An election is reported beside another master only once both have answered again. */
static void look_for_two_masters(Watch *watch, Millis now)
{
    const Watched *masters[2];
    size_t count = 0;
    ARRAY_EACH (Watched *const, sm, watch->sms)
        if ((*sm)->state == SM_MASTER && count < COUNT_OF(masters))
            masters[count++] = *sm;
    if (count < COUNT_OF(masters))
        watch->has_two_masters = false;
    if (count < COUNT_OF(masters) || watch->has_two_masters || !masters[0]->has_answered ||
        !masters[1]->has_answered || first_miss(masters[0]) || first_miss(masters[1]))
        return;
    watch->has_two_masters = true;
    announce(watch, event_make(EVENT_TWO_MASTERS, now, now, masters[1]->poll.node_guid,
                               masters[1]->name.text, "%s and %s are both master",
                               masters[0]->name.text, masters[1]->name.text));
}

void watch_poll(Watch *watch, Engine *engine)
{
    const Millis now = clock_wall();
    look_for_two_masters(watch, now);
    if (watch->has_baseline && !watch->own.busy) {
        watch->own_asked_at = now;
        poll_port(engine, &watch->own);
    }
    ARRAY_EACH (Watched *, sm, watch->sms) {
        if (!(*sm)->poll.busy && watch->own_port.link != LINK_NONE) {
            (*sm)->asked_at = now;
            (*sm)->asked_at_us = engine_now(engine);
            poll_sm(engine, &(*sm)->poll);
        }
    }
}

static Watched *find_watched(const Watch *watch, uint64_t port_guid)
{
    ARRAY_EACH (Watched *const, sm, watch->sms)
        if ((*sm)->poll.port_guid == port_guid)
            return *sm;
    return NULL;
}

/* A recording may begin while the master is busy. Its ports still name it. */
static bool is_silent_master(const Fabric *fabric, const Sm *sm)
{
    return sm->state == SM_UNKNOWN && !fabric_master(fabric) &&
           port_owns_lid(fabric_port(fabric, sm->port),
                         fabric_port(fabric, fabric->origin)->sm_lid);
}

static void learn_new_sm(Watch *watch, const Fabric *fabric, const Sm *found, Millis valid_until)
{
    const Port *port = fabric_port(fabric, found->port);
    Watched *sm = NEW(Watched, 1);
    *sm = (Watched){.poll = {.done = on_sm_polled, .context = sm, .sm = *found},
                    .watch = watch,
                    .name = port_label(fabric, port),
                    .state = is_silent_master(fabric, found) ? SM_MASTER : found->state,
                    .priority = found->priority,
                    .priority_is_unknown = found->state == SM_UNKNOWN,
                    .confirmed_at = valid_until};
    if (!poll_aim(&sm->poll, fabric, port)) {
        free(sm);
        return;
    }
    ARRAY_PUSH(watch->sms, sm);
    if (watch->has_baseline) {
        sm->state = SM_UNKNOWN;
        sm->confirmed_at = watch->last_scan_started;
        observe(sm, found->state, found->priority, fabric->scan.finished, EVENT_NO_CAUSE);
    }
}

static void forget_oldest_former_sms(Watch *watch)
{
    size_t former = 0, kept = 0;
    ARRAY_EACH (Watched *const, sm, watch->sms)
        former += (*sm)->state == SM_UNKNOWN;
    ARRAY_EACH (Watched *const, sm, watch->sms) {
        if (former > FORMER_SMS_MAX && (*sm)->state == SM_UNKNOWN && !(*sm)->poll.busy) {
            free(*sm);
            former--;
        } else {
            watch->sms.items[kept++] = *sm;
        }
    }
    watch->sms.count = kept;
}

void watch_learn(Watch *watch, const Fabric *fabric, Millis valid_until)
{
    ARRAY_EACH (Watched *, each, watch->sms) {
        Watched *sm = *each;
        const Port *port = fabric_find_port(fabric, sm->poll.port_guid);
        const bool in_reach = port && port->has_lid && poll_aim(&sm->poll, fabric, port);
        if (!in_reach && sm->missed_at && sm->missed_at <= fabric->scan.finished)
            observe(sm, SM_UNKNOWN, 0, first_miss(sm), LOSS_UNREACHABLE);
    }
    ARRAY_EACH (const Sm, found, *fabric_sms(fabric)) {
        Watched *sm = find_watched(watch, fabric_port(fabric, found->port)->guid);
        if (!sm)
            learn_new_sm(watch, fabric, found, valid_until);
        else if (found->state == SM_MASTER && sm->state != SM_MASTER && !sm->changing_at)
            sm->changing_at = fabric->scan.finished;
    }
    forget_oldest_former_sms(watch);

    const Port *origin = fabric_port(fabric, fabric->origin);
    poll_aim(&watch->own, fabric, origin);
    watch->own_name = port_label(fabric, origin);
    if (!watch->has_baseline) {
        watch->own.done = on_own_port_polled;
        watch->own.context = watch;
        watch->own_port = *origin;
        watch->own_confirmed_at = valid_until;
    }
    const bool has_new_sm_lid = origin->has_sm_lid && origin->sm_lid != watch->own_port.sm_lid;
    watch->own_changed_at = has_new_sm_lid ? fabric->scan.finished : 0;
    watch->has_baseline = true;
    watch->last_scan_started = fabric->scan.started;
}

void watch_abandon_polls(Watch *watch)
{
    watch->own.busy = false;
    ARRAY_EACH (Watched *, sm, watch->sms)
        (*sm)->poll.busy = false;
}

void watch_shift_clock(Watch *watch, Millis step)
{
    Millis *own[] = {&watch->last_scan_started, &watch->last_loss_at, &watch->own_confirmed_at,
                     &watch->own_asked_at, &watch->own_changed_at};
    times_shift(own, COUNT_OF(own), step);
    ARRAY_EACH (Watched *, each, watch->sms) {
        Watched *sm = *each;
        Millis *times[] = {&sm->confirmed_at, &sm->asked_at,   &sm->missed_at,
                           &sm->silent_at,    &sm->elected_at, &sm->changing_at};
        times_shift(times, COUNT_OF(times), step);
    }
}

/* A discovering SM is about to be master or standby, which belongs to the same incident. */
static Millis doubt_of(const Watched *sm)
{
    if (first_miss(sm) || sm->elected_at)
        return first_miss(sm) ? first_miss(sm) : sm->elected_at;
    return clock_wall() - sm->changing_at < SM_PATIENCE_MS ? sm->changing_at : 0;
}

SmView watch_view(const Watch *watch)
{
    SmView view = {.in_doubt_since = watch->own_changed_at, .open_since = oldest_open_poll(watch)};
    ARRAY_EACH (Watched *const, sm, watch->sms) {
        const Millis since = doubt_of(*sm);
        if (since && (!view.in_doubt_since || since < view.in_doubt_since))
            view.in_doubt_since = since;
        view.has_master |= (*sm)->state == SM_MASTER;
    }
    return view;
}
