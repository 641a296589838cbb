#include "io/log/moment.h"

#include "base/memory.h"
#include "base/parse.h"
#include "io/log/stamp.h"

static bool parse_ago(const char *text, Millis *time)
{
    static const struct {
        char letter;
        Millis length;
    } units[] = {{'s', 1000}, {'m', 60000}, {'h', DAY_MS / 24}, {'d', DAY_MS}};
    uint64_t count;
    if (!take_decimal(&text, UINT32_MAX, &count) || !*text || text[1])
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (*text == units[i].letter) {
            *time = clock_wall() - (Millis)count * units[i].length;
            return true;
        }
    }
    return false;
}

/* `grain` becomes the length of the last unit given. */
static bool parse_date(const char *text, Millis *time, Millis *grain)
{
    uint64_t hour, minute, second;
    Millis offset = 0;
    *grain = DAY_MS;
    if (!take_date(&text, time))
        return false;
    if (!*text)
        return true;
    text += *text == 'T';
    if (!take_decimal(&text, 23, &hour) || !take(&text, ":") || !take_decimal(&text, 59, &minute))
        return false;
    *grain = 60000;
    *time += (Millis)(hour * 60 + minute) * *grain;
    if (take(&text, ":")) {
        if (!take_decimal(&text, 59, &second))
            return false;
        *grain = 1000;
        *time += (Millis)second * *grain;
        if (take(&text, ".")) {
            *grain = 1;
            *time += take_fraction(&text);
        }
    }
    text = skip_blanks(text);
    if (*text && !take(&text, "UTC") && !take_utc_offset(&text, &offset))
        return false;
    *time -= offset;
    return !*text;
}

bool moment_parse(const char *text, bool rounds_up, Millis *time, Error *error)
{
    Millis grain;
    if (parse_ago(text, time))
        return true;
    if (!parse_date(text, time, &grain))
        return FAIL(error,
                    "'%s' is not a time like '2026-03-01 02:14' (UTC), 2026-03-01T03:14+01:00, or "
                    "12h for so long ago",
                    text);
    *time += rounds_up ? grain - 1 : 0;
    return true;
}
