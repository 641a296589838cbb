/* Forwarding tables for `opensm -R file`. OpenSM follows the portguid comments to a port's new LID,
 * and on any line that it dislikes it silently routes with minhop instead. */
#include "report/export/export.h"

#include "topo/model/labels.h"

static const char *const type_names[] = {
    [NODE_CA] = "Channel Adapter", [NODE_SWITCH] = "Switch", [NODE_ROUTER] = "Router"};

/* An entry for a LID that nobody owns is left out: after renumbering it would overwrite another. */
static bool is_exported(const Fabric *fabric, const Node *node, uint32_t lid)
{
    return fabric->lid_owner[lid] != NONE && lft_get(&node->lft, lid) != LFT_NO_ROUTE;
}

static ExportResult check_table(const Fabric *fabric, const Node *node, Error *error)
{
    for (uint32_t lid = 1; lid <= LID_MAX; lid++) {
        const int port = is_exported(fabric, node, lid) ? lft_get(&node->lft, lid) : 0;
        if (port == LFT_UNREAD)
            return FAIL_WITH(EXPORT_UNKNOWN, error, "the forwarding table of %s is incomplete",
                             node->label);
        if (port > node->port_count)
            return FAIL_WITH(
                EXPORT_IMPOSSIBLE, error,
                "%s sends LID %s to port %d, which it does not have; OpenSM would reject the "
                "whole file",
                node->label, lid_label(lid).text, port);
    }
    return EXPORT_WRITTEN;
}

static void write_table(const Export *job, const Node *node)
{
    const Fabric *fabric = job->fabric;
    uint32_t count = 0;
    fprintf(job->out,
            "Unicast lids [0x0-0x%x] of switch Lid %u guid %s (%s):\n  Lid  Out   Destination\n    "
            "   Port     Info \n",
            MAX(node->lft.size, 1) - 1, node_port(fabric, node, 0)->lid,
            guid_label(node->guid).text, node->name);
    for (uint32_t lid = 1; lid < node->lft.size; lid++) {
        if (!is_exported(fabric, node, lid))
            continue;
        const Port *owner = fabric_lid_owner(fabric, lid);
        const Node *destination = port_node(fabric, owner);
        fprintf(job->out, "0x%04x %03d : (%s portguid %s: '%s')\n", lid, lft_get(&node->lft, lid),
                type_names[destination->type], guid_label(owner->guid).text, destination->name);
        count++;
    }
    fprintf(job->out, "%u valid lids dumped \n", count);
}

EXPORTER(export_lfts)
{
    const Fabric *fabric = job->fabric;
    for (uint32_t lid = 1; lid <= LID_MAX; lid++) {
        if (fabric->lid_owner_count[lid] > 1)
            return FAIL_WITH(
                EXPORT_IMPOSSIBLE, error,
                "several ports own LID %s, so its routes cannot be tied to one; --check=lids "
                "names them",
                lid_label(lid).text);
    }
    NODES_EACH (node, fabric, fabric->switches) {
        const ExportResult result = check_table(fabric, node, error);
        if (result != EXPORT_WRITTEN)
            return result;
    }
    ARRAY_EACH (const NodeId, id, fabric->switches)
        write_table(job, fabric_node(fabric, *id));
    return EXPORT_WRITTEN;
}
