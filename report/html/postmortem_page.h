/* --postmortem with --export html: one page for those who were not there. */
#pragma once

#include "report/postmortem_view.h"

void html_postmortem(FILE *out, const HistoryView *view);
