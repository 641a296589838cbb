/* The head of a log's line: when, by whom, and where OpenSM's message begins. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

#define DAY_MS (86400 * 1000LL)
/* A stamp counts 31 days to every month, since the year, and so February, is not known yet. */
#define STAMP_MONTH_DAYS 31
#define STAMP_YEAR_MS (DAY_MS * STAMP_MONTH_DAYS * 12)
#define HOST_BYTES 64

/* The most reliable first. */
typedef enum {
    VIA_FILE,   /* OpenSM's own log */
    VIA_SYSLOG, /* the few lines that it also sends there */
    VIA_STDOUT, /* the same lines, as the service manager passed them on */
} Via;

typedef struct {
    Millis stamp; /* within the year, on the writer's wall clock; or UTC if `is_dated` */
    bool is_dated;
    Via via;
    uint32_t thread;
    uint8_t level;         /* OpenSM's flags, such as 0x01 for an error; 0 if the line has none */
    char host[HOST_BYTES]; /* in syslog */
    const char *message;   /* NULL if another program wrote the line */
} LineHead;

/* False if the line does not begin with a time. */
bool line_head_parse(const char *text, LineHead *head);

/* "2026-03-01"; and "Z", "+01:00", "+0100" or "-5". */
bool take_date(const char **cursor, Millis *midnight);
bool take_utc_offset(const char **cursor, Millis *offset);

/* The digits of a fraction of a second, as milliseconds. */
Millis take_fraction(const char **cursor);

/* "2026-03-01 02:14" in UTC or with an offset, or "90m", "12h" or "7d" ago. `rounds_up` gives the
 * end of a day, minute or second rather than its start. */
bool moment_parse(const char *text, bool rounds_up, Millis *time, Error *error);
