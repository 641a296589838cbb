#include "ui/page/cells.h"

Style verdict_style(Verdict verdict)
{
    return verdict == VERDICT_OK ? GOOD : verdict == VERDICT_FAIL ? BAD : WARNING;
}

Style finding_style(const Finding *finding)
{
    if (!finding || finding->waived || finding->severity == SEVERITY_INFO)
        return finding ? FAINT : PLAIN;
    return finding->severity == SEVERITY_ERROR ? BAD : WARNING;
}

void draw_remedy(const Finding *finding, Box *box)
{
    box_paragraph(box, PLAIN, label("%s %s", glyph(GLYPH_ARROW), finding->remedy).text);
}

void draw_finding(const Finding *finding, Box *box)
{
    if (!finding)
        return;
    box_paragraph(box, finding_style(finding), finding->message);
    draw_remedy(finding, box);
}

static Label show_series(const Cell *cell)
{
    double values[HISTORY_LENGTH];
    for (size_t i = 0; i < cell->number; i++)
        values[i] = cell->series[i] < IDLE_BELOW ? 0 : cell->series[i];
    return sparkline(values, cell->number, 1, is_utf8());
}

/* The bars are made only for a cell that is drawn, so that a sort stays quick. */
static Cell series_cell(const AnalysedFabric *analysed, const Port *port, SeriesKind kind,
                        size_t width)
{
    const double *series = link_series(&analysed->history, port_id(analysed->fabric, port), kind);
    const size_t count = MIN(width, analysed->history.length);
    return series ? (Cell){CELL_REAL, .number = count, .real = series_sum(series),
                           .series = series + HISTORY_LENGTH - count, .show = show_series}
                  : cell_text(NULL);
}

Label link_sparkline(const AnalysedFabric *analysed, const Port *port, SeriesKind kind,
                     size_t width)
{
    const Cell cell = series_cell(analysed, port, kind, width);
    return show_series(&cell);
}

GETTER(get_link_series)
{
    return series_cell(analysed_of(row), row->port, (SeriesKind)argument, HISTORY_LENGTH);
}

Style row_style(const Row *row)
{
    const PageKind *kind = page_of(row)->kind;
    return kind->style ? kind->style(row)
                       : finding_style(analysed_finding_at(analysed_of(row), row->port));
}
