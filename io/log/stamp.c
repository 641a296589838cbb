#include "io/log/stamp.h"

#include "base/parse.h"

#include <string.h>
#include <time.h>

#define MINUTE_MS 60000

/* Stamps are parsed by hand: with strptime, reading a log takes three times as long. */
static bool take_month(const char **cursor, uint64_t *month)
{
    static const char names[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    const char *at = *cursor;
    for (*month = 0; *month < 12; ++*month) {
        const char *name = names + *month * 3;
        if (at[0] == name[0] && at[1] == name[1] && at[2] == name[2]) {
            *cursor += 3;
            return true;
        }
    }
    return false;
}

Millis take_fraction(const char **cursor)
{
    Millis fraction = 0;
    for (int weight = 100; is_digit(**cursor); weight /= 10)
        fraction += (*(*cursor)++ - '0') * (Millis)weight;
    return fraction;
}

static bool take_time_of_day(const char **cursor, Millis *time)
{
    uint64_t hour, minute, second;
    if (!take_decimal(cursor, 23, &hour) || !take(cursor, ":") ||
        !take_decimal(cursor, 59, &minute) || !take(cursor, ":") ||
        !take_decimal(cursor, 60, &second))
        return false;
    *time = (Millis)((hour * 60 + minute) * 60 + second) * 1000;
    if (**cursor == '.') {
        ++*cursor;
        *time += take_fraction(cursor);
    }
    return true;
}

/* "Mar  1 02:14:07", and journalctl's "Mar 01 02:14:07.250000". */
static bool take_plain_stamp(const char **cursor, LineHead *head)
{
    uint64_t month, day;
    if (!take_month(cursor, &month) || !take_decimal(cursor, STAMP_MONTH_DAYS, &day) || !day ||
        !take_time_of_day(cursor, &head->stamp))
        return false;
    head->stamp += (Millis)(month * STAMP_MONTH_DAYS + day - 1) * DAY_MS;
    return true;
}

bool take_utc_offset(const char **cursor, Millis *offset)
{
    const char *at = *cursor;
    uint64_t hours, minutes = 0;
    *offset = 0;
    if (*at == 'Z') {
        ++*cursor;
        return true;
    }
    const int sign = *at == '+' ? 1 : *at == '-' ? -1 : 0;
    const char *digits = at + (sign != 0);
    at = digits;
    if (!sign || !is_digit(*at) || !take_decimal(&at, 2359, &hours))
        return false;
    if (at - digits == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (*at == ':' && !(take(&at, ":") && take_decimal(&at, 59, &minutes))) {
        return false;
    }
    if (hours > 23 || minutes > 59)
        return false;
    *offset = sign * (Millis)(hours * 60 + minutes) * MINUTE_MS;
    *cursor = at;
    return true;
}

bool take_date(const char **cursor, Millis *midnight)
{
    uint64_t year, month, day;
    if (!take_decimal(cursor, 9999, &year) || year < 1971 || !take(cursor, "-") ||
        !take_decimal(cursor, 12, &month) || !take(cursor, "-") || !take_decimal(cursor, 31, &day))
        return false;
    struct tm parts = {.tm_year = (int)year - 1900, .tm_mon = (int)month - 1, .tm_mday = (int)day};
    *midnight = (Millis)timegm(&parts) * 1000;
    return parts.tm_mon == (int)month - 1 && parts.tm_mday == (int)day;
}

/* "2026-03-01T02:14:07.250000+01:00". */
static bool take_dated_stamp(const char **cursor, LineHead *head)
{
    Millis midnight, offset;
    if (!take_date(cursor, &midnight) || !take(cursor, "T") ||
        !take_time_of_day(cursor, &head->stamp) || !take_utc_offset(cursor, &offset))
        return false;
    head->stamp += midnight - offset;
    head->is_dated = true;
    return true;
}

/* " 250000 [4F2B740] 0x80 -> ".  Early versions wrote no level. */
static bool take_own_head(const char *at, LineHead *head)
{
    uint64_t microseconds, thread, level = 0;
    if (!take_decimal(&at, 999999, &microseconds) || !take(&at, "[") ||
        !take_hex(&at, UINT64_MAX, &thread) || !take(&at, "]"))
        return false;
    take_hex(&at, UINT8_MAX, &level);
    if (!take(&at, "->"))
        return false;
    head->stamp += (Millis)microseconds / 1000;
    head->thread = (uint32_t)thread;
    head->level = (uint8_t)level;
    head->message = skip_blanks(at);
    return true;
}

static const char *after_word(const char *at)
{
    return skip_blanks(at + strcspn(at, " \t"));
}

/* " mgmt1 OpenSM[812]: ", or RFC 5424's " mgmt1 OpenSM 812 - - ". */
static void take_syslog_head(const char *at, bool has_fields, LineHead *head)
{
    const char *host = skip_blanks(at), *tag = after_word(host);
    if (strncasecmp(tag, "opensm", strlen("opensm")) != 0)
        return;
    char raw[HOST_BYTES] = "";
    memcpy(raw, host, MIN(strcspn(host, " \t"), sizeof raw - 1));
    TEXT_COPY_PRINTABLE(head->host, raw);
    head->via = starts_with(tag, "OpenSM") ? VIA_SYSLOG : VIA_STDOUT;
    head->message = after_word(tag);
    for (int field = 0; has_fields && field < 3; field++)
        head->message = after_word(head->message);

    /* Run with "-f stdout", it puts its whole log there. */
    LineHead inner = {0};
    at = head->message;
    if (take_plain_stamp(&at, &inner) && take_own_head(at, &inner)) {
        head->via = VIA_FILE;
        head->thread = inner.thread;
        head->level = inner.level;
        head->message = inner.message;
    }
}

bool line_head_parse(const char *text, LineHead *head)
{
    *head = (LineHead){.via = VIA_FILE};
    uint64_t priority;
    const bool has_priority =
        *text == '<' && take(&text, "<") && take_decimal(&text, 191, &priority) && take(&text, ">");
    const bool has_fields = has_priority && starts_with(text, "1 ");
    text += has_fields ? strlen("1 ") : 0;
    if (!(is_digit(*text) ? take_dated_stamp(&text, head) : take_plain_stamp(&text, head)))
        return false;
    if (head->is_dated || !take_own_head(text, head))
        take_syslog_head(text, has_fields, head);
    return true;
}
