/* The report of --postmortem. */
#pragma once

#include "report/postmortem_view.h"

/* In CSV, all tables is the timeline. */
void report_history(Output *output, const HistoryView *view);
/* An incident's summary and events, as prose. */
void report_incident(Output *output, const HistoryView *view, const IncidentSummary *summary);
/* "2 incidents in the events from ... to ...". */
Label history_heading(const HistoryView *view);
/* The kinds of event that say that the fabric does not run as it was configured. */
bool event_is_a_setting_without_effect(const Event *event);
