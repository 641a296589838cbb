/* What goes first when a recording outgrows its budget. It decides, and touches no file. */
#pragma once

#include "base/map.h"
#include "io/journal/recording.h"

/* What the events so far say about the snapshots. A zeroed one knows of none. */
typedef struct {
    Map importance; /* by the hash of the name */
    bool in_incident;
} Retention;

void retention_note(Retention *retention, const Event *event);
void retention_free(Retention *retention);
/* The names of the least important snapshots, oldest first, without which the rest fit the budget.
 * The newest and `keep` are never among them. */
Strings retention_surplus(const Retention *retention, const StoredSnapshots *stored,
                          uint64_t budget, const char *keep);

/* The journal's share of a recording's budget. */
uint64_t retention_journal_limit(uint64_t budget);
/* The journal's text within about `limit` bytes, with a first line that says what is left out.
 * Oldest first, there go the events outside incidents, the details of incidents, and incidents. */
Text retention_shorten(const Timeline *timeline, size_t damaged_lines, uint64_t limit);
