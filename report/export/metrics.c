#include "report/export/metrics.h"

#include "topo/model/labels.h"

void write_family(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP fabscan_%s %s\n# TYPE fabscan_%s %s\n", name, help, name, type);
}

bool node_has_series(const Fabric *fabric, const Node *node)
{
    return node_any_guid(fabric, node) &&
           (!node->guid || fabric_find_node(fabric, node->guid) == node);
}

bool has_series(const Fabric *fabric, const Port *port)
{
    return port_is_present(fabric, port) && node_has_series(fabric, port_node(fabric, port));
}

void open_node_sample(const Export *job, const char *name, const Node *node)
{
    fprintf(job->out, "fabscan_%s{guid=\"%s\",name=\"%s\"", name,
            guid_label(node_any_guid(job->fabric, node)).text, backslash_quotes(node->name).text);
}

void open_port_sample(const Export *job, const char *name, const Port *port)
{
    open_node_sample(job, name, port_node(job->fabric, port));
    fprintf(job->out, ",port=\"%u\"", port->number);
}
