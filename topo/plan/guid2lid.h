/* OpenSM's guid2lid file: which LIDs it gives to which port GUID. */
#pragma once

#include "base/array.h"

typedef struct {
    uint64_t guid;
    uint16_t first, last;
    uint32_t line;
} Guid2lidEntry;

/* Something in the file's layout that OpenSM would stumble over. */
typedef struct {
    const char *what;
    uint32_t line, count; /* where first, and how often */
} Guid2lidFlaw;

typedef struct {
    char *file; /* printable */
    ARRAY(Guid2lidEntry) entries;
    ARRAY(Guid2lidFlaw) flaws;
    bool is_misread; /* a flaw makes OpenSM read other records than `entries` */
} Guid2lid;
