#include "ui/screen/paint.h"

#include "base/memory.h"

#include <langinfo.h>
#include <string.h>
#include <wchar.h>

#define COMBINING_MAX 3

bool is_utf8(void)
{
    return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

/* Middle tones on the terminal's own background read well on light and on dark. Yellow does not. */
void paint_start(void)
{
    static const short of_256[] = {[GOOD] = 34, [WARNING] = 172, [BAD] = 196, [ACCENT] = 32};
    static const short of_8[] = {
        [GOOD] = COLOR_GREEN, [WARNING] = COLOR_MAGENTA, [BAD] = COLOR_RED, [ACCENT] = COLOR_CYAN};
    const char *no_color = getenv("NO_COLOR");
    if ((no_color && *no_color) || !has_colors() || start_color() != OK ||
        use_default_colors() != OK)
        return;
    for (short colour = GOOD; colour <= (short)ACCENT; colour++)
        init_pair(colour, (COLORS >= 256 ? of_256 : of_8)[colour], -1);
}

const char *glyph(Glyph which)
{
    static const char *const glyphs[][2] = {
        {"+", "\u25CF"}, {".", "\u00B7"}, {">", "\u25B8"}, {"v", "\u25BE"}, {"#", "\u2586"},
        {"-", "\u2581"}, {"#", "\u25A0"}, {"o", "\u25CB"}, {"X", "\u2715"}, {"-", "\u2500"},
        {"|", "\u2502"}, {"+", "\u250C"}, {"+", "\u2510"}, {"+", "\u2514"}, {"+", "\u2518"},
        {"|", "\u251C"}, {">", "\u2192"}, {"^", "\u25B4"}, {"v", "\u25BE"}, {"~", "\u2026"},
    };
    return glyphs[which][is_utf8()];
}

Box box_take_top(Box *box, int height)
{
    const Box top = {box->y, box->x, MAX(MIN(height, box->height), 0), box->width};
    box->y += top.height;
    box->height -= top.height;
    return top;
}

Box box_take_bottom(Box *box, int height)
{
    const int taken = MAX(MIN(height, box->height), 0);
    box->height -= taken;
    return (Box){box->y + box->height, box->x, taken, box->width};
}

Box box_take_right(Box *box, int width)
{
    const int taken = MAX(MIN(width, box->width), 0);
    box->width -= taken;
    return (Box){box->y, box->x + box->width, box->height, taken};
}

Pen box_line(Box *box)
{
    const Box line = box_take_top(box, 1);
    return (Pen){line.y, line.x + 1, line.height ? line.x + line.width - 1 : line.x};
}

int pen_room(const Pen *pen)
{
    return MAX(pen->end - pen->x, 0);
}

/* What the terminal cannot show becomes a question mark. */
static wchar_t next_character(const char **text, int *columns)
{
    uint32_t character;
    const size_t length = utf8_decode(*text, &character);
    *text += MAX(length, 1);
    *columns =
        length && character >= ' ' && (length == 1 || is_utf8()) ? wcwidth((wchar_t)character) : -1;
    if (*columns >= 0)
        return (wchar_t)character;
    *columns = 1;
    return L'?';
}

static int columns_of(const char *text)
{
    int total = 0;
    for (int columns; *text; total += columns)
        next_character(&text, &columns);
    return total;
}

static void put(Pen *pen, const char *text, int end)
{
    int combining =
        COMBINING_MAX; /* a mark with nothing to sit on would land in the column before */
    while (*text) {
        int columns;
        const wchar_t character = next_character(&text, &columns);
        if (pen->x + columns > end)
            return;
        combining = columns ? 0 : combining + 1;
        if (columns)
            mvaddnwstr(pen->y, pen->x, &character, 1);
        else if (combining <= COMBINING_MAX)
            addnwstr(&character, 1);
        pen->x += columns;
    }
}

void pen_text(Pen *pen, Style style, const char *text)
{
    const attr_t flags = (style & BOLD ? A_BOLD : 0) | (style & FAINT ? A_DIM : 0) |
                         (style & INVERSE ? A_REVERSE : 0);
    wattr_set(stdscr, flags, (short)(COLORS ? style & COLOUR_MASK : 0), NULL);
    if (columns_of(text) <= pen_room(pen)) {
        put(pen, text, pen->end);
        return;
    }
    put(pen, text, pen->end - 1);
    put(pen, glyph(GLYPH_CUT), pen->end);
    put(pen, " ", pen->end);
}

void pen_print(Pen *pen, Style style, const char *format, ...)
{
    AUTO(text_free) Text text = {0};
    TEXT_ADD_ARGUMENTS(&text, format);
    pen_text(pen, style, text_of(&text));
}

void pen_repeat(Pen *pen, Style style, const char *text, int count)
{
    pen_text(pen, style, "");
    for (; count > 0 && pen_room(pen); count--)
        put(pen, text, pen->end);
}

void pen_field(Pen *pen, Style style, const char *text, int width, bool right_aligned)
{
    Pen field = {pen->y, pen->x, pen->x + MAX(MIN(width, pen_room(pen)), 0)};
    if (right_aligned)
        pen_repeat(&field, style, " ", pen_room(&field) - columns_of(text));
    pen_text(&field, style, text);
    pen_repeat(&field, style, " ", pen_room(&field));
    pen->x = field.end;
}

void pen_name(Pen *pen, Style style, const char *text, int width, int head)
{
    width = MAX(MIN(width, pen_room(pen)), 0);
    const int tail = width - head - 1;
    int left = columns_of(text);
    if (left <= width || tail <= 0) {
        pen_field(pen, style, text, width, false);
        return;
    }
    const char *rest = text;
    for (int columns; left > tail; left -= columns)
        next_character(&rest, &columns);
    pen_field(pen, style, text, width - left, false);
    pen_text(pen, style, rest);
}

void pen_bar(Pen *pen, Style style, double fraction, int width)
{
    const int filled = fraction > 0 ? MAX((int)(MIN(fraction, 1) * width), 1) : 0;
    pen_repeat(pen, style, glyph(GLYPH_BAR), MIN(filled, width));
    pen_repeat(pen, FAINT, glyph(GLYPH_TRACK), width - filled);
}

/* Where the first line of the text ends: at a space if there is one, and never at its start. */
static const char *line_end(const char *text, int room)
{
    const char *space = NULL, *at = text, *fitting = text;
    int used = 0;
    for (int columns; *at && used <= room; used += columns) {
        space = *at == ' ' && at > text ? at : space;
        fitting = at;
        next_character(&at, &columns);
    }
    return used <= room ? at : space ? space : fitting > text ? fitting : at;
}

int box_hanging_paragraph(Box *box, Style style, const char *text, int indent)
{
    int lines = 0;
    for (; *text; lines++) {
        const int margin = lines ? 2 * indent : indent;
        const char *end = line_end(text, MAX(box->width - 2 - margin, 1));
        Pen pen = box_line(box);
        pen_repeat(&pen, style, " ", margin);
        /* The last line gets all the rest, so that it ends in the sign of a cut. */
        if (pen_room(&pen))
            pen_print(&pen, style, "%.*s", box->height ? (int)(end - text) : (int)strlen(text),
                      text);
        text = end + (*end == ' ');
    }
    return lines;
}

void box_paragraph(Box *box, Style style, const char *text)
{
    box_hanging_paragraph(box, style, text, 0);
}

Box box_take_footer(Box *box, int height)
{
    Box footer = box_take_bottom(box, height + 1);
    Pen rule = box_line(&footer);
    pen_repeat(&rule, FAINT, glyph(GLYPH_ACROSS), footer.width);
    return footer;
}

void paint_invert_line(Box box)
{
    if (box.height && box.width)
        mvchgat(box.y, box.x, box.width, A_REVERSE, 0, NULL);
}
