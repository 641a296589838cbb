#include "mad/engine/engine.h"

#include "mad/engine/schedule.h"

/* OpenSM's timeout. Seven tries at 5% loss fail less than once in a billion queries. */
#define DEFAULT_TIMEOUT_MS 200
#define DEFAULT_RETRIES 6
#define DEFAULT_WINDOW 8

#define LAST_TRY_FACTOR 4
#define POLL_TRIES 3
#define DEADLINE_GRACE_US 20000 /* lets the kernel report first; some failures it never reports */
#define BUSY_REPLIES_MAX 16
#define BUSY_PAUSE_US 2000
#define BUSY_PAUSE_MAX_US 128000
#define SILENT_RUN_MAX 2 /* after so many, a node's other queries of that kind fail unasked */
#define WINDOW_MIN 2
#define ANSWERS_PER_GROWTH 4   /* times the window */
#define LONGEST_WAIT_US 100000 /* between looks at the stop flag */
#define LAST_LOOK_US 4000      /* for a reply, once a deadline has passed */
#define LAST_LOOKS_MAX (4 * WINDOW_MAX)
#define SLOT_BITS 8

struct Engine {
    Transport *transport;
    EngineOptions options;
    Schedule schedule;
    Ticket *slots[WINDOW_MAX]; /* a TID ends in the number of its slot */
    uint32_t in_flight, window, answers_since_change, serial;
    uint64_t awaited, sent, shrunk_at;
    uint32_t abandoned; /* tries that were on the wire when everything was dropped */
    bool failed;
    EngineTick *tick;
    void *tick_context;
    uint64_t tick_due;
};

EngineOptions engine_defaults(void)
{
    return (EngineOptions){
        .timeout_ms = DEFAULT_TIMEOUT_MS, .retries = DEFAULT_RETRIES, .window = DEFAULT_WINDOW};
}

uint64_t engine_now(const Engine *engine)
{
    return engine->transport->now_us(engine->transport);
}

Engine *engine_create(Transport *transport, const EngineOptions *options)
{
    Engine *engine = NEW(Engine, 1);
    engine->transport = transport;
    engine->options = *options;
    engine->window = engine->options.window = MIN(MAX(options->window, 1), WINDOW_MAX);
    engine->serial = (uint32_t)hash_mix(engine_now(engine));
    return engine;
}

static void drop_everything(Engine *engine)
{
    for (uint32_t slot = 0; slot < engine->options.window; slot++) {
        engine->abandoned += engine->slots[slot] && !engine->slots[slot]->resting;
        free(engine->slots[slot]);
        engine->slots[slot] = NULL;
    }
    schedule_clear(&engine->schedule);
    engine->in_flight = 0;
    engine->awaited = 0;
}

/* Receives the outstanding replies: ibsim's shim crashes on one for a closed port. */
static void drain(Engine *engine)
{
    uint8_t mad[MAD_BYTES];
    const uint64_t until = engine_now(engine) + LONGEST_WAIT_US;
    while (engine->abandoned && !engine->failed && engine_now(engine) < until)
        engine->abandoned -=
            engine->transport->receive(engine->transport, mad, 10) != RECEIVED_NOTHING;
}

void engine_destroy(Engine *engine)
{
    if (!engine)
        return;
    drop_everything(engine);
    drain(engine);
    free(engine);
}

void engine_submit(Engine *engine, const Query *query)
{
    schedule_add(&engine->schedule, query);
    engine->awaited += query->kind != QUERY_POLL;
}

static void finish(Engine *engine, Ticket *ticket, Outcome outcome, const uint8_t *mad)
{
    const uint64_t now = engine_now(engine);
    const uint8_t data_offset = class_layouts[ticket->query.request.mad_class].data_offset;
    const Reply reply = {.outcome = outcome,
                         .data = outcome == OUTCOME_ANSWERED ? mad + data_offset : NULL,
                         .status = mad ? wire_status(mad) : 0,
                         .was_retried = ticket->tries > 1,
                         .lost_tries = ticket->tries - (mad != NULL),
                         .asked_at = ticket->first_sent_at ? ticket->first_sent_at : now,
                         .last_asked_at = ticket->last_sent_at ? ticket->last_sent_at : now,
                         .answered_at = now};
    schedule_release(&engine->schedule, ticket);
    engine->awaited -= ticket->query.kind != QUERY_POLL;
    ticket->query.done(&ticket->query, &reply);
    free(ticket);
}

static uint32_t tries_allowed(const Engine *engine, const Ticket *ticket)
{
    const Query *query = &ticket->query;
    const uint32_t usual = query->kind == QUERY_POLL ? POLL_TRIES : UINT32_MAX;
    return MIN(engine->options.retries + 1, query->tries ? query->tries : usual);
}

static bool remembers_silence(const Ticket *ticket)
{
    return ticket->query.kind == QUERY_PLAIN || ticket->query.kind == QUERY_DOUBTFUL;
}

/* Each class numbers its attributes apart. */
static uint32_t attribute_key(const Ticket *ticket)
{
    return ticket->query.request.attribute | (uint32_t)ticket->query.request.mad_class << 16;
}

static void shrink_window(Engine *engine)
{
    const uint64_t now = engine_now(engine);
    /* Losses from one burst are one signal. */
    if (engine->shrunk_at && now - engine->shrunk_at < engine->options.timeout_ms * 1000ULL)
        return;
    engine->shrunk_at = now;
    engine->window = MAX(engine->window / 2, MIN(WINDOW_MIN, engine->options.window));
    engine->answers_since_change = 0;
}

static void grow_window(Engine *engine)
{
    if (engine->window < engine->options.window &&
        ++engine->answers_since_change >= engine->window * ANSWERS_PER_GROWTH) {
        engine->window++;
        engine->answers_since_change = 0;
    }
}

static void handle_loss(Engine *engine, Ticket *ticket)
{
    if (ticket->query.kind == QUERY_PLAIN)
        shrink_window(engine);
    if (ticket->tries < tries_allowed(engine, ticket)) {
        schedule_retry(&engine->schedule, ticket);
        return;
    }
    if (remembers_silence(ticket)) {
        Backlog *backlog = ticket->backlog;
        backlog->silent_run =
            backlog->silent_attribute == attribute_key(ticket) ? backlog->silent_run + 1 : 1;
        backlog->silent_attribute = attribute_key(ticket);
    }
    finish(engine, ticket, OUTCOME_SILENT, NULL);
}

/* The kernel discards a reply that comes after the timeout, so a slow agent needs a longer one. */
static bool is_long_try(const Engine *engine, const Ticket *ticket)
{
    return ticket->backlog->is_slow ||
           (ticket->tries > 1 && ticket->tries == tries_allowed(engine, ticket));
}

static uint32_t timeout_of_try(const Engine *engine, const Ticket *ticket)
{
    if (ticket->query.timeout_ms)
        return MAX(ticket->query.timeout_ms, engine->options.timeout_ms);
    return engine->options.timeout_ms * (is_long_try(engine, ticket) ? LAST_TRY_FACTOR : 1);
}

static void transmit(Engine *engine, Ticket *ticket)
{
    uint32_t slot = 0;
    while (engine->slots[slot])
        slot++;
    const MadRequest *request = &ticket->query.request;
    const uint64_t now = engine_now(engine);
    ticket->tries += !ticket->resting;
    ticket->resting = false;
    ticket->last_sent_at = now;
    ticket->first_sent_at = ticket->first_sent_at ? ticket->first_sent_at : now;
    /* A new TID for each try: the kernel refuses one that is still outstanding. */
    ticket->tid = ++engine->serial << SLOT_BITS | slot;
    const uint32_t timeout_ms = timeout_of_try(engine, ticket);

    uint8_t mad[MAD_BYTES];
    wire_build_get(mad, request, ticket->tid, engine->options.m_key);
    engine->sent++;
    const bool is_sent = engine->transport->send(
        engine->transport, mad, request->mad_class == MAD_SMP ? LID_PERMISSIVE : request->lid,
        timeout_ms);
    ticket->deadline =
        engine_now(engine) + (is_sent ? timeout_ms * 1000ULL + DEADLINE_GRACE_US : BUSY_PAUSE_US);
    engine->slots[slot] = ticket;
    engine->in_flight++;
}

static void fill_window(Engine *engine)
{
    while (engine->in_flight < engine->options.window) {
        Ticket *ticket = schedule_next_urgent(&engine->schedule);
        if (!ticket &&
            (engine->in_flight >= engine->window || !(ticket = schedule_next(&engine->schedule))))
            return;
        const Backlog *backlog = ticket->backlog;
        if ((engine->options.send_limit && engine->sent >= engine->options.send_limit) ||
            (ticket->query.wanted && !ticket->query.wanted(&ticket->query)))
            finish(engine, ticket, OUTCOME_SKIPPED, NULL);
        else if (remembers_silence(ticket) && backlog->silent_run >= SILENT_RUN_MAX &&
                 backlog->silent_attribute == attribute_key(ticket))
            finish(engine, ticket, OUTCOME_SILENT, NULL);
        else
            transmit(engine, ticket);
    }
}

static Ticket *vacate(Engine *engine, uint32_t slot)
{
    Ticket *ticket = engine->slots[slot];
    engine->slots[slot] = NULL;
    engine->in_flight--;
    return ticket;
}

static void handle_answer(Engine *engine, uint32_t slot, const uint8_t *mad)
{
    Ticket *ticket = engine->slots[slot];
    const uint16_t status = wire_status(mad);
    if ((status & STATUS_BUSY) && ticket->busy_replies < BUSY_REPLIES_MAX) {
        ticket->resting = true;
        ticket->deadline = engine_now(engine) +
                           MIN((uint64_t)BUSY_PAUSE_US << ticket->busy_replies, BUSY_PAUSE_MAX_US);
        ticket->busy_replies++;
        return;
    }
    vacate(engine, slot);
    if (ticket->tries > 1)
        shrink_window(engine);
    else
        grow_window(engine);
    if (remembers_silence(ticket)) {
        ticket->backlog->is_slow |= !ticket->query.timeout_ms && is_long_try(engine, ticket);
        if (ticket->backlog->silent_attribute == attribute_key(ticket))
            ticket->backlog->silent_run = 0;
    }
    finish(engine, ticket, status ? OUTCOME_REFUSED : OUTCOME_ANSWERED, mad);
}

/* False if nothing came. */
static bool receive(Engine *engine, uint64_t wait_us)
{
    uint8_t mad[MAD_BYTES];
    const Received received =
        engine->transport->receive(engine->transport, mad, (uint32_t)(wait_us / 1000 + 1));
    engine->failed |= received == RECEIVED_FAILURE;
    if (received == RECEIVED_NOTHING || received == RECEIVED_FAILURE)
        return false;
    const uint32_t slot = wire_tid(mad) & (WINDOW_MAX - 1);
    const Ticket *ticket = engine->slots[slot];
    if (!ticket || ticket->resting || ticket->tid != wire_tid(mad) ||
        !wire_is_about(mad, &ticket->query.request))
        return true; /* late, duplicate, or not ours */
    if (received == RECEIVED_TIMEOUT)
        handle_loss(engine, vacate(engine, slot));
    else if (received == RECEIVED_UNCAPTURED)
        finish(engine, vacate(engine, slot), OUTCOME_UNCAPTURED, NULL);
    else if (wire_is_response(mad))
        handle_answer(engine, slot, mad);
    return true;
}

static bool has_overdue_try(const Engine *engine, uint64_t now)
{
    for (uint32_t slot = 0; slot < engine->options.window; slot++) {
        const Ticket *ticket = engine->slots[slot];
        if (ticket && !ticket->resting && ticket->deadline <= now)
            return true;
    }
    return false;
}

/* A deadline also passes while this process is stopped or held up, with the reply long since
 * waiting. Returns whether anything came. */
static bool take_last_look(Engine *engine, uint64_t now)
{
    unsigned taken = 0;
    while (taken < LAST_LOOKS_MAX && has_overdue_try(engine, now) && receive(engine, LAST_LOOK_US))
        taken++;
    return taken;
}

/* Returns the next deadline, or `limit` if that is sooner. */
static uint64_t expire(Engine *engine, uint64_t now, uint64_t limit)
{
    for (uint32_t slot = 0; slot < engine->options.window; slot++) {
        const Ticket *ticket = engine->slots[slot];
        if (ticket && ticket->deadline > now) {
            limit = MIN(limit, ticket->deadline);
        } else if (ticket) {
            limit = now;
            if (ticket->resting)
                schedule_retry(&engine->schedule, vacate(engine, slot));
            else
                handle_loss(engine, vacate(engine, slot));
        }
    }
    return limit;
}

static bool may_go_on(Engine *engine)
{
    if (!engine->failed && !(engine->options.stop && atomic_load(engine->options.stop)))
        return true;
    drop_everything(engine);
    return false;
}

static void turn(Engine *engine, uint64_t until, bool only_while_awaited)
{
    uint64_t now = engine_now(engine);
    if (engine->tick && now >= engine->tick_due)
        engine->tick_due = engine->tick(engine->tick_context, now);
    fill_window(engine);
    now = engine_now(engine);
    if (take_last_look(engine, now))
        until = now; /* there is room to send again */
    const uint64_t wake_at = expire(
        engine, now,
        MIN(MIN(until, now + LONGEST_WAIT_US), engine->tick ? engine->tick_due : UINT64_MAX));
    if (wake_at > now && (engine->awaited || !only_while_awaited))
        receive(engine, wake_at - now);
}

bool engine_run(Engine *engine)
{
    while (may_go_on(engine)) {
        if (!engine->awaited)
            return true;
        turn(engine, UINT64_MAX, true);
    }
    return false;
}

bool engine_idle(Engine *engine, uint64_t until_us)
{
    while (may_go_on(engine)) {
        if (engine_now(engine) >= until_us)
            return true;
        turn(engine, until_us, false);
    }
    return false;
}

bool engine_has_failed(const Engine *engine)
{
    return engine->failed;
}

void engine_set_tick(Engine *engine, EngineTick *tick, void *context)
{
    engine->tick = tick;
    engine->tick_context = context;
    engine->tick_due = 0;
}

void engine_start_afresh(Engine *engine)
{
    ARRAY_EACH (Backlog *, backlog, engine->schedule.backlogs) {
        (*backlog)->silent_run = 0;
        (*backlog)->is_slow = false;
    }
    engine->window = engine->options.window;
}

uint64_t engine_sent(const Engine *engine)
{
    return engine->sent;
}

Transport *engine_transport(const Engine *engine)
{
    return engine->transport;
}
