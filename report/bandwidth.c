/* The report of --bandwidth. */
#include "report/reports.h"

#include "topo/model/labels.h"

#include <string.h>

static const Prediction *prediction_in(const Row *row)
{
    return pattern_prediction(row->item);
}

static bool open_pattern(Row *row)
{
    const Prediction *prediction = prediction_in(row);
    if (prediction->is_known && prediction->bottleneck != NONE)
        row->port = fabric_port(row->fabric, prediction->bottleneck);
    return true;
}

static GETTER(get_gbps)
{
    const Prediction *prediction = &((const PatternResult *)row->item)->under[argument];
    return prediction->is_known ? cell_shown_as(row, cell_real_if(true, prediction->gbps),
                                                label("%.1f", prediction->gbps))
                                : cell_text(NULL);
}

static GETTER(get_share)
{
    const double usual = ((const Bandwidth *)row->table->data)->usual_gbps;
    if (!prediction_in(row)->is_known || usual == 0)
        return cell_text(NULL);
    const double share = prediction_in(row)->gbps / usual;
    return cell_shown_as(row, cell_real_if(true, share), label("%.0f%%", share * 100));
}

static GETTER(get_flows)
{
    return cell_real_if(row->port, prediction_in(row)->flows);
}

static GETTER(get_bottleneck)
{
    const Prediction *prediction = prediction_in(row);
    if (prediction->lost)
        return cell_label(row, label("%s with no route", counted(prediction->lost, "flow").text));
    if (!row->port)
        return cell_text(NULL);
    const Rate rate = link_rate(row->fabric, row->port);
    const bool is_own =
        !port_on_switch(row->fabric, row->port) || !port_neighbour_switch(row->fabric, row->port);
    if (is_own && rate_data_gbps(rate) >= ((const Bandwidth *)row->table->data)->usual_gbps)
        return cell_text("the hosts' own links");
    const Label flows = prediction->flows >= 100
                            ? grouped_digits((uint64_t)(prediction->flows + 0.5))
                            : label("%.3g", prediction->flows);
    return cell_label(row, label("%s (%s, %s flow%s)", cable_label(row->fabric, row->port).text,
                                 rate_label(rate).text, flows.text,
                                 !strcmp(flows.text, "1") ? "" : "s"));
}

static const Column columns[] = {
    {"pattern", "PATTERN", FIELD(PatternResult, pattern), .name_of = pattern_name},
    {"gbps", "TABLES", get_gbps, .argument = ROUTING_TABLES},
    {"adaptive_gbps", "ADAPTIVE", get_gbps, .argument = ROUTING_ADAPTIVE},
    {"share", "SHARE", .get = get_share},
    {"name", NULL, .get = get_name},
    {"port", NULL, .get = get_port},
    {"peer_name", NULL, get_name, .argument = FAR},
    {"peer_port", NULL, get_port, .argument = FAR},
    {"flows", NULL, .get = get_flows},
    {NULL, "BOTTLENECK", .get = get_bottleneck},
};

void report_bandwidth(Output *output, const Fabric *fabric, const Bandwidth *bandwidth)
{
    const Table table = {
        "bandwidth",       TABLE_COLUMNS(columns),       .row_count = PATTERN_COUNT,
        .fabric = fabric,  .items = bandwidth->patterns, .item_size = sizeof(PatternResult),
        .data = bandwidth, .open_row = open_pattern};
    if (output_form(output) != FORM_PROSE) {
        output_table(output, &table);
        return;
    }
    output_section(output);
    output_print(
        output, "Gb/s for each adapter of %s (%s%s%s)\n", counted(bandwidth->hosts, "host").text,
        counted(bandwidth->ports, "port").text,
        bandwidth->usual_gbps > 0 ? label(", mostly of %.0f Gb/s", bandwidth->usual_gbps).text : "",
        bandwidth->rails > 1 ? label(", in %zu rails", bandwidth->rails).text : "");
    output_inset_table(output, &table, "");
    output_print(output, "This is a model of these flows alone, not a measurement.%s\n",
                 bandwidth->has_tables ? "" : " The source has no forwarding tables.");
}
