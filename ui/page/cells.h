/* Cells and passages that several pages share. */
#pragma once

#include "report/document/document.h"
#include "ui/page/page.h"

Style finding_style(const Finding *finding); /* PLAIN for NULL */
Style verdict_style(Verdict verdict);
void draw_finding(const Finding *finding, Box *box);
