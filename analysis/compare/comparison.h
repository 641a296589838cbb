/* A diff as people are told it. */
#pragma once

#include "analysis/diff/causes.h"

/* It borrows both fabrics. */
typedef struct {
    const Fabric *before, *after;
    Changes changes;
    Causes causes;
} Comparison;

Comparison comparison_make(const Fabric *before, const Fabric *after);
void comparison_free(Comparison *comparison);

/* It borrows its texts from the comparison. */
typedef struct {
    const char *kind, *text;
    const Change *change;
    size_t count; /* how many changes it stands for */
} ChangeLine;

typedef ARRAY(ChangeLine) ChangeLines;

/* The lines that tell the chosen changes, or all of them for NULL. Unless they are `in_full`, a
 * switch stands for its cables. The caller frees them. */
ChangeLines comparison_lines(const Comparison *comparison, const Indices *chosen, bool in_full);
