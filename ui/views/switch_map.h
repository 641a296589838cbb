/* The whole fabric at a glance: a cell for each switch, tier by tier and pod by pod. */
#pragma once

#include "ui/screen/paint.h"
#include "ui/state/analysed_fabric.h"

/* Takes what it uses off the box. It draws nothing unless all of it fits. */
void draw_switch_map(const AnalysedFabric *analysed, Box *box);
