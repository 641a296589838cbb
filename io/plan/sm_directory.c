/* A directory with copies of an SM's files, each under its base name. */
#include "io/plan/plan_files.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/lines.h"
#include "base/parse.h"

#include <ctype.h>
#include <string.h>

static bool digest_line(void *context, const Line *line, Error *error)
{
    (void)error;
    SmFile *file = context;
    char *to = line->text;
    for (const char *from = line->text; *from && *from != '#'; from++)
        if (!is_blank(*from))
            *to++ = (char)tolower((unsigned char)*from);
    *to = '\0';
    if (*line->text)
        file->digest =
            hash_text(line->text) +
            (file->option->type == VALUE_GUID_SET ? file->digest : hash_mix(file->digest));
    return true;
}

static bool digest_file(const char *path, SmFile *file, Error *error)
{
    AUTO_INPUT Input *input = input_open(path, LIMIT_DUMP_BYTES, error);
    return input && lines_read(input, digest_line, file, error) == LINES_READ;
}

/* Where opensm.conf names no file, OpenSM looks for a default one, and does without if there is
 * none. So no copy of that one means no file. */
static bool read_named_file(const char *directory, const SmOption *option, SmFiles *files,
                            Error *error)
{
    const char *original = sm_config_text(&files->config, option->name);
    if (!original || !sm_config_uses(&files->config, option))
        return true;
    const char *slash = strrchr(original, '/');
    AUTO_FREE char *path = path_join(directory, slash ? slash + 1 : original);
    const bool exists = file_exists(path) && !is_directory(path);
    ARRAY_PUSH(files->named,
               (SmFile){option, text_printable(path),
                        .is_missing = !exists && sm_config_line(&files->config, option->name)});
    SmFile *file = &ARRAY_LAST(files->named);
    if (file->is_missing)
        return true;
    if (exists && !digest_file(path, file, error))
        return false;
    if (strcmp(option->name, "partition_config_file") != 0)
        return true;
    files->partitions = partition_plan_read_in_effect(exists ? path : NULL, error);
    return files->partitions;
}

bool sm_files_read(const char *directory, SmFiles *files, Strings *notes, Error *error)
{
    files->directory = text_printable(directory);
    AUTO_FREE char *config = path_join(directory, "opensm.conf"),
                   *cache = path_join(directory, "guid2lid");
    if (!is_directory(directory))
        return FAIL(error, "%s is not a directory", directory);
    if (!file_exists(config))
        return FAIL(error,
                    "%s is missing; 'opensm -c FILE', with the flags of the running SM, writes it",
                    config);
    if (!sm_config_read(config, &files->config, notes, error) ||
        (file_exists(cache) && !guid2lid_read(cache, &files->guid2lid, error)))
        return false;
    for (const SmOption *option = sm_options; option->name; option++)
        if ((option->type == VALUE_FILE || option->type == VALUE_GUID_SET) &&
            !read_named_file(directory, option, files, error))
            return false;
    return true;
}

void sm_files_free(SmFiles *files)
{
    free(files->host);
    free(files->directory);
    sm_config_free(&files->config);
    guid2lid_free(&files->guid2lid);
    ARRAY_EACH (SmFile, file, files->named)
        free(file->path);
    ARRAY_FREE(files->named);
    partition_plan_free(files->partitions);
}
