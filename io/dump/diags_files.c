#include "io/dump/diags_files.h"

#include "base/parse.h"

#include <errno.h>

bool m_key_parse(const char *text, uint64_t *key)
{
    char *end;
    errno = 0;
    *key = strtoull(text, &end, 0);
    return is_digit(*text) && !*end && !errno;
}
