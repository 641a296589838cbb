/* Who was master when, and how each was followed by the next. */
#pragma once

#include "analysis/log/teller.h"

typedef struct {
    char *name;
    uint64_t guid;
    const char *source;
    Millis from, until;
    bool began, ended; /* otherwise the time is only that of its first or last line */
} Reign;

typedef ARRAY(Reign) Reigns;

typedef struct Succession Succession;

Succession *succession_create(Teller *teller);
/* For every entry. */
void succession_take(Succession *succession, const Sighting *sighting);
/* Tells what is still held, and frees it. */
Reigns succession_finish(Succession *succession);
/* Whether the entry is a poll that a standby missed, rather than an error like any other. */
bool is_missed_poll(const Teller *teller, const Sighting *sighting);
