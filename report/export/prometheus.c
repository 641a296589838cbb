/* Metrics for node_exporter's textfile collector. What is unknown has no sample. */
#include "report/export/export.h"

#include "report/export/hardware_metrics.h"
#include "report/export/metrics.h"
#include "topo/model/labels.h"
#include "topo/parts/counters.h"
#include "topo/parts/sms.h"

#include <inttypes.h>

static void write_totals(const Export *job)
{
    const Fabric *fabric = job->fabric;
    write_family(job->out, "scan_complete", "gauge", "1 if everything could be read.");
    fprintf(job->out, "fabscan_scan_complete %d\n", job->document->audit.complete);
    if (fabric->scan.finished) {
        write_family(job->out, "scan_timestamp_seconds", "gauge", "When the scan ended.");
        fprintf(job->out, "fabscan_scan_timestamp_seconds %" PRId64 "\n",
                fabric->scan.finished / 1000);
    }
    write_family(job->out, "nodes", "gauge", "Nodes found, by type.");
    for (NodeType type = NODE_CA; type <= NODE_ROUTER; type++) {
        size_t count = 0;
        ARRAY_EACH (const Node, node, fabric->nodes)
            count += node->type == type;
        fprintf(job->out, "fabscan_nodes{type=\"%s\"} %zu\n", node_type_name(type), count);
    }
    write_family(job->out, "links", "gauge", "Cables found.");
    fprintf(job->out, "fabscan_links %zu\n", fabric->links.count);
}

static void write_links(const Export *job)
{
    const Fabric *fabric = job->fabric;
    write_family(job->out, "port_state", "gauge",
                 "Logical state: 1 Down, 2 Init, 3 Armed, 4 Active.");
    ARRAY_EACH (const Port, port, fabric->ports) {
        if (port->number && port->state && has_series(fabric, port)) {
            open_port_sample(job, "port_state", port);
            fprintf(job->out, "} %u\n", port->state);
        }
    }
    write_family(job->out, "link_rate_bytes_per_second", "gauge", "Data rate of each cable.");
    PORTS_EACH (port, fabric, fabric->links) {
        const Rate rate = link_rate(fabric, port);
        if (rate_is_known(rate) && has_series(fabric, port)) {
            open_port_sample(job, "link_rate_bytes_per_second", port);
            fprintf(job->out, ",peer_name=\"%s\",peer_port=\"%u\",rate=\"%s\"} %.0f\n",
                    backslash_quotes(port_neighbour(fabric, port)->name).text,
                    port_peer(fabric, port)->number, rate_label(rate).text,
                    rate_data_gbps(rate) * 1e9 / 8);
        }
    }
}

static void write_counters(const Export *job)
{
    const Fabric *fabric = job->fabric;
    for (Counter counter = 0; fabric_has_counters(fabric) && counter < COUNTER_COUNT; counter++) {
        const Label name = label("port_%s_total", counter_names(counter)->key);
        write_family(job->out, name.text, "counter",
                     label("%s. Narrow hardware counters stop at their maximum.",
                           counter_names(counter)->name)
                         .text);
        ARRAY_EACH (const Port, port, fabric->ports) {
            const Counters *counters = port_counters(fabric, port);
            if (counter_is_known(counters, counter) && has_series(fabric, port)) {
                open_port_sample(job, name.text, port);
                fprintf(job->out, "} %" PRIu64 "\n", counters->value[counter]);
            }
        }
    }
}

static void write_sms(const Export *job)
{
    const Fabric *fabric = job->fabric;
    if (!(fabric->parts & PART_SMS))
        return;
    size_t masters = 0;
    write_family(job->out, "sm_state", "gauge", "1 for the state that each subnet manager is in.");
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric)) {
        masters += sm->state == SM_MASTER;
        for (SmState state = 0;
             state <= SM_UNKNOWN && has_series(fabric, fabric_port(fabric, sm->port)); state++) {
            open_port_sample(job, "sm_state", fabric_port(fabric, sm->port));
            fprintf(job->out, ",state=\"%s\"} %d\n", or_unknown(sm_state_name(state)),
                    sm->state == state);
        }
    }
    write_family(job->out, "sm_masters", "gauge", "Subnet managers that are master.");
    fprintf(job->out, "fabscan_sm_masters %zu\n", masters);
}

/* A rule that was checked has a sample of its usual severity even when that is 0, so that an alert
 * can clear. */
static void write_findings(const Export *job)
{
    write_family(job->out, "findings", "gauge",
                 "Findings that are not waived, by rule and severity.");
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
    write_links(job);
    write_counters(job);
    write_sms(job);
    write_hardware_metrics(job);
    write_findings(job);
    return EXPORT_WRITTEN;
}
