/* A question on its way, and what comes of it. */
#pragma once

#include "mad/engine/wire.h"

#define PER_NODE_MAX 2

typedef enum {
    QUERY_PLAIN,    /* to a node that has answered before, so silence means loss */
    QUERY_DOUBTFUL, /* to an agent that may not exist: silence does not shrink the window */
    QUERY_DETOUR,   /* doubtful, and by a route of its own: silence says nothing about the node */
    QUERY_PROBE,    /* doubtful, and to whatever is behind a port of `node`; one at a time */
    QUERY_URGENT,   /* doubtful, and goes ahead of the rest */
    QUERY_POLL,     /* urgent, with few tries; engine_run does not wait for it */
} QueryKind;

typedef enum {
    OUTCOME_ANSWERED,
    OUTCOME_SILENT,
    OUTCOME_REFUSED,
    OUTCOME_SKIPPED,
    OUTCOME_UNCAPTURED, /* a replayed capture lacks it, which says nothing about the node */
} Outcome;

typedef struct {
    Outcome outcome;
    const uint8_t *data; /* the attribute, during the callback. It may hold keys: never store it */
    uint16_t status;     /* the MAD status of a refusal; otherwise 0 */
    bool was_retried;
    uint32_t lost_tries; /* sent, and not answered */
    /* In the transport's time: the first try's start, the last one's, and the end. */
    uint64_t asked_at, last_asked_at, answered_at;
} Reply;

/* The agent says that it has no such class, method or attribute. That makes a thing unknown, where
 * silence or another refusal makes a hole. */
static inline bool reply_is_unsupported(const Reply *reply)
{
    const unsigned code = reply->status & STATUS_CODE;
    return code >= STATUS_BAD_VERSION && code <= STATUS_UNSUPPORTED;
}

typedef struct Query Query;
typedef void QueryDone(const Query *query, const Reply *reply);

struct Query {
    MadRequest request;
    QueryKind kind;
    uint64_t node;       /* its GUID, for the limit on each node */
    bool is_alone;       /* it is slow to serve: nothing else goes to its node meanwhile */
    uint8_t tries;       /* at most so many, if not 0 */
    uint32_t timeout_ms; /* if not 0, each try waits this long, or the engine's timeout if longer */
    /* Asked before every try; false ends the query as skipped. May be NULL. */
    bool (*wanted)(const Query *query);
    /* Called once, unless the engine stops. It may submit more. */
    QueryDone *done;
    void *context;
    uint32_t detail;
};
