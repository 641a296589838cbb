#include "io/load/load.h"

#include "base/files.h"
#include "base/limits.h"
#include "io/dump/import.h"
#include "io/journal/recording.h"
#include "io/snapshot/snapshot.h"

#include <sys/stat.h>

typedef struct {
    Import *import;
    Parts parts;
    const NameMap *names;
    Strings *notes;
    const Fabric *snapshot;
    Label snapshot_name;
} Loading;

static bool load_snapshot(Loading *loading, Input *input, Error *error)
{
    if (loading->snapshot)
        return FAIL(error,
                    "%s and %s are both snapshots; load one of them, or compare them with --diff",
                    loading->snapshot_name.text, input_name(input));
    loading->snapshot_name = label("%s", input_name(input));
    loading->snapshot =
        snapshot_read_parts(input, loading->parts, loading->names, loading->notes, error);
    return loading->snapshot;
}

static bool load_file(Loading *loading, const char *path, bool is_in_directory, Error *error)
{
    AUTO_INPUT Input *input = input_open(path, LIMIT_DUMP_BYTES, error);
    if (input && snapshot_recognise(input))
        return load_snapshot(loading, input, error);
    const ImportResult result = input ? import_file(loading->import, input, error) : IMPORT_FAILED;
    if (!is_in_directory || result == IMPORT_TAKEN)
        return result == IMPORT_TAKEN;
    if (result == IMPORT_FAILED)
        return import_defer_failure(loading->import, path, input != NULL, error);
    strings_add(loading->notes, "skipped %s: not a dump that fabscan reads", input_name(input));
    return true;
}

static bool load_directory(Loading *loading, const char *directory, Error *error)
{
    AUTO(strings_free) Strings names = {0};
    bool loaded = list_directory(directory, &names, error);
    for (size_t i = 0; loaded && i < names.count; i++) {
        AUTO_FREE char *path = path_join(directory, names.items[i]);
        struct stat status;
        if (*names.items[i] != '.' && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            loaded = load_file(loading, path, true, error);
        else
            strings_add(loading->notes, "skipped %s: hidden, or not a plain file", path);
    }
    return loaded;
}

static bool load_recording(Loading *loading, const char *directory, Error *error)
{
    AUTO_FREE char *path = recording_newest(directory, loading->notes, error);
    return path && load_file(loading, path, false, error);
}

static bool load_path(Loading *loading, const char *path, Error *error)
{
    if (!is_directory(path))
        return load_file(loading, path, false, error);
    return recording_exists(path) ? load_recording(loading, path, error)
                                  : load_directory(loading, path, error);
}

const Fabric *load_parts(const char *const *paths, size_t count, Parts parts, const NameMap *names,
                         Strings *notes, Error *error)
{
    Loading loading = {import_begin(notes), parts, names, notes, NULL, {""}};
    bool loaded = true;
    for (size_t i = 0; loaded && i < count; i++)
        loaded = load_path(&loading, paths[i], error);
    loaded = loaded && import_settle_failures(loading.import, error);
    const bool has_dumps = !import_is_empty(loading.import);
    if (loaded && has_dumps && !loading.snapshot)
        return import_finish(loading.import, names, error);
    import_abandon(loading.import);
    if (loaded && !has_dumps && loading.snapshot)
        return loading.snapshot;
    if (loaded && has_dumps)
        error_set(error, "%s is a snapshot, which cannot be combined with dumps; load it alone",
                  loading.snapshot_name.text);
    else if (loaded)
        error_set(error, "%s: holds no snapshot, nor a dump in a format that fabscan reads",
                  paths[0]);
    fabric_free(loading.snapshot);
    return NULL;
}

const Fabric *load_paths(const char *const *paths, size_t count, const NameMap *names,
                         Strings *notes, Error *error)
{
    return load_parts(paths, count, PARTS_ALL, names, notes, error);
}
