/* A node name map for the switches with factory names that a cabling plan identifies. */
#include "report/export/export.h"

#include "analysis/compare/plan_pairing.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"

static int compare_names(const void *left, const void *right, void *context)
{
    const char *const *names = context;
    return text_natural_order(names[*(const NodeId *)left], names[*(const NodeId *)right]);
}

EXPORTER(export_name_map)
{
    const Fabric *fabric = job->fabric;
    AUTO(planned_fabric_free) PlannedFabric planned = {0};
    AUTO(pairing_free) Pairing pairing =
        pair_by_plan(job->document->audit.request.inputs[AREA_CABLING], fabric, &planned);
    AUTO_FREE Indices named = {0};
    size_t unknown = 0;
    ARRAY_EACH (const NodeId, id, fabric->switches) {
        if (pairing.planned_names[*id])
            ARRAY_PUSH(named, *id);
        else
            unknown += name_is_default(fabric_node(fabric, *id)->short_name);
    }
    ARRAY_SORT_WITH(named, compare_names, pairing.planned_names);
    fputs("# Switches with factory names, identified by their cables. Written by fabscan.\n",
          job->out);
    ARRAY_EACH (const NodeId, id, named)
        fprintf(job->out, "%s \"%s\"\n",
                guid_label(node_any_guid(fabric, fabric_node(fabric, *id))).text,
                replace_characters(pairing.planned_names[*id], "\"", '\'').text);
    if (unknown)
        strings_add(job->notes, "the plan does not identify %s with a factory name",
                    counted(unknown, "switch").text);
    return EXPORT_WRITTEN;
}
