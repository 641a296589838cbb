/* A time zone, and its changes of summer time. One is open at a time, since libc knows only TZ. */
#pragma once

#include "base/clock.h"

typedef struct {
    bool is_fixed, is_borrowed;
    Millis fixed;
    char *outer;             /* TZ as it was */
    Millis day, early, late; /* the offsets around the day last asked about */
} Zone;

/* "Europe/Berlin", "UTC" or "+01:00". */
bool zone_exists(const char *name);
/* NULL is this host's. */
Zone zone_open(const char *name);
void zone_close(Zone *zone);

/* A wall clock's reading, counted as if it were UTC, is two moments in the hour that repeats. */
typedef struct {
    Millis first, second;
} Moments;

Moments zone_moments(Zone *zone, Millis wall);
/* "+01:00". */
Label zone_offset_label(const Zone *zone, Millis time);
