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
    fprintf(job->out, "fabscan_%s %" PRIu64 "\n", name, value);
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
        fprintf(job->out, "fabscan_nodes{type=\"%s\"} %zu\n", node_type_name(type), count);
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

static void write_ports(const Export *job)
{
    write_metric(job, &(Metric){"port_state", "Logical state: 1 Down, 2 Init, 3 Armed, 4 Active.",
                                .sample = port_state});
    write_metric(job, &(Metric){"link_rate_bytes_per_second", "Data rate of each cable.",
                                .sample = cable_rate});
    for (Counter counter = 0; fabric_has_counters(job->fabric) && counter < COUNTER_COUNT;
         counter++) {
        const CounterNames *names = counter_names(counter);
        const Label name = label("port_%s_total", names->key),
                    help =
                        label("%s. Narrow hardware counters stop at their maximum.", names->name);
        write_metric(job, &(Metric){name.text, help.text, counter_value, .argument = counter});
    }
}

static void write_sms(const Export *job)
{
    static const Metric metric = {"sm_state",
                                  .help = "1 for the state that each subnet manager is in."};
    size_t masters = 0;
    write_family(job, metric.name, metric.help);
    ARRAY_EACH (const Sm, sm, *fabric_sms(job->fabric)) {
        masters += sm->state == SM_MASTER;
        for (SmState state = 0; state <= SM_UNKNOWN; state++)
            write_sample(
                job, &metric, fabric_port(job->fabric, sm->port),
                label(",state=\"%s\"} %d", or_unknown(sm_state_name(state)), sm->state == state));
    }
    write_gauge(job, "sm_masters", "Subnet managers that are master.", masters);
}

/* A rule that was checked has a sample of its usual severity even when that is 0, so that an alert
 * can clear. */
static void write_findings(const Export *job)
{
    write_family(job, "findings", "Findings that are not waived, by rule and severity.");
    AUTO_FREE Rules rules = rules_all();
    ARRAY_EACH (const Rule *const, each, rules) {
        const Rule *rule = *each;
        const bool checked = job->document->audit.checked >> rule_area(rule) & 1;
        size_t counts[SEVERITY_COUNT] = {0};
        ARRAY_EACH (const Finding, finding, job->document->audit.findings)
            counts[finding->severity] += finding->rule == rule && !finding->waived;
        for (Severity severity = 0; severity < SEVERITY_COUNT; severity++)
            if (counts[severity] || (checked && severity == rule->severity))
                fprintf(job->out, "fabscan_findings{rule=\"%s\",severity=\"%s\"} %zu\n", rule->name,
                        severity_name(severity), counts[severity]);
    }
}

EXPORTER(export_prometheus)
{
    write_totals(job);
    write_ports(job);
    if (job->fabric->parts & PART_SMS)
        write_sms(job);
    write_hardware_metrics(job);
    write_findings(job);
    return EXPORT_WRITTEN;
}
