/* Turns the logs' stamps, which have no year and no zone, into UTC. */
#pragma once

#include "base/error.h"
#include "io/log/logs.h"

typedef enum { RULE_YEAR, RULE_ZONE, RULE_SHIFT } ClockRuleKind;

/* The user's correction. One that names the log has precedence; otherwise the later one does. */
typedef struct {
    ClockRuleKind kind;
    const char *which; /* a glob for a file's path or name, or a host in syslog; NULL for all */
    const char *zone;  /* an IANA name or an offset */
    int64_t number;    /* the year in which the log begins, or the milliseconds to add */
} ClockRule;

typedef ARRAY(ClockRule) ClockRules;

/* Reads "[WHICH=]VALUE". The rule borrows the text, and changes it. */
bool clock_rule_parse(ClockRuleKind kind, char *text, ClockRule *rule, Error *error);

/* `near` is a time that the logs are probably about, or 0. Fails on a rule that matches no log.
 * It sets TZ for a while, so no other thread may run. */
bool calendar_place(Logs *logs, const ClockRules *rules, Millis near, Strings *notes, Error *error);
