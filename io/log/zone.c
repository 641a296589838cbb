#include "io/log/zone.h"

#include "base/files.h"
#include "io/log/stamp.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static bool parse_fixed(const char *name, Millis *offset)
{
    *offset = 0;
    return !strcasecmp(name, "UTC") || (take_utc_offset(&name, offset) && !*name);
}

/* libc would take any other word for UTC. */
bool zone_exists(const char *name)
{
    Millis unused;
    if (parse_fixed(name, &unused))
        return true;
    const char *directory = getenv("TZDIR");
    AUTO_FREE char *path = path_join(directory ? directory : "/usr/share/zoneinfo", name);
    FILE *file = fopen(path, "re");
    char magic[4] = "";
    const bool exists =
        file && fread(magic, sizeof magic, 1, file) == 1 && !memcmp(magic, "TZif", sizeof magic);
    if (file)
        fclose(file);
    return exists;
}

Zone zone_open(const char *name)
{
    Zone zone = {.day = INT64_MIN};
    zone.is_fixed = name && parse_fixed(name, &zone.fixed);
    if (name && !zone.is_fixed) {
        const char *outer = getenv("TZ");
        zone.outer = outer ? mem_copy_text(outer) : NULL;
        zone.is_borrowed = true;
        setenv("TZ", label(":%s", name).text, 1);
    }
    tzset();
    return zone;
}

void zone_close(Zone *zone)
{
    if (zone->outer)
        setenv("TZ", zone->outer, 1);
    else if (zone->is_borrowed)
        unsetenv("TZ");
    free(zone->outer);
    tzset();
}

static Millis offset_at(const Zone *zone, Millis time)
{
    const time_t seconds = (time_t)(time / 1000);
    struct tm parts;
    return zone->is_fixed || !localtime_r(&seconds, &parts) ? zone->fixed
                                                            : (Millis)parts.tm_gmtoff * 1000;
}

Moments zone_moments(Zone *zone, Millis wall)
{
    if (wall / DAY_MS != zone->day) {
        zone->day = wall / DAY_MS;
        zone->early = offset_at(zone, (zone->day - 1) * DAY_MS);
        zone->late = offset_at(zone, (zone->day + 2) * DAY_MS);
    }
    const Millis early = wall - zone->early, late = wall - zone->late;
    if (early == late || offset_at(zone, late) != zone->late)
        return (Moments){early, early};
    return (Moments){offset_at(zone, early) == zone->early ? early : late, late};
}

Label zone_offset_label(const Zone *zone, Millis time)
{
    const Millis minutes = offset_at(zone, time) / 60000;
    return label("%c%02d:%02d", minutes < 0 ? '-' : '+', (int)(llabs(minutes) / 60),
                 (int)(llabs(minutes) % 60));
}
