/* Cells and passages that several pages share. */
#pragma once

#include "report/document/document.h"
#include "ui/page/page.h"
#include "ui/screen/paint.h"
#include "ui/state/analysed_fabric.h"

Style finding_style(const Finding *finding); /* PLAIN for NULL */
Style row_style(const Row *row);
Style verdict_style(Verdict verdict);
void draw_remedy(const Finding *finding, Box *box);
void draw_finding(const Finding *finding, Box *box);

/* Takes what it uses off the box. `selected` may be NULL. */
void draw_card(const AnalysedFabric *analysed, const Node *node, const Port *selected, Box *box);
/* What the parts of the fabric know about the port, or for port 0 about its node. */
Label described(const Fabric *fabric, const Port *port);

#define IDLE_BELOW 0.0005 /* a load that is shown as 0.0% */

/* The last `width` values of a link's series, or fewer while the history is short. The load is
 * drawn against the link's rate, and the errors against their greatest. Empty without a series. */
Label link_sparkline(const AnalysedFabric *analysed, const Port *port, SeriesKind kind,
                     size_t width);
/* The argument is a SeriesKind. The cell sorts by the sum. */
Getter get_link_series;
// clang-format off
#define HISTORY_COLUMNS \
    {"recent_load", "RECENT LOAD", get_link_series, .argument = SERIES_LOAD, .is_amount = true}, \
    {"recent_errors", "NEW ERRORS", get_link_series, .argument = SERIES_ERRORS, .is_amount = true}
// clang-format on
