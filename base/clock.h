/* Time of day in milliseconds since the epoch, and a steady clock for deadlines. */
#pragma once

#include "base/text.h"

typedef int64_t Millis;

Millis clock_wall(void);
uint64_t clock_steady_us(void);

/* RFC 3339 in UTC with milliseconds: "2026-03-01T02:14:07.250Z". */
Label time_label(Millis time);
Label clock_label(Millis time); /* "02:14:07.250" */
#define DATE_BYTES 11
/* Whether the text is a day of the calendar such as "2027-01-05". These sort as text. */
bool date_is_valid(const char *text);
Label date_today(void); /* in local time */
bool time_parse(const char *text, Millis *time);
/* "0.25 s", "4.0 s", "3 min 20 s", "2 h 5 min". */
Label duration_label(Millis duration);
