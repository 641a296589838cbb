#include "io/log/stamp.h"

#include "base/memory.h"
#include "base/parse.h"

#include <time.h>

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
    struct tm clock = {0};
    Millis offset = 0;
    *grain = DAY_MS;
    if (!take_date(&text, time))
        return false;
    if (!*text)
        return true;
    if (!(text = strptime(text + (*text == 'T'), " %H:%M", &clock)))
        return false;
    const char *seconds_end = strptime(text, ":%S", &clock);
    if (clock.tm_sec > 59)
        return false;
    text = seconds_end ? seconds_end : text;
    *grain = !seconds_end ? 60000 : take(&text, ".") ? 1 : 1000;
    *time += ((clock.tm_hour * 60LL + clock.tm_min) * 60 + clock.tm_sec) * 1000 +
             (*grain == 1 ? take_fraction(&text) : 0);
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
                    "12h (12 hours ago)",
                    text);
    *time += rounds_up ? grain - 1 : 0;
    return true;
}
