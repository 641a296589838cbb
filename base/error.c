#include "base/error.h"

#include "base/suggestion.h"

#include <stdio.h>
#include <string.h>

void error_set(Error *error, const char *format, ...)
{
    char raw[sizeof error->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    AUTO(text_free) Text safe = {0};
    char *rest = raw;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        AUTO_FREE char *printable = text_printable(line);
        text_add(&safe, "%s%s", printable, rest ? "\n" : "");
    }
    TEXT_COPY(error->text, text_of(&safe));
}

bool choose_name(const char *kind, const char *word, const char *const *names, size_t count,
                 size_t *index, Error *error)
{
    Label all = {""};
    for (*index = 0; *index < count; ++*index) {
        if (!strcasecmp(word, names[*index]))
            return true;
        all = label("%s%s%s", all.text,
                    *index == 0           ? ""
                    : *index + 1 == count ? " or "
                                          : ", ",
                    names[*index]);
    }
    return FAIL(error, "unknown %s '%.80s'%s; choose %s", kind, word,
                text_suggestion(word, names, count).text, all.text);
}
