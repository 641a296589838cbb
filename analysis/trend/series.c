#include "analysis/trend/series.h"

#define RISING_FACTOR 1.5 /* of the last third against the time before */
#define CLIMBING_FACTOR                                                                            \
    1.2 /* of the last span against the first, if each has more than the one before */
#define ENDED_SHARE 0.1 /* of the mean */

Spans spans_make(const Millis *times, size_t count)
{
    Spans spans = {.count = MIN(count - 1, SPANS_MAX)};
    const Millis whole = times[count - 1] - times[0];
    for (size_t edge = 0; edge <= spans.count; edge++)
        spans.edges[edge] = count - 1 <= SPANS_MAX
                                ? times[edge]
                                : times[0] + whole / SPANS_MAX * (Millis)edge +
                                      whole % SPANS_MAX * (Millis)edge / SPANS_MAX;
    return spans;
}

static double overlap(const Spans *spans, size_t span, double from, double to)
{
    return MAX(MIN(to, (double)spans->edges[span + 1]) - MAX(from, (double)spans->edges[span]), 0);
}

void spans_spread(const Spans *spans, Millis from, Millis to, double amount, double *series)
{
    for (size_t span = 0; span < spans->count; span++)
        series[span] +=
            amount * (overlap(spans, span, (double)from, (double)to) / (double)(to - from));
}

size_t spans_index(const Spans *spans, Millis time)
{
    size_t span = 0;
    while (span + 1 < spans->count && spans->edges[span + 1] < time)
        span++;
    return span;
}

const char *trend_name(unsigned trend)
{
    static const char *const names[] = {
        [TREND_RISING] = "rising", [TREND_STEADY] = "steady", [TREND_BURST] = "burst"};
    return names[trend];
}

static double span_rate(const Spans *spans, const double *series, size_t span)
{
    return series[span] / (double)(spans->edges[span + 1] - spans->edges[span]);
}

static double mean_rate(const Spans *spans, const double *series, size_t first, size_t end)
{
    double sum = 0;
    for (size_t span = first; span < end; span++)
        sum += series[span];
    return sum / (double)(spans->edges[end] - spans->edges[first]);
}

/* Rare errors at a steady rate also leave the last spans empty, but they are spread over the time.
 */
static bool has_ended(const Spans *spans, const double *series, size_t first, size_t end)
{
    const size_t count = end - first;
    double total = 0, most = 0;
    size_t first_active = end, last_active = first;
    for (size_t span = first; span < end; span++) {
        total += series[span];
        most = MAX(most, series[span]);
        first_active = series[span] > 0 ? MIN(first_active, span) : first_active;
        last_active = series[span] > 0 ? span : last_active;
    }
    const bool is_quiet = mean_rate(spans, series, end - MAX(count / 6, 1), end) <
                          ENDED_SHARE * mean_rate(spans, series, first, end);
    const bool is_sparse =
        most * 2 < total && most < 10 && (last_active + 1 - first_active) * 3 >= count * 2;
    return is_quiet && !is_sparse;
}

TrendKind series_trend(const Spans *spans, const double *series, size_t first, size_t end,
                       double *recent)
{
    const size_t last_third = end - MAX((end - first) / 3, 1);
    *recent = mean_rate(spans, series, last_third, end);
    if (last_third == first)
        return TREND_STEADY;
    if (has_ended(spans, series, first, end))
        return TREND_BURST;
    bool climbs = end - first > 2 && span_rate(spans, series, end - 1) >
                                         CLIMBING_FACTOR * span_rate(spans, series, first);
    for (size_t span = first + 1; span < end; span++)
        climbs &= span_rate(spans, series, span) > span_rate(spans, series, span - 1);
    return climbs || *recent > RISING_FACTOR * mean_rate(spans, series, first, last_third)
               ? TREND_RISING
               : TREND_STEADY;
}
