#include "report/export/metrics.h"

#include "topo/model/labels.h"

#include <string.h>

void write_family(const Export *job, const char *name, const char *help)
{
    fprintf(job->out, "# HELP fabscan_%s %s\n# TYPE fabscan_%s %s\n", name, help, name,
            strstr(name, "_total") ? "counter" : "gauge");
}

void write_series(const Export *job, const char *name, const char *labels, const char *value)
{
    const char *site = job->document->audit.request.site;
    fprintf(job->out, "fabscan_%s", name);
    if (site)
        fprintf(job->out, "{site=\"%s\"%s%s}", backslash_quotes(site).text, *labels ? "," : "",
                labels);
    else if (*labels)
        fprintf(job->out, "{%s}", labels);
    fprintf(job->out, " %s\n", value);
}

void write_sample(const Export *job, const Metric *metric, const Port *port, Label rest)
{
    const Fabric *fabric = job->fabric;
    const Node *node = port_node(fabric, port);
    const char *site = job->document->audit.request.site;
    if (!*rest.text || !node_any_guid(fabric, node) ||
        (node->guid && fabric_find_node(fabric, node->guid) != node))
        return;
    fprintf(job->out, "fabscan_%s{%sguid=\"%s\",name=\"%s\"", metric->name,
            site ? label("site=\"%s\",", backslash_quotes(site).text).text : "",
            guid_label(node_any_guid(fabric, node)).text, backslash_quotes(node->name).text);
    if (!metric->is_of_nodes)
        fprintf(job->out, ",port=\"%u\"", port->number);
    fprintf(job->out, "%s\n", rest.text);
}

void write_metric(const Export *job, const Metric *metric)
{
    write_family(job, metric->name, metric->help);
    ARRAY_EACH (const Port, port, job->fabric->ports)
        if (metric->is_of_nodes ? !port->number : port_is_present(job->fabric, port))
            write_sample(job, metric, port, metric->sample(job->fabric, port, metric->argument));
}
