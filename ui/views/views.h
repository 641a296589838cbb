/* Every view. The tabs, their keys and the help come from this table. */
#pragma once

#include "ui/page/page.h"

typedef struct {
    const char *name;
    const PageKind *page; /* its first */
    const char *help;
} View;

extern const View views_all[];
extern const size_t view_count;

size_t view_with_page(const PageKind *page);
char view_key(size_t view);
/* A view of a part that scans read only on request has no tab while the part is absent. */
bool view_has_tab(size_t view, const UiState *ui);
