#include "src/record/retention.h"

#include "base/limits.h"
#include "topo/event/incidents.h"

#include <string.h>

#define ROUTINE_KEPT_MAX 1000 /* a small fabric would otherwise leave a million files */
#define HOUR_MS (3600 * 1000LL)
#define DAY_MS (24 * HOUR_MS)
#define HOURLY_DAYS 14
#define JOURNAL_SHARE 4 /* one part in so many */
#define JOURNAL_LIMIT_MIN (16 * 1024ULL)
#define JOURNAL_LIMIT_MAX (64 * MIB) /* a post-mortem holds it all in memory */

typedef enum {
    KEEP_ROUTINE,
    KEEP_CHANGE, /* on a large fabric, nearly every snapshot shows some */
    KEEP_HOURLY, /* the first of its hour, or of its day, which --trend needs */
    KEEP_DAILY,
    KEEP_DURING_INCIDENT,
    KEEP_INCIDENT_EDGE,
    KEEP_LEVELS
} Importance;

static Importance importance_of(const Retention *retention, const char *snapshot)
{
    const uint32_t known = map_get(&retention->importance, hash_text(snapshot));
    return known == NONE ? KEEP_ROUTINE : known;
}

void retention_note(Retention *retention, const Event *event)
{
    const bool opens = event->kind == EVENT_INCIDENT_OPENED,
               closes = event->kind == EVENT_INCIDENT_CLOSED;
    const Importance importance = opens || closes          ? KEEP_INCIDENT_EDGE
                                  : retention->in_incident ? KEEP_DURING_INCIDENT
                                                           : KEEP_CHANGE;
    if (*event->snapshot && importance > importance_of(retention, event->snapshot))
        map_put(&retention->importance, hash_text(event->snapshot), importance);
    retention->in_incident = opens || (retention->in_incident && !closes);
}

void retention_free(Retention *retention)
{
    map_free(&retention->importance);
}

static Importance importance_by_time(const StoredSnapshots *stored, size_t index)
{
    const Millis time = stored->items[index].time,
                 previous = index ? stored->items[index - 1].time : 0;
    if (time / DAY_MS != previous / DAY_MS)
        return KEEP_DAILY;
    return time / HOUR_MS != previous / HOUR_MS &&
                   ARRAY_LAST(*stored).time - time < HOURLY_DAYS * DAY_MS
               ? KEEP_HOURLY
               : KEEP_ROUTINE;
}

Strings retention_surplus(const Retention *retention, const StoredSnapshots *stored,
                          uint64_t budget, const char *keep)
{
    Strings surplus = {0};
    AUTO_FREE Importance *levels = NEW(Importance, stored->count);
    uint64_t total = 0;
    size_t routine = 0;
    for (size_t i = 0; i < stored->count; i++) {
        levels[i] =
            MAX(importance_of(retention, stored->items[i].name), importance_by_time(stored, i));
        total += stored->items[i].bytes;
        routine += levels[i] == KEEP_ROUTINE;
    }
    for (Importance level = KEEP_ROUTINE; level < KEEP_LEVELS; level++) {
        for (size_t i = 0; i + 1 < stored->count && (total > budget || routine > ROUTINE_KEPT_MAX);
             i++) {
            const StoredSnapshot *snapshot = &stored->items[i];
            if (levels[i] != level || !strcmp(snapshot->name, keep))
                continue;
            ARRAY_PUSH(surplus, mem_copy_text(snapshot->name));
            total -= snapshot->bytes;
            routine -= level == KEEP_ROUTINE;
        }
    }
    return surplus;
}

uint64_t retention_journal_limit(uint64_t budget)
{
    return MIN(MAX(budget / JOURNAL_SHARE, JOURNAL_LIMIT_MIN), JOURNAL_LIMIT_MAX);
}

typedef struct {
    const Timeline *timeline;
    char **lines; /* by event; NULL once it is dropped */
    uint64_t bytes, limit, dropped;
    Millis first, last; /* of what is dropped */
} Shortening;

static void drop(Shortening *journal, size_t index)
{
    const Event *event = &journal->timeline->items[index];
    if (!journal->lines[index])
        return;
    journal->bytes -= strlen(journal->lines[index]);
    free(journal->lines[index]);
    journal->lines[index] = NULL;
    const bool is_notice = event->kind == EVENT_PRUNED;
    journal->dropped += is_notice ? event->count : 1;
    journal->first = MIN(journal->first, is_notice ? event->since : event->time);
    journal->last = MAX(journal->last, event->time);
}

/* Without the gap that marks it, a clock set back would shuffle the events. */
static void thin_out(Shortening *journal, size_t first, size_t end, bool keeps_essentials)
{
    const Event *events = journal->timeline->items;
    for (size_t i = first; i < end && journal->bytes > journal->limit; i++)
        if (!(keeps_essentials && event_is_essential(&events[i])) &&
            !(i && events[i].era != events[i - 1].era))
            drop(journal, i);
}

static void drop_least_important(Shortening *journal)
{
    AUTO_FREE Incidents incidents = timeline_incidents(journal->timeline);
    size_t next = 0;
    ARRAY_EACH (const Incident, incident, incidents) {
        thin_out(journal, next, incident->first, false);
        next = incident->end;
    }
    thin_out(journal, next, journal->timeline->count, false);
    ARRAY_EACH (const Incident, incident, incidents)
        thin_out(journal, incident->first, incident->end, true);
    /* Half an incident would mislead, so all go whole but the last, which keeps its
     * start. */
    for (size_t i = 0; i + 1 < incidents.count && journal->bytes > journal->limit; i++)
        for (size_t index = incidents.items[i].first; index < incidents.items[i].end; index++)
            drop(journal, index);
    if (incidents.count) {
        const Incident *last = &ARRAY_LAST(incidents);
        for (size_t i = last->first + 1; i < last->end && journal->bytes > journal->limit; i++) {
            const Event *event = &journal->timeline->items[i];
            if (event != last->lost && event != last->elected && event != last->broken &&
                event != last->worst && event != last->converged && event != last->closed)
                drop(journal, i);
        }
    }
}

Text retention_shorten(const Timeline *timeline, size_t damaged_lines, uint64_t limit)
{
    Shortening journal = {timeline, NEW(char *, timeline->count), .limit = limit,
                          .dropped = damaged_lines, .first = INT64_MAX};
    for (size_t i = 0; i < timeline->count; i++) {
        journal.lines[i] = journal_format(&timeline->items[i]);
        journal.bytes += strlen(journal.lines[i]);
        if (timeline->items[i].kind == EVENT_PRUNED)
            drop(&journal, i);
    }
    drop_least_important(&journal);

    AUTO(event_free) Event notice = event_make(
        EVENT_PRUNED, journal.first, journal.last ? journal.last : clock_wall(), 0, "",
        "%s up to here, the least important, left the journal to keep it within --max-size",
        counted(journal.dropped, "event").text);
    notice.count = journal.dropped;
    AUTO_FREE char *first_line = journal_format(&notice);
    Text text = {0};
    text_add(&text, "%s", first_line);
    for (size_t i = 0; i < timeline->count; i++) {
        text_add(&text, "%s", journal.lines[i] ? journal.lines[i] : "");
        free(journal.lines[i]);
    }
    free(journal.lines);
    return text;
}
