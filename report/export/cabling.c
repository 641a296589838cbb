/* A cabling plan that the fabric satisfies, as a draft to correct. */
#include "report/export/export.h"

#include "analysis/compare/plan_lookup.h"
#include "base/csv.h"
#include "topo/model/chassis.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"
#include "topo/shape/tiers.h"

/* The shortest name that leads back to the node. An adapter with a factory name keeps just that,
 * and so stays unverified until it has its own, unless it is trusted. */
static Label plan_name(const Export *job, const Port *port)
{
    const Fabric *fabric = job->fabric;
    const Node *node = port_node(fabric, port);
    char *const candidates[] = {node->short_name, node->name};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (planned_end_find(fabric, &(PlannedEnd){candidates[i], .port = port->number}).port ==
            port)
            return label("%s", candidates[i]);
    const char *name = *node->short_name ? node->short_name : "(none)";
    if (node->type != NODE_SWITCH && name_is_default(node->short_name) && !job->trusts_unnamed)
        return label("%s", name);
    return label("%s (%s)", name, guid_label(node_any_guid(fabric, node)).text);
}

static void write_end(const Export *job, const Port *port)
{
    csv_write_text(job->out, plan_name(job, port).text);
    fprintf(job->out, ",%u,", port->number);
}

EXPORTER(export_cabling)
{
    const Fabric *fabric = job->fabric;

    AUTO_FREE Indices nodes = nodes_by_name(fabric);
    AUTO(tiers_free) Tiers tiers = tiers_make(fabric);
    if (fabric_may_hide_nodes(fabric))
        fputs(PLAN_PARTIAL_MARK ": a part of the fabric was not read. Delete this line once the "
                                "plan has every cable.\n",
              job->out);
    fputs("a_name,a_port,b_name,b_port,rate,label\n", job->out);
    NODES_EACH (node, fabric, nodes) {
        NODE_PORTS_EACH (port, fabric, node) {
            if (!port_has_cable(fabric, port) || !port_is_lower_end(fabric, &tiers, port))
                continue;
            const Rate rate = link_rate(fabric, port);
            write_end(job, port);
            write_end(job, port_peer(fabric, port));
            fprintf(job->out, "%s,\n", rate_is_known(rate) ? rate_label(rate).text : "");
        }
    }

    return EXPORT_WRITTEN;
}
