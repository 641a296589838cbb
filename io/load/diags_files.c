#include "io/load/diags_files.h"

#include "base/limits.h"
#include "base/lines.h"
#include "base/parse.h"
#include "base/suggestion.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define WARNINGS_SHOWN 5 /* for each file */
#define TIMEOUT_MS_MAX 600000

/* Takes what it can from a line that is no comment. Returns a warning, or nothing. */
typedef Label LineReader(void *into, char *text);

typedef struct {
    LineReader *read;
    void *into;
    Strings *warnings;
    size_t warning_count;
} DiagsFile;

static const Label nothing = {""};

static bool read_line(void *context, const Line *line, Error *error)
{
    (void)error;
    DiagsFile *file = context;
    if (!*line->text || *line->text == '#')
        return true;
    const Label warning = file->read(file->into, line->text);
    if (*warning.text && ++file->warning_count <= WARNINGS_SHOWN)
        strings_add(file->warnings, "warning: %s:%u: %s", line->file, line->number, warning.text);
    return true;
}

static bool read_file(DiagsFile file, const char *named, const char *const usual[2], Error *error)
{
    const char *path = named;
    for (size_t i = 0; !path && i < 2; i++)
        path = access(usual[i], R_OK) == 0 ? usual[i] : NULL;
    if (!path)
        return true;
    const bool was_read = lines_read_config(path, read_line, &file, error);
    if (file.warning_count > WARNINGS_SHOWN)
        strings_add(file.warnings, "warning: %s: and %s like these", path,
                    counted(file.warning_count - WARNINGS_SHOWN, "more line").text);
    if (!was_read && !named)
        strings_add(file.warnings, "warning: %.500s; the rest of the file was ignored",
                    error->text);
    return was_read || !named;
}

/* Between two quotes a comment sign is part of the name, and so is a quote inside a bare one. */
static Label cut_name(char **name)
{
    if (**name != '"') {
        *name = line_strip_comment(*name, "#");
        return nothing;
    }
    char *text = *name + 1, *close = strchr(text, '"');
    if (!close) {
        *name = line_strip_comment(text, "#");
        return label("a double quote is not closed; the name was read as '%.80s'", *name);
    }
    const char *rest = skip_blanks(close + 1);
    *close = '\0';
    *name = text;
    return *rest && *rest != '#' ? label("the text after the closing quote was ignored") : nothing;
}

static Label read_name(void *map, char *text)
{
    const size_t length = strcspn(text, " \t#");
    const Label word = label("%.*s", (int)MIN(length, 80), text);
    uint64_t guid;
    if (!parse_guid(word.text, &guid) && !parse_number(word.text, UINT64_MAX, &guid))
        return label("'%s' is not a GUID, so the line was ignored; a line is like "
                     "0x0002c90300a1b2c0 \"leaf1\"",
                     word.text);
    char *name = trim(text + length), kept[LIMIT_NAME_BYTES + 1];
    if (starts_with(name, "\u201C"))
        line_normalize_punctuation(name);
    const Label doubt = cut_name(&name);
    if (!*name)
        return label("the GUID has no name, so the line was ignored");
    TEXT_COPY(kept, name);
    name_map_add(map, guid, kept);
    return strlen(name) > LIMIT_NAME_BYTES
               ? label("the name was cut to the limit of %d bytes", LIMIT_NAME_BYTES)
               : doubt;
}

bool diags_read_names(const char *named, NameMap *map, Strings *warnings, Error *error)
{
    static const char *const usual[] = {"/etc/rdma/ib-node-name-map",
                                        "/etc/infiniband-diags/ib-node-name-map"};
    return read_file((DiagsFile){read_name, map, warnings, 0}, named, usual, error);
}

/* False unless the line is KEY=VALUE. */
static bool split_setting(char *text, const char **key, const char **value)
{
    text = line_strip_comment(text, "#");
    char *equals = strchr(text, '=');
    if (!equals)
        return false;
    *equals = '\0';
    *key = trim(text);
    *value = trim(equals + 1);
    return **value;
}

/* The tools take as much as strtoull does: 010 is 8, "10 errors" is 10, and "many" is 0. */
static uint64_t leading_number(const char *value, bool *is_clean)
{
    char *end;
    const uint64_t number = strtoull(value, &end, 0);
    *is_clean = is_digit(*value) && !*end;
    return number;
}

static Label read_threshold(void *into, char *text)
{
    Thresholds *thresholds = into;
    const char *key, *value, *names[THRESHOLD_COUNTER_COUNT];
    if (!split_setting(text, &key, &value))
        return label("ignored; a line is like SymbolErrorCounter=10");
    for (Counter counter = 0; counter < THRESHOLD_COUNTER_COUNT; counter++) {
        names[counter] = counter_names(counter)->name;
        if (strcasecmp(key, names[counter]) != 0)
            continue;
        bool is_clean;
        const uint64_t limit = thresholds->limit[counter] = leading_number(value, &is_clean);
        thresholds->wait_is_absolute |= counter == COUNTER_XMIT_WAIT;
        return is_clean ? nothing
                        : label("'%.80s' was read as %s, as ibqueryerrors reads it", value,
                                grouped_digits(limit).text);
    }
    if (!strcasecmp(key, "QP1Dropped")) /* ibqueryerrors knows it, and fabscan does not read it */
        return nothing;
    return label("ignored the unknown counter '%.80s'%s", key,
                 text_suggestion(key, names, THRESHOLD_COUNTER_COUNT).text);
}

bool diags_read_thresholds(const char *named, Thresholds *thresholds, Strings *warnings,
                           Error *error)
{
    static const char *const usual[] = {"/etc/infiniband-diags/error_thresholds",
                                        "/etc/rdma/infiniband-diags/error_thresholds"};
    return read_file((DiagsFile){read_threshold, thresholds, warnings, 0}, named, usual, error);
}

/* The tools look only at how a key begins. */
static bool is_key(const char *key, const char *name)
{
    return starts_with(key, name) || !strcasecmp(key, name);
}

static Label read_vendor_switch(DiagsConfig *config, const char *value)
{
    config->no_vendor_attributes = !starts_with(value, "true") && !starts_with(value, "TRUE");
    const bool seems_on = strchr("1yYtT", *value) || !strcasecmp(value, "on");
    return config->no_vendor_attributes && seems_on
               ? label("MLX_EPI is off: as in infiniband-diags, only 'true' and 'TRUE' turn it on")
               : nothing;
}

/* Other keys belong to other tools. No warning repeats the line, which may hold a secret key. */
static Label read_setting(void *into, char *text)
{
    DiagsConfig *config = into;
    const char *key, *value;
    if (!split_setting(text, &key, &value))
        return label("ignored; a line is like CA=mlx5_0");
    bool is_clean;
    const uint64_t number = leading_number(value, &is_clean);
    static const char *const site_keys[] = {"baseline",   "plan",     "cabling",
                                            "partitions", "sm-files", "ignore"};
    if (IS_AMONG(key, site_keys))
        return label(
            "ignored '%s', which belongs in a site file; give that with --site, not --config", key);
    if (is_key(key, "CA")) {
        TEXT_COPY(config->device, value);
        return nothing;
    }
    if (is_key(key, "MLX_EPI"))
        return read_vendor_switch(config, value);
    if (is_key(key, "Port")) {
        if (number > PORT_NUMBER_MAX)
            return label("ignored; no port has such a number");
        config->port = (uint8_t)number;
    } else if (is_key(key, "timeout")) {
        config->timeout_ms = (uint32_t)MIN(number, TIMEOUT_MS_MAX);
        if (number > TIMEOUT_MS_MAX)
            return label("the timeout was cut to %d ms", TIMEOUT_MS_MAX);
    } else if (is_key(key, "m_key")) {
        config->m_key = number;
    } else {
        return nothing;
    }
    return is_clean ? nothing
                    : label("the value is not a plain number; as in infiniband-diags, only its "
                            "leading digits count");
}

bool diags_read_config(const char *named, DiagsConfig *config, Strings *warnings, Error *error)
{
    static const char *const usual[] = {"/etc/infiniband-diags/ibdiag.conf",
                                        "/etc/rdma/infiniband-diags/ibdiag.conf"};
    return read_file((DiagsFile){read_setting, config, warnings, 0}, named, usual, error);
}

bool m_key_parse(const char *text, uint64_t *key)
{
    char *end;
    errno = 0;
    *key = strtoull(text, &end, 0);
    return is_digit(*text) && !*end && !errno;
}
