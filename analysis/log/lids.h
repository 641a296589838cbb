/* Who had a LID at the time. A new master may renumber, so nothing carries over from one term to
 * the next, and a fabric from another time counts only if the logs bear it out. */
#pragma once

#include "analysis/log/event_builder.h"

typedef struct Lids Lids;

Lids *lids_create(const EventBuilder *builder);
void lids_destroy(Lids *lids);
/* The logs are replayed twice: to survey them, and then to follow along. */
void lids_survey(Lids *lids, const LogEntry *entry);
void lids_follow(Lids *lids, const LogEntry *entry);
/* The port's GUID at the entry last followed, or 0. */
uint64_t lids_owner(const Lids *lids, uint16_t lid);
