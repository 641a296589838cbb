/* Keeps the recording's directory from a thread of its own, so that a slow disk holds up no poll.
 * Between start and finish, none of these functions waits for the disk. */
#pragma once

#include "base/error.h"
#include "topo/event/timeline.h"

typedef struct Scribe Scribe;

/* Where an earlier recorder left off. */
typedef struct {
    Millis last_alive; /* 0 if there was none */
    bool in_incident;
} Legacy;

/* Takes the directory, and prunes it to the budget. NULL if it cannot be had. */
Scribe *scribe_start(const char *directory, uint64_t budget, Legacy *legacy, Error *error);
/* Writes what is left. False if that fails. */
bool scribe_finish(Scribe *scribe, Error *error);

void scribe_add(Scribe *scribe, const Event *event);
/* Asks for a sign of life on the disk, and another try at what could not be written. */
void scribe_touch(Scribe *scribe);
/* Asks that the budget be kept, without deleting the snapshot `keep`. */
void scribe_prune(Scribe *scribe, const char *keep);

typedef struct {
    Strings faults; /* each told once while it lasts; the caller frees them */
    bool renewed;   /* files had been deleted, and so perhaps the snapshots too */
} ScribeNews;

ScribeNews scribe_take_news(Scribe *scribe);
