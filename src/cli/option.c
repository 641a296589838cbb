#include "src/cli/option.h"

#include "base/parse.h"

#include <string.h>

#define SECONDS_MIN 0.01
#define SECONDS_MAX 1e9

SETTER(set_flag)
{
    *(bool *)field = true;
    return true;
}

SETTER(set_text)
{
    const char **text = field;
    if (*text && strcmp(*text, value) != 0)
        return FAIL(error, "it may be given only once");
    *text = value;
    return true;
}

SETTER(set_seconds)
{
    char *end;
    const double seconds = strtod(value, &end);
    if (end == value || *end || !(seconds >= SECONDS_MIN && seconds <= SECONDS_MAX))
        return FAIL(error, "'%s' is not a number of seconds from %g up", value, SECONDS_MIN);
    *(Millis *)field = (Millis)(seconds * 1000 + SECONDS_MIN);
    return true;
}

bool read_bounded(const char *value, uint64_t least, uint64_t most, uint32_t *number, Error *error)
{
    uint64_t parsed;
    if (!parse_number(value, most, &parsed) || parsed < least)
        return FAIL(error, "'%s' is not a whole number from %u to %u", value, (unsigned)least,
                    (unsigned)most);
    *number = (uint32_t)parsed;
    return true;
}

bool choose(const char *kind, const char *word, void (*list)(Choices *), size_t *index,
            Error *error)
{
    AUTO_FREE Choices choices = {0};
    list(&choices);
    return choose_name(kind, word, choices.items, choices.count, index, error);
}

SETTER(add_area_path)
{
    Paths *paths = field;
    if (paths->count && !area_kind((Area)(paths - options->area_paths))->input.may_repeat)
        return set_text(options, value, (void *)paths->items, error);
    ARRAY_PUSH(*paths, value);
    return true;
}

Label site_label(const Options *options)
{
    return label("%s (%s)", options->site_name, options->site_path);
}
