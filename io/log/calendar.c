#include "io/log/calendar.h"

#include "base/parse.h"
#include "io/log/zone.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>
#include <time.h>

#define YEAR_MIN 1971
#define YEAR_MAX 9999
#define SHIFT_MAX_SECONDS 3e7
#define ZONE_SLACK_MS (2 * DAY_MS)
#define NEAR_MS (7 * DAY_MS)
#define DISORDER_MS 60000 /* threads write a little out of order */
#define LEAP_YEARS_APART 8

bool clock_rule_parse(ClockRuleKind kind, char *text, ClockRule *rule, Error *error)
{
    char *equals = strrchr(text, '='), *end;
    const char *value = equals ? equals + 1 : text;
    *rule = (ClockRule){kind, equals ? text : NULL, value, 0};
    if (equals)
        *equals = '\0';
    if (kind == RULE_ZONE)
        return zone_exists(value) ||
               FAIL(error, "'%s' is not a zone like Europe/Berlin, UTC or +01:00", value);
    if (kind == RULE_YEAR) {
        uint64_t year;
        if (!parse_number(value, YEAR_MAX, &year) || year < YEAR_MIN)
            return FAIL(error, "'%s' is not a year like 2026", value);
        rule->number = (int64_t)year;
        return true;
    }
    const double seconds = strtod(value, &end);
    if (end == value || *end || !(fabs(seconds) <= SHIFT_MAX_SECONDS))
        return FAIL(error, "'%s' is not a number of seconds like -2.5", value);
    rule->number = llround(seconds * 1000);
    return true;
}

static bool names_stream(const ClockRule *rule, const Logs *logs, const Stream *stream)
{
    const char *path = logs->files.items[stream->file].path, *slash = strrchr(path, '/');
    return !strcmp(rule->which, path) || !fnmatch(rule->which, path, 0) ||
           (slash && !fnmatch(rule->which, slash + 1, 0)) ||
           (*stream->host && !fnmatch(rule->which, stream->host, 0));
}

static const ClockRule *rule_for(const ClockRules *rules, ClockRuleKind kind, const Logs *logs,
                                 const Stream *stream)
{
    const ClockRule *best = NULL;
    ARRAY_EACH (const ClockRule, rule, *rules)
        if (rule->kind == kind &&
            (rule->which ? names_stream(rule, logs, stream) : !best || !best->which))
            best = rule;
    return best;
}

/* `years` turns the stamp's count of years into the calendar's. */
static Millis wall_time(Millis stamp, int64_t years)
{
    const int64_t day = stamp % STAMP_YEAR_MS / DAY_MS;
    struct tm parts = {.tm_year =
                           (int)MIN(MAX(stamp / STAMP_YEAR_MS + years, YEAR_MIN), YEAR_MAX) - 1900,
                       .tm_mon = (int)(day / STAMP_MONTH_DAYS),
                       .tm_mday = (int)(day % STAMP_MONTH_DAYS) + 1};
    return (Millis)timegm(&parts) * 1000 + stamp % DAY_MS;
}

static int64_t year_of(Millis time)
{
    return strtol(time_label(time).text, NULL, 10);
}

static bool is_leap(int64_t year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

/* The latest that do not put the stamp after the limit. */
static int64_t years_before(Millis stamp, Millis limit)
{
    const int64_t years = year_of(limit) - stamp / STAMP_YEAR_MS;
    return years - (wall_time(stamp, years) > limit);
}

static int64_t guess_years(const LogFile *file, Millis near, const char **reason)
{
    int64_t years = years_before(file->last_stamp, file->modified + ZONE_SLACK_MS);
    *reason = "by the file's date";
    for (int back = 0; file->leap_day && back < LEAP_YEARS_APART &&
                       !is_leap(file->leap_day / STAMP_YEAR_MS + years);
         back++) {
        years--;
        *reason = "the last leap year that fits";
    }
    const int64_t nearby = near ? years_before(file->first_stamp, near + NEAR_MS) : years;
    if (nearby != years && wall_time(file->last_stamp, nearby) >= near - NEAR_MS) {
        *reason = "by the recording";
        return nearby;
    }
    return years;
}

/* The files under one rule may lie on both sides of New Year: they begin after the longest stretch
 * of the calendar in which none does. */
static int64_t given_years(const Logs *logs, const ClockRules *rules, const ClockRule *rule,
                           const LogFile *file)
{
    bool begins_on[STAMP_YEAR_MS / DAY_MS] = {false};
    ARRAY_EACH (const Stream, stream, logs->streams)
        if (!stream->is_dated && rule_for(rules, RULE_YEAR, logs, stream) == rule)
            begins_on[logs->files.items[stream->file].first_stamp % STAMP_YEAR_MS / DAY_MS] = true;
    size_t opening = 0, longest = 0, idle = 0;
    for (size_t turn = 0; turn < 2 * COUNT_OF(begins_on); turn++) {
        const size_t day = turn % COUNT_OF(begins_on);
        if (begins_on[day] && idle > longest) {
            longest = idle;
            opening = day;
        }
        idle = begins_on[day] ? 0 : idle + 1;
    }
    const bool is_next_year = file->first_stamp % STAMP_YEAR_MS / DAY_MS < (Millis)opening;
    return rule->number + is_next_year - file->first_stamp / STAMP_YEAR_MS;
}

typedef struct {
    Stream *stream;
    const LogFile *file;
    Strings *notes;
    size_t run_start; /* of the entries in the repeated hour that may yet be of either pass */
    Millis run_shift;
    bool noted_doubt, noted_step;
} Placing;

static void note_once(Placing *placing, bool *reported, Label note)
{
    if (!*reported)
        strings_add(placing->notes, "%s: %s", placing->file->name, note.text);
    *reported = true;
}

/* The stream passed through the repeated hour only once. If it ends there, its file's date may
 * tell. */
static void settle_doubt(Placing *placing, size_t end)
{
    StoredEntry *entries = placing->stream->entries.items;
    const Millis last = entries[end - 1].time + entries[end - 1].span;
    const bool is_last = end == placing->stream->entries.count;
    if (is_last && llabs(placing->file->modified - last - placing->run_shift) < DISORDER_MS)
        for (size_t i = placing->run_start; i < end; i++)
            entries[i].time += placing->run_shift;
    else if (!is_last || llabs(placing->file->modified - last) >= DISORDER_MS)
        note_once(placing, &placing->noted_doubt,
                  label("the lines from %s fall in the hour that repeats when summer time ends, "
                        "and may be an hour later; if so, give --log-zone the winter offset",
                        time_label(entries[placing->run_start].time).text));
    placing->run_shift = 0;
}

static void place_stream(Placing *placing, Zone *zone, int64_t years)
{
    Stream *stream = placing->stream;
    Millis previous = 0, day = -1, midnight = 0;

    for (size_t i = 0; i < stream->entries.count; i++) {
        StoredEntry *stored = &stream->entries.items[i];
        if (stored->time / DAY_MS != day) {
            day = stored->time / DAY_MS;
            midnight = wall_time(day * DAY_MS, years);
        }
        const Moments moments = zone_moments(zone, midnight + stored->time % DAY_MS);
        const bool repeats = moments.first != moments.second;
        const bool in_second_pass = repeats && moments.first < previous - DISORDER_MS;
        if (in_second_pass)
            placing->run_shift = 0;
        if (placing->run_shift && !repeats)
            settle_doubt(placing, i);
        if (repeats && !in_second_pass && !placing->run_shift) {
            placing->run_start = i;
            placing->run_shift = moments.second - moments.first;
        }
        stored->time = in_second_pass ? moments.second : moments.first;
        if (stored->time < previous - DISORDER_MS)
            note_once(placing, &placing->noted_step,
                      label("its time falls back by %s at %s: the clock was set, or summer time "
                            "ended in a zone that --log-zone must name",
                            duration_label(previous - stored->time).text,
                            time_label(previous).text));
        previous = stored->time;
    }
    if (placing->run_shift)
        settle_doubt(placing, stream->entries.count);
}

static Label place_undated(Logs *logs, Stream *stream, const ClockRules *rules, Millis near,
                           Strings *notes)
{
    const LogFile *file = &logs->files.items[stream->file];
    const ClockRule *year = rule_for(rules, RULE_YEAR, logs, stream),
                    *named = rule_for(rules, RULE_ZONE, logs, stream);
    const char *reason = "as given";
    const int64_t years =
        year ? given_years(logs, rules, year, file) : guess_years(file, near, &reason);
    Zone zone = zone_open(named ? named->zone : NULL);
    place_stream(&(Placing){stream, file, notes, .run_shift = 0}, &zone, years);
    const Label offset = zone_offset_label(&zone, stream->entries.items[0].time);
    zone_close(&zone);
    return label("begins in %d (%s), zone %s", (int)(file->first_stamp / STAMP_YEAR_MS + years),
                 reason,
                 named ? label("%s (as given)", named->zone).text
                       : label("%s (this host's)", offset.text).text);
}

static void shift_stream(Stream *stream, LogFile *file, Millis shift)
{
    ARRAY_EACH (StoredEntry, stored, stream->entries) {
        stored->time = MAX(stored->time + shift, 1);
        file->first = file->first ? MIN(file->first, stored->time) : stored->time;
        file->last = MAX(file->last, stored->time + stored->span);
    }
}

static void add_assumption(LogFile *file, Label assumption)
{
    if (file->clock && strstr(file->clock, assumption.text))
        return;
    AUTO_FREE char *known = file->clock;
    file->clock = text_format("%s%s%s", known ? known : "", known ? "; " : "", assumption.text);
}

bool calendar_place(Logs *logs, const ClockRules *rules, Millis near, Strings *notes, Error *error)
{
    ARRAY_EACH (const ClockRule, rule, *rules) {
        bool is_used = false;
        ARRAY_EACH (const Stream, stream, logs->streams)
            is_used |= !rule->which || names_stream(rule, logs, stream);
        if (!is_used)
            return FAIL(error,
                        "a clock is corrected for %s, but no such log or syslog host is given",
                        rule->which ? label("'%s'", rule->which).text : "the logs");
    }
    ARRAY_EACH (Stream, stream, logs->streams) {
        LogFile *file = &logs->files.items[stream->file];
        const ClockRule *shift = rule_for(rules, RULE_SHIFT, logs, stream);
        if (!stream->entries.count)
            continue;
        add_assumption(file, stream->is_dated ? label("year and zone are in its lines")
                                              : place_undated(logs, stream, rules, near, notes));
        shift_stream(stream, file, shift ? shift->number : 0);
        if (shift)
            add_assumption(file, label("%s%sshifted by %+g s", stream->host,
                                       *stream->host ? " " : "", (double)shift->number / 1000));
    }
    return true;
}
