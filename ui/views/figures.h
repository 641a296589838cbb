/* The overview's panels: the fabric in figures. */
#pragma once

#include "ui/screen/paint.h"
#include "ui/state/ui_state.h"

#define SWITCHES_NAMED_MAX 16 /* so few get a panel, with a line each */

/* Takes what it uses off the box. */
void draw_figures(const UiState *ui, Box *box);
