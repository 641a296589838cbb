#include "report/html/sections.h"

#include "topo/model/chassis.h"
#include "topo/model/labels.h"
#include "topo/model/name_index.h"

#include <jansson.h>
#include <string.h>

static Label link_words(const Fabric *fabric, const Port *port)
{
    switch ((LinkKind)port->link) {
    case LINK_UNKNOWN: return label("not read");
    case LINK_NONE: return label("%s", port->phys_state == PHYS_DISABLED ? "disabled" : "down");
    case LINK_SILENT: return label("up, no answer");
    case LINK_CABLED: break;
    }
    return label("%s%s%s", rate_label(link_rate(fabric, port)).text,
                 link_is_active(fabric, port) ? "" : ", not Active",
                 link_is_internal(fabric, port) ? ", internal" : "");
}

static json_t *ports_json(const Fabric *fabric, const Node *node)
{
    json_t *ports = json_array();
    NODE_PORTS_EACH (port, fabric, node) {
        const Port *peer = port_peer(fabric, port);
        const bool is_addressed = node->type != NODE_SWITCH && port->guid;
        if (port_is_present(fabric, port))
            json_array_append_new(
                ports, json_pack("[i, s, i, i, s, i]", port->number, link_words(fabric, port).text,
                                 peer ? (int)peer->node : -1, peer ? peer->number : 0,
                                 is_addressed ? guid_label(port->guid).text : "",
                                 is_addressed && port_lid_count(port) ? port->lid : 0));
    }
    return ports;
}

static json_t *node_json(const Fabric *fabric, const Node *node)
{
    const Port *port = node_main_port(fabric, node);
    const char *kind = node->type == NODE_SWITCH ? "switch"
                       : node->is_built_in       ? "built in"
                       : node->type == NODE_CA   ? "adapter"
                                                 : "router";
    return json_pack("[s, s, s, s, i, o]", node->label,
                     strcmp(node->name, node->label) ? node->name : "", kind,
                     guid_label(node_any_guid(fabric, node)).text,
                     port_lid_count(port) ? port->lid : 0, ports_json(fabric, node));
}

/* The missing switches and hosts, each with the first finding that names it. */
static json_t *absent_json(const Fabric *fabric, const Findings *findings)
{
    json_t *absent = json_array();
    AUTO(map_free) Map switches = {0};
    AUTO(map_free) Map hosts = {0};
    ARRAY_EACH (const Finding, finding, *findings) {
        const char *lost = html_absent_switch(finding);
        if (lost && map_tally(&switches, name_key(lost)) == 1)
            json_array_append_new(absent, json_pack("[s, s]", lost, finding->message));
        ARRAY_EACH (const Host *const, host, finding->hosts) {
            const char *name = (*host)->name;
            if (name && !fabric_find_host(fabric, name) && map_tally(&hosts, host_key(*host)) == 1)
                json_array_append_new(absent, json_pack("[s, s]", name, finding->message));
        }
    }
    return absent;
}

/* The element ends at the first "</script", even within a string. */
static int write_escaped(const char *bytes, size_t count, void *out)
{
    for (size_t i = 0; i < count; i++) {
        if (bytes[i] == '<')
            fputs("\\u003c", out);
        else
            fputc_unlocked(bytes[i], out);
    }
    return 0;
}

void html_nodes(FILE *out, const Fabric *fabric, const Findings *findings)
{
    json_t *nodes = json_array(), *notes = json_array();
    ARRAY_EACH (const Node, node, fabric->nodes)
        json_array_append_new(nodes, node_json(fabric, node));
    ARRAY_EACH (const Finding, finding, *findings)
        if (finding->node != NONE && !finding->waived)
            json_array_append_new(notes,
                                  json_pack("[i, i, s, s]", (int)finding->node, finding->port,
                                            severity_name(finding->severity), finding->message));
    json_auto_t *all = json_pack("{s:o, s:o, s:o}", "nodes", nodes, "findings", notes, "absent",
                                 absent_json(fabric, findings));
    fputs("<script id=data type=\"application/json\">", out);
    json_dump_callback(all, write_escaped, out, JSON_COMPACT);
    fputs("</script>\n", out);
}
