/* Drawing. Everything is clipped to a Box, so no size of terminal can go wrong. */
#pragma once

#include "base/text.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>

/* A colour, with any of the flags. Colour only ever repeats what a word or a sign says. */
enum { PLAIN, GOOD, WARNING, BAD, ACCENT, COLOUR_MASK = 7, BOLD = 8, FAINT = 16, INVERSE = 32 };
typedef unsigned Style;

typedef struct {
    int y, x, height, width;
} Box;

/* Writes along one line of a box. */
typedef struct {
    int y, x, end;
} Pen;

typedef enum {
    GLYPH_UP,
    GLYPH_DOWN,
    GLYPH_FOLDED,
    GLYPH_UNFOLDED,
    GLYPH_BAR,
    GLYPH_TRACK,
    GLYPH_SWITCH,
    GLYPH_HOST,
    GLYPH_BREAK,
    GLYPH_ACROSS,
    GLYPH_UPRIGHT,
    GLYPH_TOP_LEFT,
    GLYPH_TOP_RIGHT,
    GLYPH_BOTTOM_LEFT,
    GLYPH_BOTTOM_RIGHT,
    GLYPH_BRANCH,
    GLYPH_ARROW,
    GLYPH_ASCENDING,
    GLYPH_DESCENDING,
    GLYPH_CUT,
} Glyph;

void paint_start(void);
bool is_utf8(void); /* the locale */
/* One column wide, and ASCII unless the locale is UTF-8. */
const char *glyph(Glyph which);

/* These take a part off the box, as much as there is, and return it. */
Box box_take_top(Box *box, int height);
Box box_take_bottom(Box *box, int height);
Box box_take_right(Box *box, int width);
/* Takes the top line, with a margin of one column. */
Pen box_line(Box *box);

int pen_room(const Pen *pen);
void pen_text(Pen *pen, Style style, const char *text);
void pen_print(Pen *pen, Style style, const char *format, ...) PRINTF_LIKE(3);
void pen_repeat(Pen *pen, Style style, const char *text, int count);
/* Exactly `width` columns, padded or cut. */
void pen_field(Pen *pen, Style style, const char *text, int width, bool right_aligned);
/* The same for a name. If it is too long, it keeps `head` columns of its start, and its end. */
void pen_name(Pen *pen, Style style, const char *text, int width, int head);
/* A bar that is never empty for a fraction above 0. */
void pen_bar(Pen *pen, Style style, double fraction, int width);
/* Takes as many lines as the text needs. */
void box_paragraph(Box *box, Style style, const char *text);
/* The same, with the first line indented and the others twice as far. It returns the number of
 * lines that the text needs, so a box of no height measures it. */
int box_hanging_paragraph(Box *box, Style style, const char *text, int indent);
/* Takes lines off the bottom, with a rule above them. */
Box box_take_footer(Box *box, int height);
void paint_invert_line(Box box);
