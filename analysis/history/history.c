#include "analysis/history/history.h"

#include "analysis/history/merge.h"
#include "analysis/history/renames.h"
#include "base/files.h"
#include "io/journal/recording.h"
#include "io/log/logs.h"
#include "io/snapshot/snapshot.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#define SNAPSHOTS_CONSULTED (RESOLVER_FABRICS_MAX - 2)

typedef struct {
    const HistoryRequest *request;
    History *history;
    Strings *notes;
    Map seen;          /* files, by device and inode */
    Strings snapshots; /* paths of those that are to lend names */
} Reading;

static void consult(Reading *reading, const char *directory, const char *name)
{
    char *path = path_join(directory, name);
    bool is_wanted = reading->snapshots.count < SNAPSHOTS_CONSULTED && file_exists(path);
    ARRAY_EACH (char *const, other, reading->snapshots)
        is_wanted &= strcmp(*other, path) != 0;
    if (is_wanted)
        ARRAY_PUSH(reading->snapshots, path);
    else
        free(path);
}

/* A few snapshots stand for all: those around the last incident asked about, the newest and the
 * oldest. */
static void choose_snapshots(Reading *reading, const char *directory, const Timeline *timeline)
{
    AUTO_FREE Incidents incidents = timeline_incidents(timeline);
    while (incidents.count && ARRAY_LAST(incidents).opened->time > reading->request->window.until)
        incidents.count--;
    if (incidents.count && ARRAY_LAST(incidents).before)
        consult(reading, directory, ARRAY_LAST(incidents).before->snapshot);
    if (incidents.count && ARRAY_LAST(incidents).after)
        consult(reading, directory, ARRAY_LAST(incidents).after->snapshot);
    AUTO_FREE StoredSnapshots stored = {0};
    Error unused;
    if (recording_list(directory, &stored, &unused) && stored.count) {
        consult(reading, directory, ARRAY_LAST(stored).name);
        consult(reading, directory, stored.items[0].name);
    }
}

static void rename_events(const Reading *reading, Timeline *timeline)
{
    Renames renames = {.map = reading->request->names};
    if (!renames.map || !renames.map->names.count)
        return;
    ARRAY_EACH (char *const, path, reading->snapshots) {
        Error unused;
        AUTO_FABRIC const Fabric *fabric = snapshot_read_path(*path, NULL, &unused);
        if (fabric)
            renames_learn(&renames, fabric);
    }
    renames_apply(&renames, timeline);
    map_free(&renames.index);
}

static bool read_recording(Reading *reading, const char *directory, Error *error)
{
    History *history = reading->history;
    AUTO(timeline_free) Timeline timeline = {0};
    size_t damaged;
    if (history->recordings.count >= RECORDINGS_MAX)
        return FAIL(error, "more than the limit of %d recordings", RECORDINGS_MAX);
    if (!journal_read(directory, &timeline, reading->notes, &damaged, error))
        return false;
    ARRAY_PUSH(history->recordings,
               (Recorded){mem_copy_text(directory), text_printable(directory),
                          timeline.count ? timeline.items[0].time : 0,
                          timeline.count ? ARRAY_LAST(timeline).time : 0, timeline.count, damaged});
    history->is_whole &= !damaged && timeline.count;
    ARRAY_EACH (Event, event, timeline) {
        event->source = ARRAY_LAST(history->recordings).name;
        event->recording = (uint16_t)history->recordings.count;
        history->is_whole &= event->cause != FAULT_DROPPED ||
                             !window_meets(history->window, event->since, event->time);
    }
    choose_snapshots(reading, directory, &timeline);
    rename_events(reading, &timeline);
    timeline_merge(&history->timeline, &timeline);
    return true;
}

static bool is_repeat(Reading *reading, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           map_tally(&reading->seen, hash_mix(status.st_dev) ^ status.st_ino) > 1;
}

/* A file named like a log is always read, so that damage to it is reported. */
static bool is_log_in_directory(const char *name, const char *path)
{
    struct stat status;
    return *name != '.' && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (!fnmatch("*opensm*log*", name, 0) || log_recognise(path));
}

static bool read_directory(Reading *reading, const char *directory, Error *error)
{
    History *history = reading->history;
    AUTO(strings_free) Strings names = {0};
    uint64_t messages = 0;
    bool is_read = list_directory(directory, &names, error);
    for (size_t i = 0; is_read && i < names.count; i++) {
        char *path = path_join(directory, names.items[i]);
        if (!is_log_in_directory(names.items[i], path)) {
            free(path);
            continue;
        }
        ARRAY_PUSH(history->paths, path);
        const bool is_known = is_repeat(reading, path);
        is_read = is_known || log_read(&history->logs, path, true, reading->notes, error);
        messages += is_known ? 1 : is_read ? ARRAY_LAST(history->logs.files).messages : 0;
    }
    return is_read && (messages || FAIL(error,
                                        "%s: not a recording: there is no " JOURNAL_NAME
                                        " in it, nor a log of OpenSM's",
                                        directory));
}

static bool is_empty_file(const char *path)
{
    Error unused;
    struct stat status;
    const uint8_t *bytes;
    AUTO_INPUT Input *input = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                                  ? input_open(path, LIMIT_LOG_BYTES, &unused)
                                  : NULL;
    return input && !input_peek(input, &bytes) && !input_failure(input);
}

static bool read_path(Reading *reading, const char *path, Error *error)
{
    const char *slash = strrchr(path, '/');
    if (!strcmp(slash ? slash + 1 : path, JOURNAL_NAME)) {
        AUTO_FREE char *directory = mem_copy_text(slash ? path : ".");
        directory[slash ? MAX(slash - path, 1) : 1] = '\0';
        return is_repeat(reading, directory) || read_recording(reading, directory, error);
    }
    if (is_repeat(reading, path))
        return true;
    if (!is_directory(path))
        return log_read(&reading->history->logs, path,
                        reading->request->paths.count > 1 && is_empty_file(path), reading->notes,
                        error);
    return recording_exists(path) ? read_recording(reading, path, error)
                                  : read_directory(reading, path, error);
}

static void digest_logs(const Reading *reading)
{
    History *history = reading->history;
    NameResolver resolver = {.names = reading->request->names};
    if (reading->request->fabric)
        resolver.fabrics[resolver.count++] = reading->request->fabric;
    const size_t borrowed = resolver.count;
    ARRAY_EACH (char *const, path, reading->snapshots) {
        Error unused;
        resolver.fabrics[resolver.count] = snapshot_read_path(*path, resolver.names, &unused);
        resolver.count += resolver.fabrics[resolver.count] != NULL;
    }
    history->digest = logs_digest(&history->logs, &resolver, history->window, reading->notes);
    for (size_t i = borrowed; i < resolver.count; i++)
        fabric_free(resolver.fabrics[i]);
    history->is_whole &= history->digest.is_whole;
    ARRAY_EACH (const LogFile, file, history->logs.files)
        history->is_whole &= !file->is_cut;
    timeline_merge(&history->timeline, &history->digest.events);
}

static void find_incidents(History *history)
{
    AUTO_FREE Incidents all = timeline_incidents(&history->timeline);
    ARRAY_EACH (const Incident, incident, all) {
        const Millis opened = incident->opened->time,
                     last = history->timeline.items[incident->end - 1].time;
        if (window_meets(history->window, MIN(opened, last), MAX(opened, last)))
            ARRAY_PUSH(history->incidents, *incident);
    }
}

bool history_read(const HistoryRequest *request, History *history, Strings *notes, Error *error)
{
    *history = (History){request->window, request->names, .is_whole = true};
    Reading reading = {request, history, .notes = notes};
    bool is_read = true;
    for (size_t i = 0; is_read && i < request->paths.count; i++)
        is_read = read_path(&reading, request->paths.items[i], error);
    if (is_read && !history->recordings.count && !history->logs.streams.count)
        is_read = FAIL(error, "%s: not a recording, and no line in it is OpenSM's",
                       request->paths.items[0]);
    const Millis near = history->timeline.count ? ARRAY_LAST(history->timeline).time : 0;
    is_read = is_read && calendar_place(&history->logs, &request->clocks, near, notes, error);
    if (is_read && history->logs.files.count)
        digest_logs(&reading);
    if (is_read)
        find_incidents(history);
    map_free(&reading.seen);
    strings_free(&reading.snapshots);
    return is_read;
}

void history_free(History *history)
{
    timeline_free(&history->timeline);
    ARRAY_FREE(history->incidents);
    ARRAY_EACH (const Recorded, recording, history->recordings) {
        free(recording->directory);
        free(recording->name);
    }
    ARRAY_FREE(history->recordings);
    logs_free(&history->logs);
    log_digest_free(&history->digest);
    strings_free(&history->paths);
}

char *history_snapshot_path(const History *history, const Event *event)
{
    return path_join(history->recordings.items[event->recording - 1].directory, event->snapshot);
}
