/* Metrics for node_exporter's textfile collector. What is unknown has no sample. */
#include "report/export/export.h"

#include "report/export/metrics.h"
#include "topo/model/labels.h"
#include "topo/parts/counters.h"
#include "topo/parts/sms.h"

#include <inttypes.h>

static void write_gauge(const Export *job, const char *name, const char *help, uint64_t value)
{
    write_family(job, name, help);
    write_series(job, name, "", label("%" PRIu64, value).text);
}

static void write_totals(const Export *job)
{
    const Fabric *fabric = job->fabric;
    write_gauge(job, "scan_complete", "1 if everything could be read.",
                job->document->audit.complete);
    if (fabric->scan.finished)
        write_gauge(job, "scan_timestamp_seconds", "When the scan ended.",
                    (uint64_t)fabric->scan.finished / 1000);
    write_family(job, "nodes", "Nodes found, by type.");
    for (NodeType type = NODE_CA; type <= NODE_ROUTER; type++) {
        size_t count = 0;
        ARRAY_EACH (const Node, node, fabric->nodes)
            count += node->type == type;
        write_series(job, "nodes", label("type=\"%s\"", node_type_name(type)).text,
                     label("%zu", count).text);
    }
    write_gauge(job, "links", "Cables found.", fabric->links.count);
}

static SAMPLE(port_state)
{
    (void)fabric;
    return port->number && port->state ? label("} %u", port->state) : (Label){""};
}

static SAMPLE(cable_rate)
{
    const Rate rate = link_rate(fabric, port);
    if (port->peer == NONE || !port_is_first_end(fabric, port) || !rate_is_known(rate))
        return (Label){""};
    return label(",peer_name=\"%s\",peer_port=\"%u\",rate=\"%s\"} %.0f",
                 backslash_quotes(port_neighbour(fabric, port)->name).text,
                 port_peer(fabric, port)->number, rate_label(rate).text,
                 rate_data_gbps(rate) * 1e9 / 8);
}

static SAMPLE(counter_value)
{
    const Counters *counters = port_counters(fabric, port);
    return counter_is_known(counters, argument) ? label("} %" PRIu64, counters->value[argument])
                                                : (Label){""};
}

static SAMPLE(nonzero_counter_value)
{
    const Counters *counters = port_counters(fabric, port);
    return counters && counters->value[argument] ? counter_value(fabric, port, argument)
                                                 : (Label){""};
}

static void write_counter(const Export *job, Counter counter, SAMPLE((*sample)))
{
    const CounterNames *names = counter_names(counter);
    const Label name = label("port_%s_total", names->key),
                help = label("%s. Narrow hardware counters stop at their maximum.", names->name);
    if (fabric_has_counters(job->fabric))
        write_metric(job, &(Metric){name.text, help.text, sample, .argument = counter});
}

static void write_ports(const Export *job)
{
    write_metric(job, &(Metric){"port_state", "Logical state: 1 Down, 2 Init, 3 Armed, 4 Active.",
                                .sample = port_state});
    write_metric(job, &(Metric){"link_rate_bytes_per_second", "Data rate of each cable.",
                                .sample = cable_rate});
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        write_counter(job, counter, counter_value);
}

static void write_sms(const Export *job)
{
    static const Metric metric = {"sm_state",
                                  .help = "1 for the state that each subnet manager is in."};
    write_family(job, metric.name, metric.help);
    ARRAY_EACH (const Sm, sm, *fabric_sms(job->fabric)) {
        for (SmState state = 0; state <= SM_UNKNOWN; state++)
            write_sample(
                job, &metric, fabric_port(job->fabric, sm->port),
                label(",state=\"%s\"} %d", or_unknown(sm_state_name(state)), sm->state == state));
    }
    write_gauge(job, "sm_masters", "Subnet managers that are master.",
                fabric_master_count(job->fabric));
}

EXPORTER(export_prometheus)
{
    write_totals(job);
    write_ports(job);
    if (job->fabric->parts & PART_SMS)
        write_sms(job);
    write_hardware_metrics(job);
    write_finding_metrics(job);
    return EXPORT_WRITTEN;
}

/* What the shipped alerts use, and nothing for a port that has no errors. */
EXPORTER(export_prometheus_small)
{
    static const Counter alerting[] = {COUNTER_SYMBOL_ERRORS, COUNTER_RCV_ERRORS,
                                       COUNTER_LINK_DOWNED};
    write_totals(job);
    for (size_t i = 0; i < COUNT_OF(alerting); i++)
        write_counter(job, alerting[i], nonzero_counter_value);
    if (job->fabric->parts & PART_SMS)
        write_sms(job);
    write_finding_metrics(job);
    return EXPORT_WRITTEN;
}
