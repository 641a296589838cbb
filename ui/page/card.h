/* What a node is, with a switch's front panel. */
#pragma once

#include "ui/screen/paint.h"
#include "ui/state/analysed_fabric.h"

/* Takes what it uses off the box. `selected` may be NULL. */
void draw_card(const AnalysedFabric *analysed, const Node *node, const Port *selected, Box *box);
/* What the parts of the fabric know about the port, or for port 0 about its node. */
Label described(const Fabric *fabric, const Port *port);
