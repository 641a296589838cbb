/* The kinds of page. A file here defines each. */
#pragma once

#include "ui/page/page.h"

extern const PageKind page_overview, page_fabric, page_links, page_lids, page_routes, page_local,
    page_changes, page_hosts, page_host, page_node, page_path, page_impact, page_partitions,
    page_report;

/* As many of them, and as much of each, as fits. */
void draw_figures(const UiState *ui, Box box);
/* The finding and the readings of the row's port. */
void draw_port_footer(const Row *row, Box *box);
