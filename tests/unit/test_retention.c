/* What the recorder gives up when there is no room, and that it says so. */
#include "testing.h"

#include "src/record/outbox.h"
#include "src/record/retention.h"

#include <string.h>

static size_t occurrences(const Text *text, const char *word)
{
    size_t count = 0;
    const char *end = text_of(text) + text->length;
    for (const char *at = text_of(text); (at = memmem(at, (size_t)(end - at), word, strlen(word)));
         at++)
        count++;
    return count;
}

static char *long_line(const Event *event)
{
    Text line = {0};
    text_add(&line, "%s %s%*s\n", event_kind_name(event->kind), event->detail, (int)MIB, "");
    return text_release(&line);
}

TEST(a_full_outbox_counts_what_it_drops_and_keeps_the_story)
{
    Outbox outbox = {long_line, .fate = "are lost"};
    const Event noise = event_make(CHANGE_ERRORS, 0, 1000, 0, "", "%s", ""),
                loss = event_make(EVENT_MASTER_LOST, 0, 2000, 0, "", "%s", "");
    for (int i = 0; i < 20; i++)
        outbox_add(&outbox, &noise);
    outbox_add(&outbox, &loss);
    Text lines = outbox_take(&outbox);
    assert_int_equal(occurrences(&lines, "errors-grew"), 16);
    assert_int_equal(occurrences(&lines, event_kind_name(EVENT_MASTER_LOST)), 1);
    assert_int_equal(
        occurrences(&lines, "recording-fault 4 events since 1970-01-01T00:00:01.000Z are lost"), 1);
    assert_int_equal(outbox_take(&outbox).length, 0);
    text_free(&lines);
    event_free(&noise);
    event_free(&loss);
}

static void add(Timeline *timeline, EventKind kind, int times)
{
    while (times--)
        ARRAY_PUSH(*timeline, event_make(kind, 0, (Millis)timeline->count + 1, 0, "", "%s", ""));
}

TEST(the_journal_gives_up_routine_then_details_then_whole_incidents)
{
    Timeline timeline = {0};
    for (int incident = 0; incident < 10; incident++) {
        add(&timeline, CHANGE_ERRORS, 10);
        add(&timeline, EVENT_INCIDENT_OPENED, 1);
        add(&timeline, EVENT_MASTER_LOST, 1);
        add(&timeline, CHANGE_LID, 10);
        add(&timeline, EVENT_INCIDENT_CLOSED, 1);
    }
    for (uint64_t limit = 1000; limit < 30000; limit += 333) {
        Text text = retention_shorten(&timeline, 0, limit);
        const size_t routine = occurrences(&text, "errors-grew"),
                     details = occurrences(&text, "lid-changed"),
                     losses = occurrences(&text, event_kind_name(EVENT_MASTER_LOST));
        const size_t kept = routine + details + 3 * losses;
        assert_true(text.length < limit + 300 && text.length + 600 > limit && losses);
        assert_true((!routine || details == 100) && (!details || losses == 10));
        assert_true(occurrences(&text, event_kind_name(EVENT_INCIDENT_OPENED)) == losses &&
                    occurrences(&text, event_kind_name(EVENT_INCIDENT_CLOSED)) == losses);
        assert_int_equal(
            occurrences(&text,
                        label("\"%s up to", counted(timeline.count - kept, "event").text).text),
            1);
        text_free(&text);
    }
    timeline_free(&timeline);
}

TEST(a_year_of_snapshots_thins_out_to_hours_and_days)
{
    const Millis minute = 60000, hour = 60 * minute, day = 24 * hour, end = 365 * day;
    AUTO_FREE StoredSnapshots stored = {0};
    Retention retention = {0};
    for (Millis time = day; time <= end; time += time < end - 2 * day ? 20 * minute : minute) {
        ARRAY_PUSH(stored, (StoredSnapshot){.time = time, .bytes = 1});
        TEXT_COPY(ARRAY_LAST(stored).name, recording_snapshot_name(time).text);
    }
    for (uint64_t budget = 5000; budget >= 500; budget /= 10) {
        AUTO(strings_free) Strings surplus = retention_surplus(&retention, &stored, budget, "");
        AUTO(map_free) Map gone = {0};
        ARRAY_EACH (char *const, name, surplus)
            map_tally(&gone, hash_text(*name));
        ARRAY_KEEP_IF(snapshot, stored, map_get(&gone, hash_text(snapshot->name)) == NONE);
        assert_in_range(stored.count, 365, MIN(budget, 1700));
        assert_int_equal(stored.items[0].time, day);
        for (size_t i = 1; i < stored.count; i++) {
            const Millis age = end - stored.items[i - 1].time;
            assert_true(stored.items[i].time - stored.items[i - 1].time <=
                        (age < 12 * hour && budget > 500 ? minute
                         : age < 5 * day                 ? hour
                                                         : day));
        }
    }
}

RUN_TESTS(CASE(a_year_of_snapshots_thins_out_to_hours_and_days),
          CASE(a_full_outbox_counts_what_it_drops_and_keeps_the_story),
          CASE(the_journal_gives_up_routine_then_details_then_whole_incidents))
