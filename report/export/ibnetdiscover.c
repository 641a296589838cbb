/* The topology as ibnetdiscover prints it, which is also what ibsim loads. */
#include "report/export/export.h"

#include "io/dump/ibnetdiscover_marks.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"

#include <inttypes.h>

static const struct {
    char letter;
    const char *heading, *guid_key;
} kinds[] = {[NODE_CA] = {'H', "Ca", "caguid"},
             [NODE_SWITCH] = {'S', "Switch", "switchguid"},
             [NODE_ROUTER] = {'R', "Rt", "rtguid"}};

/* The format has no escapes, and ibsim ends a description at its first quote. */
static Label quoted_name(const Node *node)
{
    return node_has_name(node) ? label("\"%s\"", replace_characters(node->name, "\"", '\'').text)
                               : (Label){""};
}

static Label node_id_label(const Fabric *fabric, const Node *node)
{
    return label("\"%c-%016" PRIx64 "\"", kinds[node->type].letter, node_any_guid(fabric, node));
}

static Label port_reference(const Fabric *fabric, const Port *port)
{
    if (port_on_switch(fabric, port) || !port->guid)
        return label("[%u]", port->number);
    return label("[%u](%" PRIx64 ") ", port->number, port->guid);
}

static void write_port(const Export *job, const Port *port)
{
    const Fabric *fabric = job->fabric;
    const Port *peer = fabric_port(fabric, port->peer);
    const Port *far_endpoint = port_endpoint(fabric, peer);
    const Rate rate = link_rate(fabric, port);
    fprintf(job->out, "%s\t%s%s\t\t# ", port_reference(fabric, port).text,
            node_id_label(fabric, port_node(fabric, peer)).text, port_reference(fabric, peer).text);
    if (!port_on_switch(fabric, port) && port->has_lid)
        fprintf(job->out, "lid %u lmc %u ", port->lid, port->lmc);
    /* Without the name, a reader could not tell the two LIDs apart. */
    fputs(quoted_name(port_node(fabric, peer)).text, job->out);
    if (far_endpoint->has_lid && node_has_name(port_node(fabric, peer)))
        fprintf(job->out, " lid %u", far_endpoint->lid);
    if (rate.lanes)
        fprintf(job->out, " %s%s", rate_width_label(rate).text,
                rate.speed ? rate_speed_label(rate).text : "???");
    fputc('\n', job->out);
}

static void write_in_hex(const Export *job, const char *mark, const char *text)
{
    fprintf(job->out, "%s ", mark);
    for (; *text; text++)
        fprintf(job->out, "%02x", (unsigned char)*text);
    fputc('\n', job->out);
}

static bool survives_in_quotes(const char *text)
{
    for (; *text; text++)
        if (*text < ' ' || *text > '~' || *text == '"')
            return false;
    return true;
}

static void write_exact_names(const Export *job, const Node *node)
{
    if (node->has_description && (node->alias || !survives_in_quotes(node->description)))
        write_in_hex(job, MARK_DESCRIPTION, node->description);
    if (node->alias)
        write_in_hex(job, MARK_NAME, node->alias);
}

static void write_node(const Export *job, const Node *node)
{
    const Fabric *fabric = job->fabric;
    const Port *port0 = node_port(fabric, node, 0);
    fputc('\n', job->out);
    write_exact_names(job, node);
    fprintf(job->out, "vendid=0x%x\ndevid=0x%x\n", node->vendor_id, node->device_id);
    if (node->system_guid)
        fprintf(job->out, "sysimgguid=0x%" PRIx64 "\n", node->system_guid);
    fprintf(job->out, "%s=0x%" PRIx64, kinds[node->type].guid_key, node_any_guid(fabric, node));
    if (node->type == NODE_SWITCH)
        fprintf(job->out, "(%" PRIx64 ")", port0->guid);
    fprintf(job->out, "\n%s\t%u %s\t\t# %s", kinds[node->type].heading, node->port_count,
            node_id_label(fabric, node).text, quoted_name(node).text);
    if (node->type == NODE_SWITCH && port0->has_lid)
        fprintf(job->out, " %s port 0 lid %u lmc %u", node->enhanced_port0 ? "enhanced" : "base",
                port0->lid, port0->lmc);
    fputc('\n', job->out);
    NODE_PORTS_EACH (port, fabric, node)
        if (port->peer != NONE)
            write_port(job, port);
}

static void write_marks(const Export *job)
{
    const Fabric *fabric = job->fabric;
    bool lacks_lmc = false;
    PORTS_EACH (port, fabric, fabric->endpoints)
        lacks_lmc |= port->has_lid && !port->has_lmc;
    if (fabric_has_holes(fabric, PART_TOPOLOGY))
        fputs(MARK_INCOMPLETE "\n", job->out);
    if (lacks_lmc)
        fputs(MARK_NO_LMC "\n", job->out);
}

EXPORTER(export_ibnetdiscover)
{
    const Fabric *fabric = job->fabric;
    ARRAY_EACH (const Node, node, fabric->nodes) {
        if (!node_any_guid(fabric, node))
            return FAIL_WITH(EXPORT_UNKNOWN, error, "the source gives no GUID for %s", node->label);
        if (node->guid && fabric_find_node(fabric, node->guid) != node)
            return FAIL_WITH(EXPORT_IMPOSSIBLE, error,
                             "two nodes have the GUID %s, and this format names nodes by GUID; "
                             "--check=links says where they are",
                             guid_label(node->guid).text);
    }
    fputs("#\n# Topology file: written by fabscan\n#\n", job->out);
    write_marks(job);
    if (fabric->origin != NONE) {
        const Port *origin = fabric_port(fabric, fabric->origin);
        fprintf(job->out, "# Initiated from node %016" PRIx64 " port %016" PRIx64 "\n",
                port_node(fabric, origin)->guid, origin->guid);
    }
    ARRAY_EACH (const NodeId, id, fabric->switches)
        write_node(job, fabric_node(fabric, *id));
    ARRAY_EACH (const Node, node, fabric->nodes)
        if (node->type != NODE_SWITCH)
            write_node(job, node);
    return EXPORT_WRITTEN;
}
