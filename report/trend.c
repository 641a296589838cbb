#include "report/trend.h"

#include "analysis/table/columns.h"

#include <math.h>

#define ROWS_SHOWN 20

static bool open_trend(Row *row)
{
    row->port = ((const Trend *)row->item)->port;
    return true;
}

static GETTER(get_counter)
{
    static const char *const ratios[BER_COUNT] = {"raw_ber", "effective_ber", "symbol_ber"};
    const Trend *trend = row->item;
    return cell_text(trend_is_of_ber(trend) ? ratios[trend->counter - COUNTER_COUNT]
                                            : counter_names(trend->counter)->key);
}

/* People see a ratio's last value in its place. */
static GETTER(get_total)
{
    const Trend *trend = row->item;
    if (trend_is_of_ber(trend))
        return cell_shown_as(row, cell_text(NULL), label("%.0e", trend->series[trend->end - 1]));
    return cell_shown_as(
        row, cell_number(trend->total),
        label("%s%s", trend->is_saturated ? ">=" : "", grouped_digits(trend->total).text));
}

static Cell series_cell(const Row *row)
{
    const TrendReport *report = row->table->data;
    return (Cell){CELL_SERIES, .number = report->tracker.spans.count, .series = report->shown};
}

/* Whole numbers that add up to the total. */
static GETTER(get_series)
{
    const Trend *trend = row->item;
    double *shown = ((TrendReport *)row->table->data)->shown, sum = 0, told = 0;
    for (size_t span = 0; span < SPANS_MAX; span++) {
        sum += trend->series[span];
        const double growth = (sum < 1e15 ? (double)(uint64_t)(sum + 0.5) : sum) - told;
        told += growth;
        shown[span] = span < trend->first || span >= trend->end ? NAN
                      : trend_is_of_ber(trend)                  ? trend->series[span]
                                                                : growth;
    }
    return series_cell(row);
}

/* The bars show rates, so that a longer span has no higher one. */
static GETTER(get_sparkline)
{
    const Trend *trend = row->item;
    TrendReport *report = (TrendReport *)row->table->data;
    const Spans *spans = &report->tracker.spans;
    for (size_t span = 0; span < spans->count; span++)
        report->shown[span] =
            span < trend->first || span >= trend->end
                ? NAN
                : trend->series[span] / (trend_is_of_ber(trend) ? 1
                                                                : (double)(spans->edges[span + 1] -
                                                                           spans->edges[span]));
    return series_cell(row);
}

static const Column columns[] = {
    PORT_COLUMNS,
    PEER_COLUMNS,
    {"counter", "COUNTER", .get = get_counter},
    {"total", "TOTAL", .get = get_total},
    {"series", NULL, .get = get_series},
    {"trend", "TREND", FIELD(Trend, kind), .name_of = trend_name},
    {"saturated", NULL, FIELD(Trend, is_saturated)},
    {NULL, "OVER TIME", .get = get_sparkline},
};

Table trends_table(TrendReport *report, const Fabric *last)
{
    return (Table){"trends",
                   TABLE_COLUMNS(columns),
                   TABLE_ITEMS(report->tracker.trends),
                   .fabric = last,
                   .data = report,
                   .open_row = open_trend,
                   .rows_are_cables = true};
}

void report_trends(Output *output, const TrendReport *report, const Selection *selection,
                   bool shows_all)
{
    const Spans *spans = &report->tracker.spans;
    if (output_form(output) != FORM_PROSE) {
        json_t *edges = json_array();
        for (size_t edge = 0; edge <= spans->count; edge++)
            json_array_append_new(edges, json_string(time_label(spans->edges[edge]).text));
        output_table(output, &selection->table);
        output_member(output, "trend_times", edges);
        return;
    }
    const size_t count = selection->table.row_count;
    output_section(output);
    output_print(output, "%s from %.16s to %.16s UTC: %s\n",
                 counted(report->snapshots, "snapshot").text,
                 replace_characters(time_label(spans->edges[0]).text, "T", ' ').text,
                 replace_characters(time_label(spans->edges[spans->count]).text, "T", ' ').text,
                 count ? label("%s grew", counted(count, "counter").text).text
                 : report->tracker.trends.count ? "no row matches"
                                                : "no error counter grew");
    Table shown = selection->table;
    shown.row_count = shows_all ? count : output_limit(output, count, ROWS_SHOWN);
    shown.ids.count = MIN(shown.ids.count, shown.row_count);
    if (count)
        output_inset_table(output, &shown, "");
    output_omitted(output, "", count - shown.row_count);
}
