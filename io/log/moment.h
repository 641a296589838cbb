/* The times that people give to --since and --until. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

/* "2026-03-01 02:14" in UTC or with an offset, or "90m", "12h" or "7d" ago. `rounds_up` gives the
 * end of a day, minute or second rather than its start. */
bool moment_parse(const char *text, bool rounds_up, Millis *time, Error *error);
