/* Who was master when, and how each was followed by the next. */
#pragma once

#include "analysis/log/event_builder.h"

typedef struct {
    char *name;
    uint64_t guid;
    const char *source;
    Millis from, until;
    bool began, ended; /* otherwise the time is only that of its first or last line */
    uint32_t writer;
} MasterTerm;

typedef ARRAY(MasterTerm) MasterTerms;

typedef struct MasterTracker MasterTracker;

MasterTracker *master_tracker_create(EventBuilder *builder);
/* For every entry. */
void master_tracker_take(MasterTracker *tracker, const LogEntry *entry);
/* Emits what is pending, and frees it. */
MasterTerms master_tracker_finish(MasterTracker *tracker);
/* Whether the entry is a poll that a standby missed, rather than an error like any other. */
bool is_missed_poll(const EventBuilder *builder, const LogEntry *entry);
