#include "src/record/fault_filter.h"

#include <string.h>

bool fault_filter_is_new(FaultFilter *filter, const Error *fault, const char *snapshot)
{
    Error key = *fault;
    char *name = snapshot ? strstr(key.text, snapshot) : NULL;
    if (name) {
        const char *rest = name + strlen(snapshot);
        memmove(name, rest, strlen(rest) + 1);
    }
    const bool is_new = strcmp(key.text, filter->last.text) != 0;
    filter->last = key;
    return is_new;
}
