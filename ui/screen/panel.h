/* Small titled lists of figures, set side by side in as many columns as there is room for. */
#pragma once

#include "base/array.h"
#include "ui/screen/paint.h"

#define NO_BAR (-1)

typedef struct {
    char name[160], figure[48];
    double bar; /* from 0 to 1, or NO_BAR */
    Style style;
} PanelLine;

typedef struct {
    const char *title;
    ARRAY(PanelLine) lines; /* a panel without any is left out */
    bool is_extra;          /* it never makes the others shorter */
    bool ends_anywhere;     /* it can be cut short with no note */
} Panel;

void panel_add(Panel *panel, Style style, const char *name, const char *figure, double bar);
/* Cuts the panels as short as it takes, and leaves out the last if need be. Takes what it uses off
 * the box, and frees the lines. */
void draw_panels(Panel *panels, size_t count, Box *box);
