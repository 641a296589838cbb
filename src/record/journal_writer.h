/* Keeps the recording's directory from a thread of its own, so that a slow disk holds up no poll.
 * Between start and finish, none of these functions waits for the disk. */
#pragma once

#include "base/error.h"
#include "topo/event/timeline.h"

typedef struct JournalWriter JournalWriter;

/* Where an earlier recorder left off. */
typedef struct {
    Millis last_alive; /* 0 if there was none */
    bool in_incident;
} PreviousRun;

/* Takes the directory, and prunes it to the budget. NULL if it cannot be had. */
JournalWriter *journal_writer_start(const char *directory, uint64_t budget,
                                    PreviousRun *previous_run, Error *error);
/* Writes what is left. False if that fails. */
bool journal_writer_finish(JournalWriter *writer, Error *error);

void journal_writer_add(JournalWriter *writer, const Event *event);
/* Asks for a sign of life on the disk, and another try at what could not be written. */
void journal_writer_touch(JournalWriter *writer);
/* Asks that the budget be kept, without deleting the snapshot `keep`. */
void journal_writer_prune(JournalWriter *writer, const char *keep);

typedef struct {
    Strings faults; /* each reported once while it lasts; the caller frees them */
    bool renewed;   /* files had been deleted, and so perhaps the snapshots too */
} JournalStatus;

JournalStatus journal_writer_take_status(JournalWriter *writer);
