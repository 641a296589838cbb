#include "analysis/audit/dossier.h"

#include "topo/model/labels.h"
#include "topo/parts/registry.h"
#include "topo/parts/sms.h"

static void add_once(Indices *ids, uint32_t id)
{
    if (!ids->count || ARRAY_LAST(*ids) != id)
        ARRAY_PUSH(*ids, id);
}

static void add_detail(Dossier *dossier, const Port *port, const char *text)
{
    ARRAY_PUSH(dossier->details, (Detail){port_id(dossier->fabric, port), mem_copy_text(text)});
}

static void describe_sm(Dossier *dossier, const Port *port)
{
    ARRAY_EACH (const Sm, sm, *fabric_sms(dossier->fabric))
        if (sm->port == port_id(dossier->fabric, port))
            add_detail(dossier, port,
                       sm->state == SM_UNKNOWN ? "Subnet manager: no answer"
                                               : label("Subnet manager: %s, priority %u",
                                                       sm_state_name(sm->state), sm->priority)
                                                     .text);
}

/* A cable's fault shows at the end that receives, which may be the other one. */
static void describe_errors(Dossier *dossier, const Port *port, const Port *end, const char *title)
{
    const Counters *counters = end ? port_counters(dossier->fabric, end) : NULL;
    Text text = {0};
    for (Counter counter = 0; counters && counter < ERROR_COUNTER_COUNT; counter++)
        if (counters->value[counter])
            text_add(&text, "%s%s", text.length ? ", " : title,
                     counter_reading(counters, counter).text);
    if (text.length)
        add_detail(dossier, port, text_of(&text));
    text_free(&text);
}

static void describe(Dossier *dossier, const Port *port)
{
    Strings lines = parts_describe(dossier->fabric, port);
    describe_sm(dossier, port);
    describe_errors(dossier, port, port, "Errors: ");
    describe_errors(dossier, port, port_peer(dossier->fabric, port), "Errors at the far end: ");
    ARRAY_EACH (char *const, line, lines)
        add_detail(dossier, port, *line);
    strings_free(&lines);
}

/* The module or the P_Keys at the far end are half of the story of one cable. */
static void describe_far_end(Dossier *dossier, const Port *port)
{
    const Port *peer = port_peer(dossier->fabric, port);
    Strings lines = peer ? parts_describe(dossier->fabric, peer) : (Strings){0};
    ARRAY_EACH (char *const, line, lines)
        add_detail(dossier, peer, *line);
    strings_free(&lines);
}

static void gather_ports(Dossier *dossier, const Subject *subject)
{
    const Fabric *fabric = dossier->fabric;
    ARRAY_EACH (const PortId, id, subject->ports) {
        const Port *port = fabric_port(fabric, *id);
        add_once(&dossier->nodes, port->node);
        add_once(&dossier->endpoints, port_id(fabric, port_endpoint(fabric, port)));
        if (port->number)
            ARRAY_PUSH(dossier->ports, *id);
        else
            NODE_PORTS_EACH (own, fabric, port_node(fabric, port))
                ARRAY_PUSH(dossier->ports, port_id(fabric, own));
    }
}

static void gather_findings(Dossier *dossier, const Findings *findings)
{
    const Fabric *fabric = dossier->fabric;
    bool *concerns = NEW(bool, fabric->ports.count);
    ARRAY_EACH (const NodeId, id, dossier->nodes)
        concerns[fabric_node(fabric, *id)->first_port] = true;
    ARRAY_EACH (const PortId, id, dossier->ports)
        concerns[*id] = true;
    ARRAY_EACH (const Finding, finding, *findings) {
        const Port *port = finding_port(fabric, finding);
        if (!port)
            continue;
        /* A host's own finding, such as its LID's, is news on its switch port too. */
        if (concerns[port_id(fabric, port)] || (port->peer != NONE && concerns[port->peer]))
            ARRAY_PUSH(dossier->findings, *finding);
    }
    free(concerns);
}

/* What the audit could not tell of the whole fabric may be true of the subject. */
static void gather_undecided(Dossier *dossier, const Audit *audit)
{
    size_t unrated = 0;
    ARRAY_EACH (const PortId, id, dossier->ports) {
        const Port *port = fabric_port(dossier->fabric, *id);
        unrated += port->peer != NONE && !rate_is_known(link_rate(dossier->fabric, port));
    }
    if (unrated && (audit->checked & AREA_BIT(LINKS)))
        ARRAY_PUSH(
            dossier->undecided,
            mem_copy_text(label("the rate of %s here, as the source gives none that fabscan knows",
                                counted(unrated, "link").text)
                              .text));
    if ((audit->checked & AREA_BIT(ROUTES)) && audit->routes.unknown)
        ARRAY_PUSH(
            dossier->undecided,
            mem_copy_text("whether all routes arrive, as some tables were not read in full"));
    ARRAY_EACH (char *const, sentence, audit->undecided)
        ARRAY_PUSH(dossier->undecided, mem_copy_text(*sentence));
}

Dossier dossier_make(const Fabric *fabric, const Subject *subject, const Audit *audit)
{
    Dossier dossier = {.fabric = fabric};
    gather_ports(&dossier, subject);
    ARRAY_EACH (const NodeId, id, dossier.nodes)
        describe(&dossier, node_port(fabric, fabric_node(fabric, *id), 0));
    ARRAY_EACH (const PortId, id, dossier.ports)
        describe(&dossier, fabric_port(fabric, *id));
    if (dossier.ports.count == 1)
        describe_far_end(&dossier, fabric_port(fabric, dossier.ports.items[0]));
    gather_findings(&dossier, &audit->findings);
    gather_undecided(&dossier, audit);
    return dossier;
}

void dossier_free(Dossier *dossier)
{
    ARRAY_EACH (const Detail, detail, dossier->details)
        free(detail->text);
    ARRAY_FREE(dossier->details);
    ARRAY_FREE(dossier->nodes);
    ARRAY_FREE(dossier->ports);
    ARRAY_FREE(dossier->endpoints);
    ARRAY_FREE(dossier->findings);
    strings_free(&dossier->undecided);
}

const char *node_kind_noun(const Node *node)
{
    return node->type == NODE_SWITCH  ? "switch"
           : node_is_aggregator(node) ? "SHARP aggregation node"
           : node->type == NODE_CA    ? "adapter"
                                      : "router";
}
