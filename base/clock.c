#include "base/clock.h"

#include "base/parse.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

Millis clock_wall(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (Millis)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

uint64_t clock_steady_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

Label time_label(Millis time)
{
    const time_t seconds = (time_t)(time / 1000);
    struct tm parts;
    char date[64] = "?";
    if (gmtime_r(&seconds, &parts))
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", &parts);
    return label("%s.%03dZ", date, (int)(time % 1000));
}

Label clock_label(Millis time)
{
    return label("%.12s", time_label(time).text + strlen("2026-03-01T"));
}

bool time_parse(const char *text, Millis *time)
{
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
    uint64_t fraction;
    if (!rest || !take(&rest, ".") || !take_decimal(&rest, 999, &fraction) || *rest != 'Z')
        return false;
    *time = (Millis)timegm(&parts) * 1000 + (Millis)fraction;
    return *time >= 0;
}

Label duration_label(Millis duration)
{
    const int64_t seconds = duration / 1000;
    if (seconds < 60)
        return label("%.*f s", seconds < 1 ? 2 : 1, (double)duration / 1000);
    if (seconds < 3600)
        return label("%" PRId64 " min %" PRId64 " s", seconds / 60, seconds % 60);
    if (seconds < 172800)
        return label("%" PRId64 " h %" PRId64 " min", seconds / 3600, seconds / 60 % 60);
    return label("%" PRId64 " days", seconds / 86400);
}

static Label date_label(const struct tm *day)
{
    Label date;
    strftime(date.text, sizeof date.text, "%Y-%m-%d", day);
    return date;
}

bool date_is_valid(const char *text)
{
    struct tm day = {0};
    if (!strptime(text, "%Y-%m-%d", &day))
        return false;
    timegm(&day); /* this turns the 30th of February into a day of March */
    return strlen(text) == DATE_BYTES - 1 && !strcmp(date_label(&day).text, text);
}

Label date_today(void)
{
    const time_t now = (time_t)(clock_wall() / 1000);
    struct tm day;
    localtime_r(&now, &day);
    return date_label(&day);
}
