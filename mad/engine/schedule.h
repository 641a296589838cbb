/* The engine's queue: decides which query goes next. Each node has a backlog, and backlogs
 * take turns, which is what spreads the window over the fabric. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "mad/engine/query.h"

typedef struct Ticket Ticket;
typedef struct Backlog Backlog;

typedef struct {
    Ticket *first, *last;
} Queue;

struct Ticket {
    Query query;
    Ticket *next;
    Backlog *backlog;
    bool holds_backlog; /* it counts against its node's limit, also between tries */
    bool resting;       /* after BUSY: it is not on the wire, and goes again at its deadline */
    uint32_t tries, busy_replies, tid;
    uint64_t first_sent_at, last_sent_at, deadline;
};

struct Backlog {
    Queue waiting;
    Backlog *next_ready;
    bool is_ready;
    uint32_t in_flight, limit;
    bool is_slow;                          /* it has answered only the long last try */
    uint32_t silent_attribute, silent_run; /* consecutive queries of one kind that got no answer */
};

/* A zeroed schedule is empty. */
typedef struct {
    ARRAY(Backlog *) backlogs;
    Map node_backlogs, probe_backlogs;
    Backlog *first_ready, *last_ready;
    Queue urgent, retries;
} Schedule;

void schedule_add(Schedule *schedule, const Query *query);
/* These take the ticket out of the schedule; NULL if none may go now. */
Ticket *schedule_next_urgent(Schedule *schedule);
Ticket *schedule_next(Schedule *schedule);
void schedule_retry(Schedule *schedule, Ticket *ticket);
/* The ticket no longer counts against its node. */
void schedule_release(Schedule *schedule, Ticket *ticket);
/* Frees all backlogs, and the tickets that wait. */
void schedule_clear(Schedule *schedule);
