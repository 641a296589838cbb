/* Cells and passages that several pages share. */
#pragma once

#include "report/document/document.h"
#include "ui/page/page.h"
#include "ui/screen/paint.h"
#include "ui/state/analysed_fabric.h"

Style finding_style(const Finding *finding); /* PLAIN for NULL */
Style verdict_style(Verdict verdict);
void draw_remedy(const Finding *finding, Box *box);
void draw_finding(const Finding *finding, Box *box);

/* Takes what it uses off the box. `selected` may be NULL. */
void draw_card(const AnalysedFabric *analysed, const Node *node, const Port *selected, Box *box);
/* What the parts of the fabric know about the port, or for port 0 about its node. */
Label described(const Fabric *fabric, const Port *port);
