/* A recording's directory: journal.jsonl, a lock file, and snapshots named after their time. */
#pragma once

#include "base/error.h"
#include "topo/event/timeline.h"

#define JOURNAL_NAME "journal.jsonl"
#define LOCK_NAME "lock"
/* Holds the name of the newest snapshot, while a clock set back has left later names on others. */
#define NEWEST_NAME "newest"

typedef struct {
    char name[SNAPSHOT_NAME_BYTES];
    Millis time;
    uint64_t bytes; /* on disk */
} StoredSnapshot;

typedef ARRAY(StoredSnapshot) StoredSnapshots;

bool recording_exists(const char *directory);
/* When a recorder last touched the lock; 0 if there is none. */
Millis recording_last_alive(const char *directory);
/* "20260301T021407.250Z.fab". */
Label recording_snapshot_name(Millis time);
/* Oldest first, as far as is known; the last is the one taken last, whatever its name says. */
bool recording_list(const char *directory, StoredSnapshots *snapshots, Error *error);

/* The path of the snapshot taken last, which the caller frees; NULL if there is none. If the
 * clock was set back, a note says so. */
char *recording_newest(const char *directory, Strings *notes, Error *error);

/* Gives a file of the recording this text, or leaves it as it was. */
bool recording_replace(const char *directory, const char *name, const char *text, Error *error);
/* Sees to it that this snapshot, just written, is known as the newest. */
bool recording_mark_newest(const char *directory, const char *name, Error *error);

/* Reads the journal in order of time. An incomplete last line is normal, and is only noted; any
 * other line that cannot be read is noted and counted in `damaged_lines`. */
bool journal_read(const char *directory, Timeline *timeline, Strings *notes, size_t *damaged_lines,
                  Error *error);
/* The event as one line of the journal, with its line end. The caller frees it. */
char *journal_format(const Event *event);
