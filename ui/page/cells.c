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
