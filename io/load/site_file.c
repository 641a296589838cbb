#include "io/load/site_file.h"

#include "base/files.h"
#include "base/lines.h"
#include "base/parse.h"

#include <ctype.h>
#include <libgen.h>
#include <string.h>

#define FILE_IN_DIRECTORY "site.conf"

const char *site_directory(void)
{
    const char *chosen = getenv("FABSCAN_SITE_DIR");
    return chosen && *chosen ? chosen : "/etc/fabscan";
}

char *site_file_path(const char *name)
{
    if (strpbrk(name, "/."))
        return is_directory(name) ? path_join(name, FILE_IN_DIRECTORY) : mem_copy_text(name);
    AUTO_FREE char *directory = path_join(site_directory(), name);
    char *path = path_join(site_directory(), label("%s.conf", name).text);
    if (file_exists(path) || !is_directory(directory))
        return path;
    free(path);
    return path_join(directory, FILE_IN_DIRECTORY);
}

Label site_default_name(const char *path)
{
    Label copy = label("%s", path), name = label("%s", basename(copy.text));
    if (!strcmp(name.text, FILE_IN_DIRECTORY)) {
        AUTO_FREE char *directory = realpath(dirname(copy.text), NULL);
        return label("%s", directory ? basename(directory) : "site");
    }
    if (ends_with(name.text, ".conf"))
        *strrchr(name.text, '.') = '\0';
    return name;
}

/* No error repeats a value, since that may be a key. */
static bool read_line(void *context, const Line *line, Error *error)
{
    SiteFile *site = context;
    line_normalize_punctuation(line->text);
    char *value = line_strip_comment(line->text, "#");
    if (!*value || *value == ';')
        return true;
    char *key = trim(strsep(&value, "="));
    for (char *letter = key; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (!islower((unsigned char)*key) || key[strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789-_")])
        return FAIL(error, "expected KEY = VALUE, such as baseline = good.fab%s",
                    *key == '-'   ? "; a key has no dashes before it"
                    : *key == '[' ? "; a site file has no sections"
                                  : "");
    value = value ? trim(value) : NULL;
    if (value && *value == '"' && strchr(value + 1, '"') == value + strlen(value) - 1) {
        value[strlen(value) - 1] = '\0';
        value++;
    }
    ARRAY_PUSH(site->settings, (SiteSetting){mem_copy_text(key),
                                             value ? mem_copy_text(value) : NULL, line->number});
    return site->settings.count <= LIMIT_SITE_SETTINGS ||
           FAIL(error, "more than the limit of %d settings", LIMIT_SITE_SETTINGS);
}

bool site_file_read(const char *path, SiteFile *site, Error *error)
{
    site->path = mem_copy_text(path);
    /* default.conf may be a link to a site that is elsewhere. */
    char *real = realpath(path, NULL);
    AUTO_FREE char *whole = real ? real : mem_copy_text(".");
    site->directory = mem_copy_text(dirname(whole));
    return lines_read_config(path, read_line, site, error);
}

void site_file_free(SiteFile *site)
{
    ARRAY_EACH (SiteSetting, setting, site->settings) {
        free(setting->key);
        free(setting->value);
    }
    ARRAY_FREE(site->settings);
    free(site->path);
    free(site->directory);
}
