#include "analysis/audit/node_details.h"

#include "analysis/checks/routes.h"
#include "topo/parts/registry.h"
#include "topo/parts/sms.h"

static void add_once(Indices *ids, uint32_t id)
{
    if (!ids->count || ARRAY_LAST(*ids) != id)
        ARRAY_PUSH(*ids, id);
}

static void add_detail(NodeDetails *shown, const Port *port, const char *text)
{
    ARRAY_PUSH(shown->lines, (Detail){port_id(shown->fabric, port), mem_copy_text(text)});
}

static void describe_sm(NodeDetails *shown, const Port *port)
{
    ARRAY_EACH (const Sm, sm, *fabric_sms(shown->fabric))
        if (sm->port == port_id(shown->fabric, port))
            add_detail(shown, port, label("Subnet manager: %s", sm_label(sm).text).text);
}

/* A cable's fault shows at the end that receives, which may be the other one. */
static void describe_errors(NodeDetails *shown, const Port *port, const Port *end,
                            const char *title)
{
    const Counters *counters = end ? port_counters(shown->fabric, end) : NULL;
    AUTO(text_free) Text text = {0};
    for (Counter counter = 0; counters && counter < ERROR_COUNTER_COUNT; counter++)
        if (counters->value[counter])
            text_add(&text, "%s%s", text.length ? ", " : title,
                     counter_reading(counters, counter).text);
    if (text.length)
        add_detail(shown, port, text_of(&text));
}

static void describe(NodeDetails *shown, const Port *port)
{
    AUTO(strings_free) Strings lines = parts_describe(shown->fabric, port);
    describe_sm(shown, port);
    describe_errors(shown, port, port, "Errors: ");
    describe_errors(shown, port, port_peer(shown->fabric, port), "Errors at the far end: ");
    ARRAY_EACH (char *const, line, lines)
        add_detail(shown, port, *line);
}

/* The module or the P_Keys at the far end belong to the same cable. */
static void describe_far_end(NodeDetails *shown, const Port *port)
{
    const Port *peer = port_peer(shown->fabric, port);
    AUTO(strings_free) Strings lines = peer ? parts_describe(shown->fabric, peer) : (Strings){0};
    ARRAY_EACH (char *const, line, lines)
        add_detail(shown, peer, *line);
}

static void gather_ports(NodeDetails *shown, const Subject *subject)
{
    const Fabric *fabric = shown->fabric;
    ARRAY_EACH (const PortId, id, subject->ports) {
        const Port *port = fabric_port(fabric, *id);
        add_once(&shown->nodes, port->node);
        add_once(&shown->endpoints, port_id(fabric, port_endpoint(fabric, port)));
        if (port->number)
            ARRAY_PUSH(shown->ports, *id);
        else
            NODE_PORTS_EACH (own, fabric, port_node(fabric, port))
                ARRAY_PUSH(shown->ports, port_id(fabric, own));
    }
}

static void gather_findings(NodeDetails *shown, const Findings *findings)
{
    const Fabric *fabric = shown->fabric;
    AUTO_FREE bool *concerns = NEW(bool, fabric->ports.count);
    NODES_EACH (node, fabric, shown->nodes)
        concerns[node->first_port] = true;
    ARRAY_EACH (const PortId, id, shown->ports)
        concerns[*id] = true;
    AUTO_FREE uint32_t *places = indices_all_none(findings->count); /* among those shown */
    shown->findings.fabric = fabric;
    ARRAY_EACH (const Finding, finding, *findings) {
        const Port *port = finding_port(finding);
        if (!port)
            continue;
        /* A host's own finding, such as its LID's, concerns its switch port too. */
        if (concerns[port_id(fabric, port)] || (port->peer != NONE && concerns[port->peer])) {
            places[finding - findings->items] = (uint32_t)shown->findings.count;
            ARRAY_PUSH(shown->findings, *finding);
            ARRAY_LAST(shown->findings).caused_by =
                finding->caused_by == NONE ? NONE : places[finding->caused_by];
        }
    }
}

/* What the audit could not tell of the whole fabric may be true of the subject. */
static void gather_undecided(NodeDetails *shown, const Audit *audit)
{
    size_t unrated = 0;
    PORTS_EACH (port, shown->fabric, shown->ports)
        unrated += port->peer != NONE && !rate_is_known(link_rate(shown->fabric, port));
    if (unrated && (audit->checked & AREA_BIT(LINKS)))
        strings_add(&shown->undecided,
                    "the rate of %s here, as the source gives none that fabscan knows",
                    counted(unrated, "link").text);
    if ((audit->checked & AREA_BIT(ROUTES)) && audit_routes(audit)->unknown)
        strings_add(&shown->undecided,
                    "whether all routes arrive, as some tables were not read in full");
    ARRAY_EACH (char *const, sentence, audit->undecided)
        ARRAY_PUSH(shown->undecided, mem_copy_text(*sentence));
}

NodeDetails node_details_make(const Fabric *fabric, const Subject *subject, const Audit *audit)
{
    NodeDetails shown = {.fabric = fabric};
    gather_ports(&shown, subject);
    NODES_EACH (node, fabric, shown.nodes)
        describe(&shown, node_port(fabric, node, 0));
    PORTS_EACH (port, fabric, shown.ports)
        describe(&shown, port);
    if (shown.ports.count == 1)
        describe_far_end(&shown, fabric_port(fabric, shown.ports.items[0]));
    gather_findings(&shown, &audit->findings);
    gather_undecided(&shown, audit);
    return shown;
}

void node_details_free(NodeDetails *shown)
{
    ARRAY_EACH (const Detail, detail, shown->lines)
        free(detail->text);
    ARRAY_FREE(shown->lines);
    ARRAY_FREE(shown->nodes);
    ARRAY_FREE(shown->ports);
    ARRAY_FREE(shown->endpoints);
    ARRAY_FREE(shown->findings);
    strings_free(&shown->undecided);
}

const char *node_kind_noun(const Node *node)
{
    return node->type == NODE_SWITCH   ? "switch"
           : node_is_aggregation(node) ? "SHARP aggregation node"
           : node->type == NODE_CA     ? "adapter"
                                       : "router";
}
