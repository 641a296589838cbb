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

Label link_sparkline(const AnalysedFabric *analysed, const Port *port, SeriesKind kind,
                     size_t width)
{
    const float *series = link_series(&analysed->history, port_id(analysed->fabric, port), kind);
    const size_t count = series ? MIN(width, analysed->history.length) : 0;
    double values[HISTORY_LENGTH];
    for (size_t i = 0; i < count; i++) {
        const double value = series[HISTORY_LENGTH - count + i];
        values[i] = value < IDLE_BELOW ? 0 : value;
    }
    return sparkline(values, count, 1, is_utf8());
}

GETTER(get_link_series)
{
    const AnalysedFabric *analysed = analysed_of(row);
    const float *series =
        link_series(&analysed->history, port_id(analysed->fabric, row->port), (SeriesKind)argument);
    if (!series)
        return cell_text(NULL);
    return cell_shown_as(row, cell_real_if(true, series_sum(series)),
                         link_sparkline(analysed, row->port, (SeriesKind)argument, HISTORY_LENGTH));
}
