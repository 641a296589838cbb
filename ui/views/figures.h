/* The overview's panels: the worst and busiest links, subnet managers and link rates. */
#pragma once

#include "ui/page/page.h"

/* As many of them, and as much of each, as fits. */
void draw_figures(const UiState *ui, Box box);
