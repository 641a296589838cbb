#include "mad/engine/schedule.h"

static void enqueue(Queue *queue, Ticket *ticket)
{
    ticket->next = NULL;
    *(queue->last ? &queue->last->next : &queue->first) = ticket;
    queue->last = ticket;
}

static Ticket *dequeue_after(Queue *queue, Ticket *previous)
{
    Ticket **link = previous ? &previous->next : &queue->first;
    Ticket *ticket = *link;
    if (!ticket)
        return NULL;
    *link = ticket->next;
    if (queue->last == ticket)
        queue->last = previous;
    return ticket;
}

/* How much of its node's limit the ticket takes up. */
static uint32_t weight(const Ticket *ticket)
{
    return ticket->query.is_alone ? ticket->backlog->limit : 1;
}

static bool fits(const Ticket *ticket)
{
    return ticket && ticket->backlog->in_flight + weight(ticket) <= ticket->backlog->limit;
}

static void wake(Schedule *schedule, Backlog *backlog)
{
    if (backlog->is_ready || !fits(backlog->waiting.first))
        return;
    backlog->is_ready = true;
    backlog->next_ready = NULL;
    *(schedule->last_ready ? &schedule->last_ready->next_ready : &schedule->first_ready) = backlog;
    schedule->last_ready = backlog;
}

/* Probes leave a switch one at a time: its ports may lead to one node, or to each other. */
static Backlog *backlog_for(Schedule *schedule, const Query *query)
{
    Map *index = query->kind == QUERY_PROBE ? &schedule->probe_backlogs : &schedule->node_backlogs;
    const uint32_t known = map_get(index, query->node);
    if (known != NONE)
        return schedule->backlogs.items[known];
    Backlog *backlog = NEW(Backlog, 1);
    backlog->limit = query->kind == QUERY_PROBE ? 1 : PER_NODE_MAX;
    map_put(index, query->node, (uint32_t)schedule->backlogs.count);
    ARRAY_PUSH(schedule->backlogs, backlog);
    return backlog;
}

static bool is_urgent(const Ticket *ticket)
{
    return ticket->query.kind == QUERY_URGENT || ticket->query.kind == QUERY_POLL;
}

void schedule_add(Schedule *schedule, const Query *query)
{
    Ticket *ticket = NEW(Ticket, 1);
    ticket->query = *query;
    ticket->backlog = backlog_for(schedule, query);
    enqueue(is_urgent(ticket) ? &schedule->urgent : &ticket->backlog->waiting, ticket);
    wake(schedule, ticket->backlog);
}

static Ticket *admit(Ticket *ticket)
{
    ticket->backlog->in_flight += ticket->holds_backlog ? 0 : weight(ticket);
    ticket->holds_backlog = true;
    return ticket;
}

Ticket *schedule_next_urgent(Schedule *schedule)
{
    for (Ticket *previous = NULL, *ticket = schedule->urgent.first; ticket;
         previous = ticket, ticket = ticket->next)
        if (ticket->holds_backlog || fits(ticket))
            return admit(dequeue_after(&schedule->urgent, previous));
    return NULL;
}

Ticket *schedule_next(Schedule *schedule)
{
    Ticket *ticket = dequeue_after(&schedule->retries, NULL);
    while (!ticket && schedule->first_ready) {
        Backlog *backlog = schedule->first_ready;
        if (!(schedule->first_ready = backlog->next_ready))
            schedule->last_ready = NULL;
        backlog->is_ready = false;
        if (fits(backlog->waiting.first))
            ticket = admit(dequeue_after(&backlog->waiting, NULL));
        wake(schedule, backlog);
    }
    return ticket;
}

void schedule_retry(Schedule *schedule, Ticket *ticket)
{
    /* A probe that waits for a mute neighbour must not hold up the switch's other ports. */
    if (ticket->query.kind == QUERY_PROBE)
        schedule_release(schedule, ticket);
    enqueue(is_urgent(ticket) ? &schedule->urgent : &schedule->retries, ticket);
}

void schedule_release(Schedule *schedule, Ticket *ticket)
{
    ticket->backlog->in_flight -= ticket->holds_backlog ? weight(ticket) : 0;
    ticket->holds_backlog = false;
    wake(schedule, ticket->backlog);
}

static void drop_all(Queue *queue)
{
    for (Ticket *ticket; (ticket = dequeue_after(queue, NULL));)
        free(ticket);
}

void schedule_clear(Schedule *schedule)
{
    ARRAY_EACH (Backlog *, backlog, schedule->backlogs) {
        drop_all(&(*backlog)->waiting);
        free(*backlog);
    }
    drop_all(&schedule->urgent);
    drop_all(&schedule->retries);
    ARRAY_FREE(schedule->backlogs);
    map_free(&schedule->node_backlogs);
    map_free(&schedule->probe_backlogs);
    *schedule = (Schedule){0};
}
