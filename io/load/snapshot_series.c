#include "io/load/snapshot_series.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/parse.h"
#include "io/snapshot/snapshot.h"

#include <string.h>

/* 0 if it is no snapshot. */
static Millis time_of(const char *path, Strings *damaged)
{
    Error error;
    Millis time = 0;
    AUTO_INPUT Input *input = input_open(path, LIMIT_SNAPSHOT_BYTES, &error);
    if (!ends_with(path, ".fab") && !(input && snapshot_recognise(input)))
        return 0;
    if (!input || !snapshot_read_time(input, &time, &error))
        strings_add(damaged, "%s", error.text);
    else if (!time)
        strings_add(damaged, "%s: it was made from a dump, and has no time", path);
    return time;
}

static int compare_times(const void *left, const void *right)
{
    const DatedSnapshot *a = left, *b = right;
    return a->time != b->time ? ORDER(a->time, b->time) : strcmp(a->path, b->path);
}

bool snapshot_series_list(const char *directory, Window window, SnapshotSeries *series,
                          Strings *damaged, Error *error)
{
    AUTO(strings_free) Strings names = {0};
    if (!list_directory(directory, &names, error))
        return false;
    ARRAY_EACH (char *const, name, names) {
        AUTO_FREE char *path = path_join(directory, *name);
        const Millis time =
            **name == '.' || is_directory(path) || is_stream(path) ? 0 : time_of(path, damaged);
        if (time && window_holds(window, time))
            ARRAY_PUSH(*series, (DatedSnapshot){mem_copy_text(path), time});
    }
    ARRAY_SORT(*series, compare_times);
    /* A link such as latest.fab is the same scan again. */
    size_t kept = 0;
    ARRAY_EACH (DatedSnapshot, snapshot, *series) {
        if (kept && series->items[kept - 1].time == snapshot->time)
            free(snapshot->path);
        else
            series->items[kept++] = *snapshot;
    }
    series->count = kept;
    return true;
}

void snapshot_series_free(SnapshotSeries *series)
{
    ARRAY_EACH (DatedSnapshot, snapshot, *series)
        free(snapshot->path);
    ARRAY_FREE(*series);
}
