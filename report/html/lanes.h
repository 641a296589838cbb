/* A post-mortem's drawn timeline: a lane for each master and each kind of fault. */
#pragma once

#include "report/postmortem_view.h"

typedef enum { LANE_MASTER, LANE_FAULT, LANE_HOSTS, LANE_UNKNOWN } LaneKind;

typedef struct {
    LaneKind kind;
    char *title; /* bars with the same one share a lane */
    Millis earliest, from, until;
} Bar;

typedef ARRAY(Bar) Lanes;

/* What has no known beginning or end reaches to that end of `span`. */
Lanes lanes_of(const HistoryView *view, Window span);
void lanes_free(Lanes *lanes);
/* As SVG, the lanes that have a bar in that time. */
void html_lanes(FILE *out, const Lanes *lanes, Window span);
