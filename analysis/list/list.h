/* A table that --list can print. */
#pragma once

#include "analysis/table/columns.h"

typedef struct {
    const char *name;
    Parts needs;
    /* The table borrows the fabric and the placement; free it with table_free. */
    Table (*make)(const Fabric *fabric, const Placement *placement);
    /* Where the order that programs get is not the best for people: the --sort that is. */
    const char *order;
    /* Whether nothing could be read, though no hole says so. May be NULL. */
    bool (*is_unread)(const Fabric *fabric);
} List;
