#include "io/journal/recording.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/lines.h"
#include "base/new_file.h"
#include "base/parse.h"
#include "topo/model/labels.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOTES_MAX 20
#define CLOCK_SLACK_MS 60000 /* between a snapshot's name and the sign of life that follows it */

bool recording_exists(const char *directory)
{
    AUTO_FREE char *path = path_join(directory, JOURNAL_NAME);
    return file_exists(path);
}

Label recording_snapshot_name(Millis time)
{
    const Label full = time_label(time);
    const char *t = full.text;
    return label("%.4s%.2s%.5s%.2s%s.fab", t, t + 5, t + 8, t + 14, t + 17);
}

/* Only names that the recorder would write count, so that it never prunes a user's files. */
static bool parse_snapshot_name(const char *name, Millis *time)
{
    return strlen(name) == strlen("20260301T021407.250Z.fab") &&
           time_parse(
               label("%.4s-%.2s-%.5s:%.2s:%s", name, name + 4, name + 6, name + 11, name + 13).text,
               time) &&
           !strcmp(name, recording_snapshot_name(*time).text);
}

static int compare_times(const void *left, const void *right)
{
    return ORDER(((const StoredSnapshot *)left)->time, ((const StoredSnapshot *)right)->time);
}

Millis recording_last_alive(const char *directory)
{
    struct stat lock;
    AUTO_FREE char *path = path_join(directory, LOCK_NAME);
    const bool exists = stat(path, &lock) == 0;
    return exists ? (Millis)lock.st_mtim.tv_sec * 1000 + lock.st_mtim.tv_nsec / 1000000 : 0;
}

static bool keep_line(void *context, const Line *line, Error *error)
{
    (void)error;
    *(Label *)context = label("%s", line->text);
    return true;
}

/* The first release did not record the newest, but none is newer than its last journal line. */
static size_t find_newest(const char *directory, const StoredSnapshots *snapshots)
{
    Label named = {""};
    Error unused;
    AUTO_FREE char *path = path_join(directory, NEWEST_NAME);
    lines_read_config(path, keep_line, &named, &unused);
    const Millis latest = recording_last_alive(directory) + CLOCK_SLACK_MS;
    size_t newest = snapshots->count - 1;
    for (size_t i = 0; i < snapshots->count; i++) {
        if (!strcmp(snapshots->items[i].name, named.text))
            return i;
        if (snapshots->items[i].time <= latest)
            newest = i;
    }
    return newest;
}

/* What is dated after the newest is from before the clock was set back, and so goes first. */
static void put_newest_last(const char *directory, StoredSnapshots *snapshots)
{
    const size_t newest = find_newest(directory, snapshots);
    StoredSnapshots rotated = {0};
    for (size_t i = 1; i <= snapshots->count; i++)
        ARRAY_PUSH(rotated, snapshots->items[(newest + i) % snapshots->count]);
    ARRAY_FREE(*snapshots);
    *snapshots = rotated;
}

bool recording_list(const char *directory, StoredSnapshots *snapshots, Error *error)
{
    AUTO(strings_free) Strings names = {0};
    if (!list_directory(directory, &names, error))
        return false;
    ARRAY_EACH (char *const, name, names) {
        StoredSnapshot snapshot;
        struct stat status;
        AUTO_FREE char *path = path_join(directory, *name);
        if (parse_snapshot_name(*name, &snapshot.time) && stat(path, &status) == 0) {
            TEXT_COPY(snapshot.name, *name);
            snapshot.bytes = (uint64_t)MAX(status.st_size, status.st_blocks * 512);
            ARRAY_PUSH(*snapshots, snapshot);
        }
    }
    ARRAY_SORT(*snapshots, compare_times);
    if (snapshots->count)
        put_newest_last(directory, snapshots);
    return true;
}

char *recording_newest(const char *directory, Strings *notes, Error *error)
{
    AUTO_FREE StoredSnapshots stored = {0};
    if (!recording_list(directory, &stored, error))
        return NULL;
    if (!stored.count)
        return FAIL_WITH(NULL, error, "%s: the recording has no snapshot yet", directory);
    const StoredSnapshot *newest = &ARRAY_LAST(stored);
    if (stored.items[0].time > newest->time)
        strings_add(notes,
                    "%s: the recorder's clock was set back; loading %s, which was taken after %s",
                    directory, newest->name, stored.items[0].name);
    else if (newest->time > clock_wall() + CLOCK_SLACK_MS)
        strings_add(notes,
                    "%s: %s is dated in the future; if the clock was set back, it may not be the "
                    "newest snapshot",
                    directory, newest->name);
    return path_join(directory, newest->name);
}

/* A NewFile never replaces a file that was read as input. These are the recorder's own. */
bool recording_replace(const char *directory, const char *name, const char *text, Error *error)
{
    AUTO_FREE char *path = path_join(directory, name),
                   *next = path_join(directory, label(NEW_FILE_PREFIX "%s", name).text);
    const bool replaced =
        file_write_text(next, text, error) &&
        (rename(next, path) == 0 || FAIL(error, "cannot write %s: %s", path, strerror(errno)));
    sync_directory_of(path);
    return replaced;
}

bool recording_mark_newest(const char *directory, const char *name, Error *error)
{
    AUTO(strings_free) Strings names = {0};
    bool has_later = false;
    Millis unused;
    if (!list_directory(directory, &names, error))
        return false;
    ARRAY_EACH (char *const, other, names)
        has_later |= strcmp(*other, name) > 0 && parse_snapshot_name(*other, &unused);
    if (has_later)
        return recording_replace(directory, NEWEST_NAME, label("%s\n", name).text, error);
    AUTO_FREE char *path = path_join(directory, NEWEST_NAME);
    unlink(path);
    return true;
}

static json_t *text_or_null(const char *text)
{
    return *text ? json_string(text) : json_null();
}

/* A line that is too long could not be read back, and a part of the list would mislead. */
static void add_hosts(json_t *object, const HostSet *hosts)
{
    json_auto_t *names = json_array();
    ARRAY_EACH (const Host *const, host, *hosts)
        json_array_append_new(names, json_string((*host)->name));
    if (json_dumpb(names, NULL, 0, JSON_COMPACT | JSON_ENSURE_ASCII) < LIMIT_LINE_BYTES * 3 / 4)
        json_object_set(object, "hosts", names);
}

char *journal_format(const Event *event)
{
    json_auto_t *object =
        json_pack("{s:s, s:s, s:o, s:o, s:s, s:s, s:I, s:s?, s:o}", "time",
                  time_label(event->time).text, "event", event_kind_name(event->kind), "guid",
                  text_or_null(event->guid ? guid_label(event->guid).text : ""), "name",
                  text_or_null(event->name), "detail", event->detail, "since",
                  time_label(event->since).text, "count", (json_int_t)event->count, "cause",
                  event_cause_name(event->cause), "snapshot", text_or_null(event->snapshot));
    if (event->peer_guid)
        json_object_set_new(object, "peer_guid", json_string(guid_label(event->peer_guid).text));
    if (event->weight)
        json_object_set_new(object, "weight", json_integer((json_int_t)event->weight));
    if (event->is_consequence)
        json_object_set_new(object, "consequence", json_true());
    if (event->hosts.count)
        add_hosts(object, &event->hosts);
    AUTO_FREE char *json = json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (!json)
        out_of_memory();
    Text line = {0};
    text_add(&line, "%s\n", json);
    return text_release(&line);
}

typedef struct {
    Timeline *timeline;
    Strings *notes;
    size_t damaged;
} JournalReader;

static const char *member(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static bool add_event(Timeline *timeline, const json_t *object)
{
    Millis time, since, unused;
    uint64_t guid = 0;
    if (!time_parse(member(object, "time"), &time) || !*member(object, "event"))
        return false;
    if (!time_parse(member(object, "since"), &since))
        since = time;
    parse_guid(member(object, "guid"), &guid);
    Event event = event_make(event_kind_named(member(object, "event")), since, time, guid,
                             member(object, "name"), "%s", member(object, "detail"));
    const json_t *count = json_object_get(object, "count");
    if (json_integer_value(count) >= 0 && json_is_integer(count))
        event.count = (uint64_t)json_integer_value(count);
    event.weight = (uint64_t)MAX(json_integer_value(json_object_get(object, "weight")), 0);
    parse_guid(member(object, "peer_guid"), &event.peer_guid);
    const json_t *hosts = json_object_get(object, "hosts");
    for (size_t i = 0; i < json_array_size(hosts); i++)
        if (json_is_string(json_array_get(hosts, i)))
            event_add_host(&event, json_string_value(json_array_get(hosts, i)));
    event.cause = event_cause_named(member(object, "cause"));
    event.is_consequence = json_is_true(json_object_get(object, "consequence"));
    if (parse_snapshot_name(member(object, "snapshot"), &unused))
        TEXT_COPY(event.snapshot, member(object, "snapshot"));
    ARRAY_PUSH(*timeline, event);
    return true;
}

static bool read_event(void *context, const Line *line, Error *error)
{
    JournalReader *reader = context;
    json_auto_t *object = json_loads(line->text, 0, NULL);
    if (!*line->text || add_event(reader->timeline, object))
        return true;
    reader->damaged += line->terminated;
    if (reader->damaged <= NOTES_MAX)
        strings_add(reader->notes, "%s:%u: %s", line->file, line->number,
                    line->terminated ? "this line is damaged, and was skipped"
                                     : "the last line is incomplete, and was skipped");
    return reader->damaged <= LIMIT_BAD_LINES ||
           FAIL(error, "more than the limit of %d lines cannot be read", LIMIT_BAD_LINES);
}

/* The first release did not mark a clock set back, but one that restarted shows it in its gap. */
static void number_eras(Timeline *timeline)
{
    uint32_t era = 0;
    Millis latest = 0;
    ARRAY_EACH (Event, event, *timeline) {
        if (event->kind == EVENT_GAP &&
            (event->time < latest || event->cause == GAP_CLOCK_SET_BACK)) {
            era++;
            latest = 0;
        }
        latest = event->kind == EVENT_PRUNED ? latest : MAX(latest, event->time);
        event->era = era;
    }
}

bool journal_read(const char *directory, Timeline *timeline, Strings *notes, size_t *damaged_lines,
                  Error *error)
{
    if (!is_directory(directory))
        return FAIL(error, "%s: no such directory", directory);
    if (!recording_exists(directory))
        return FAIL(error, "%s: not a recording: there is no " JOURNAL_NAME " in it", directory);
    AUTO_FREE char *path = path_join(directory, JOURNAL_NAME);
    AUTO_INPUT Input *input = input_open(path, LIMIT_JOURNAL_BYTES, error);
    if (!input)
        return false;
    JournalReader reader = {timeline, notes, 0};
    const LinesResult result = lines_read_past_zeros(input, read_event, &reader, error);
    *damaged_lines = reader.damaged;
    number_eras(timeline);
    timeline_sort(timeline);
    return result == LINES_READ;
}
