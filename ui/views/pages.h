/* The kinds of page. A file here defines each. */
#pragma once

#include "ui/page/page.h"

extern const PageKind page_overview, page_fabric, page_links, page_lids, page_routes, page_local,
    page_changes, page_node, page_path, page_partitions, page_report;

/* As many of them, and as much of each, as fits. */
void draw_figures(const UiState *ui, Box box);
