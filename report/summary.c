#include "report/reports.h"

#include "analysis/checks/topology.h"
#include "analysis/table/counter_columns.h"
#include "topo/model/labels.h"
#include "topo/parts/sms.h"
#include "topo/shape/shape.h"
#include "topo/shape/summary.h"

static void write_sms(Output *output, const Fabric *fabric)
{
    if (!fabric_sms(fabric)->count)
        output_print(output, "SMs       %s\n",
                     fabric->parts & PART_SMS ? "none found" : "not in this source");
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric)) {
        const Port *port = fabric_port(fabric, sm->port);
        output_print(output, "%-9s %s, LID %s: %s\n", sm == fabric_sms(fabric)->items ? "SMs" : "",
                     port_label(fabric, port).text, lid_label(port->lid).text, sm_label(sm).text);
    }
}

static void write_link_count(Output *output, const Fabric *fabric)
{
    const size_t internal = fabric->links.count - fabric_cable_count(fabric);
    output_print(output, "Links     %s", grouped_digits(fabric->links.count - internal).text);
    if (internal)
        output_print(output, ", and %s inside switches", grouped_digits(internal).text);
    output_print(output, "\n");
}

static void write_text(Output *output, const Fabric *fabric, const Summary *summary,
                       const Shape *shape)
{
    if (*fabric->scan.generated)
        output_print(output, "Dumped    %s\n", fabric->scan.generated);
    output_print(output, "Nodes     %s, %s", counted(summary->switches, "switch").text,
                 counted(summary->cas - summary->aggregation_nodes, "adapter").text);
    if (summary->aggregation_nodes)
        output_print(output, ", %s", counted(summary->aggregation_nodes, "aggregation node").text);
    output_print(output, ", %s\n", counted(summary->routers, "router").text);
    write_link_count(output, fabric);
    ARRAY_EACH (const RateCount, count, summary->rates) {
        output_print(output, "%15s %-8s", grouped_digits(count->links).text,
                     rate_label(count->rate).text);
        if (rate_is_known(count->rate))
            output_print(output, " %g Gb/s of data, signalling at %g", rate_data_gbps(count->rate),
                         rate_signal_gbps(count->rate));
        output_print(output, "\n");
    }
    if (fabric->switches.count > 1)
        output_print(output, "Shape     %s\n", shape_label(shape).text);
    if (shape->is_fat_tree)
        output_print(output, "          %s\n", tiers_label(fabric, shape).text);
    output_print(output, "LIDs      %s of %s in use", grouped_digits(summary->lids_used).text,
                 grouped_digits(LID_MAX).text);
    if (summary->lids_used)
        output_print(output, " by %s, within %s", counted(summary->lid_ports, "port").text,
                     lid_range_label(summary->lowest_lid, summary->highest_lid).text);
    if (summary->unassigned)
        output_print(output, "; %s without one", counted(summary->unassigned, "port").text);
    output_print(output, "\n");
    write_sms(output, fabric);
}

static json_t *to_json(const Fabric *fabric, const Summary *summary)
{
    json_t *rates = json_object();
    ARRAY_EACH (const RateCount, count, summary->rates)
        json_object_set_new(rates, rate_label(count->rate).text,
                            json_integer((json_int_t)count->links));
    const Sm *master = fabric_master(fabric);
    return json_pack(
        "{s:I, s:I, s:I, s:I, s:I, s:o, s:I, s:I, s:I, s:o, s:s?}", "switches",
        (json_int_t)summary->switches, "cas", (json_int_t)summary->cas, "routers",
        (json_int_t)summary->routers, "aggregation_nodes", (json_int_t)summary->aggregation_nodes,
        "links", (json_int_t)fabric->links.count, "rates", rates, "lids_used",
        (json_int_t)summary->lids_used, "ports_with_lid", (json_int_t)summary->lid_ports,
        "ports_without_lid", (json_int_t)summary->unassigned, "sms",
        fabric->parts & PART_SMS ? json_integer((json_int_t)fabric_sms(fabric)->count)
                                 : json_null(),
        "master", master ? port_node(fabric, fabric_port(fabric, master->port))->name : NULL);
}

typedef struct {
    const char *item;
    int64_t count;
} Count;
typedef ARRAY(Count) Counts;

static void add_counts(Counts *counts, json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) if (json_is_integer(value))
        ARRAY_PUSH(*counts, (Count){key, json_integer_value(value)});
}

/* A row for each number of the object. */
static void write_rows(Output *output, json_t *object)
{
    static const Column columns[] = {{"item", NULL, FIELD(Count, item)},
                                     {"count", NULL, FIELD(Count, count)}};
    AUTO_FREE Counts counts = {0};
    add_counts(&counts, object);
    add_counts(&counts, json_object_get(object, "rates"));
    output_inset_table(output, &(Table){"summary", TABLE_COLUMNS(columns), TABLE_ITEMS(counts)},
                       "");
}

void report_summary(Output *output, const Fabric *fabric)
{
    Summary summary = summary_make(fabric);
    AUTO(shape_free) Shape shape = shape_make(fabric);
    json_t *object = to_json(fabric, &summary);
    output_section(output);
    if (output_form(output) == FORM_PROSE)
        write_text(output, fabric, &summary, &shape);
    else if (output_form(output) == FORM_ROWS)
        write_rows(output, object);
    output_member(output, "summary", object);
    output_member(output, "shape", fabric->parts & PART_TOPOLOGY ? shape_json(&shape) : NULL);
    ARRAY_FREE(summary.rates);
}
