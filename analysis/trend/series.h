/* A quantity over a row of spans of time, and the shape that it has. */
#pragma once

#include "base/clock.h"

#define SPANS_MAX 60

/* Span n lasts from edges[n] to edges[n + 1]. */
typedef struct {
    Millis edges[SPANS_MAX + 1];
    size_t count;
} Spans;

/* Up to SPANS_MAX, a span lies between each two of the times, which rise. Beyond that, the spans
 * are equally long. */
Spans spans_make(const Millis *times, size_t count);
/* Shares an amount among the spans by how much of its time lies in each, so a gap is no spike. */
void spans_spread(const Spans *spans, Millis from, Millis to, double amount, double *series);
/* The span that ends at the time, or holds it. */
size_t spans_index(const Spans *spans, Millis time);

/* The worst is the lowest. */
typedef enum { TREND_RISING, TREND_STEADY, TREND_BURST } TrendKind;

const char *trend_name(unsigned trend);
/* Of the growth in the spans from `first` up to `end`. `recent` becomes that of the last third, for
 * each millisecond. */
TrendKind series_trend(const Spans *spans, const double *series, size_t first, size_t end,
                       double *recent);
