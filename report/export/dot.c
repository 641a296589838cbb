/* A Graphviz picture, tier above tier. To stay legible, the hosts of a switch that share a rate are
 * one box; in a large fabric so are the switches of one tier of a pod. Faults are drawn in red. */
#include "report/export/export.h"

#include "topo/model/names.h"
#include "topo/select/hostlist.h"
#include "topo/shape/shape.h"

#define SWITCHES_DRAWN_SINGLY 40
#define FAULTS_DRAWN_SINGLY 24
#define LIST_WIDTH 28
#define FAULT_COLOUR "#c62828"

typedef struct {
    uint32_t tier;
    bool faulty;
    Strings names;
    uint32_t members;
} Box;

typedef struct {
    uint32_t upper, lower, cables;
    Rate rate;
    const char *fault; /* a rule's name, or NULL */
} Edge;

typedef struct {
    const Fabric *fabric;
    Shape shape;
    const char **faults; /* by PortId: the worst rule broken there */
    bool *stands_alone;  /* by NodeId */
    uint32_t *box_of;
    ARRAY(Box) boxes;
    ARRAY(Edge) edges;
    Map boxes_by_key, edges_by_key;
} Picture;

static void mark_faults(Picture *picture, const Findings *findings)
{
    const Fabric *fabric = picture->fabric;
    size_t drawn = 0;
    ARRAY_EACH (const Finding, finding, *findings) {
        const Port *port = finding_port(finding);
        if (!port || finding->waived || finding->severity == SEVERITY_INFO ||
            picture->faults[port_id(fabric, port)])
            continue;
        picture->faults[port_id(fabric, port)] = finding->rule->name;
        const Port *peer = port_peer(fabric, port);
        if (peer)
            picture->faults[port->peer] = finding->rule->name;
        if (drawn++ < FAULTS_DRAWN_SINGLY) {
            picture->stands_alone[port->node] = true;
            picture->stands_alone[peer ? peer->node : port->node] = true;
        }
    }
}

static uint64_t box_key(const Picture *picture, const Node *node)
{
    const Fabric *fabric = picture->fabric;
    const NodeId id = node_id(fabric, node);
    if (node->type == NODE_SWITCH && !picture->stands_alone[id] &&
        fabric->switches.count > SWITCHES_DRAWN_SINGLY)
        return 1ULL << 62 | (uint64_t)picture->shape.tiers.of[id] << 32 | picture->shape.pod_of[id];
    NODE_PORTS_EACH (port, fabric, node)
        if (node->type != NODE_SWITCH && !picture->stands_alone[id] &&
            port_neighbour_switch(fabric, port))
            return 1ULL << 63 | (uint64_t)picture->box_of[port_peer(fabric, port)->node] << 16 |
                   (uint16_t)rate_code(link_rate(fabric, port));
    return id;
}

static bool has_own_fault(const Picture *picture, const Node *node)
{
    for (PortId id = node->first_port; id <= node->first_port + node->port_count; id++)
        if (picture->faults[id] &&
            (node->type != NODE_SWITCH || fabric_port(picture->fabric, id)->peer == NONE))
            return true;
    return false;
}

static void put_in_box(Picture *picture, const Node *node)
{
    const NodeId id = node_id(picture->fabric, node);
    const uint64_t key = box_key(picture, node);
    const uint32_t index = map_number(&picture->boxes_by_key, key);
    if (index == picture->boxes.count)
        ARRAY_PUSH(picture->boxes, (Box){.tier = picture->shape.tiers.of[id]});
    picture->box_of[id] = index;
    Box *box = &picture->boxes.items[index];
    const bool by_host_name = node->type != NODE_SWITCH && key != id && *node->name;
    ARRAY_PUSH(box->names, mem_copy_text(by_host_name ? node_first_word(node) : node->label));
    box->members++;
    box->faulty |= has_own_fault(picture, node);
}

static void add_cable(Picture *picture, const Port *port)
{
    const Fabric *fabric = picture->fabric;
    const NodeId near = port->node, far = port_peer(fabric, port)->node;
    if (picture->box_of[near] == NONE || picture->box_of[far] == NONE)
        return;
    const bool near_is_upper = picture->shape.tiers.of[near] != picture->shape.tiers.of[far]
                                   ? picture->shape.tiers.of[near] > picture->shape.tiers.of[far]
                                   : picture->box_of[near] < picture->box_of[far];
    const Edge edge = {picture->box_of[near_is_upper ? near : far],
                       picture->box_of[near_is_upper ? far : near], 0, link_rate(fabric, port),
                       picture->faults[port_id(fabric, port)]};
    const uint64_t key =
        ((uint64_t)edge.upper << 40 | (uint64_t)edge.lower << 16 | (uint16_t)rate_code(edge.rate)) ^
        hash_text(edge.fault ? edge.fault : "");
    const uint32_t index = map_number(&picture->edges_by_key, key);
    if (index == picture->edges.count)
        ARRAY_PUSH(picture->edges, edge);
    picture->edges.items[index].cables++;
}

/* Graphviz also reads HTML entities in plain labels. */
static void write_escaped(FILE *out, const char *text)
{
    const Label escaped = backslash_quotes(text);
    for (const char *at = escaped.text; *at; at++)
        *at == '&' ? fputs("&amp;", out) : fputc(*at, out);
}

static void write_box(Box *box, size_t index, FILE *out)
{
    AUTO(text_free) Text list = {0};
    hostlist_add(&list, &box->names);
    char shown[LIST_WIDTH + 1];
    TEXT_COPY(shown, text_of(&list));
    fprintf(out, "    b%zu [label=\"", index);
    if (box->members > 1)
        fprintf(out, "%s\\n",
                counted(box->members,
                        box->tier ? label("%s switch", tier_label(box->tier).text).text : "adapter")
                    .text);
    write_escaped(out, box->members > 1 ? shown : text_of(&list));
    fprintf(out, "%s\", fillcolor=\"%s\"%s];\n",
            box->members > 1 && list.length > LIST_WIDTH ? "..." : "",
            box->tier ? "#dbe7f5" : "#f4f4f4",
            box->faulty ? ", color=\"" FAULT_COLOUR "\", fontcolor=\"" FAULT_COLOUR "\", penwidth=2"
                        : "");
}

static Rate commonest_rate(const Picture *picture)
{
    AUTO(vote_free) Vote vote = {0};
    Rate commonest = {0};
    ARRAY_EACH (const Edge, edge, picture->edges)
        commonest = vote_add(&vote, rate_code(edge->rate)) ? edge->rate : commonest;
    return commonest;
}

static void write_edge(const Picture *picture, const Edge *edge, Rate usual, FILE *out)
{
    const Box *upper = &picture->boxes.items[edge->upper],
              *lower = &picture->boxes.items[edge->lower];
    const bool is_bundle = lower->tier && (upper->members > 1 || lower->members > 1);
    fprintf(out, "  b%u -- b%u [penwidth=%d", edge->upper, edge->lower,
            edge->fault || edge->cables > 1 ? 2 : 1);
    if (edge->fault || is_bundle || !lower->tier || rate_conflicts(edge->rate, usual))
        fprintf(out, ", label=\" %s%s%s%s\"",
                edge->cables > 1 ? label("%u \u00D7 ", edge->cables).text : "",
                rate_label(edge->rate).text, edge->fault ? "\\n " : "",
                edge->fault ? edge->fault : "");
    fprintf(out, "%s%s];\n", upper->tier == lower->tier ? ", constraint=false" : "",
            edge->fault ? ", color=\"" FAULT_COLOUR "\", fontcolor=\"" FAULT_COLOUR "\"" : "");
}

static void write_picture(const Picture *picture, const Findings *findings, FILE *out)
{
    const Fabric *fabric = picture->fabric;
    const Rate usual = commonest_rate(picture);
    const Tally tally = findings_tally(findings);
    fprintf(out,
            "graph fabric {\n  graph [fontname=Helvetica, labelloc=t, ranksep=0.9, nodesep=0.2, "
            "label=\"%s, %s; unlabelled cables are %s; %s, %s%s\"];\n",
            counted(fabric->switches.count, "switch").text,
            counted(fabric->links.count, "cable").text, rate_label(usual).text,
            counted(tally.of[SEVERITY_ERROR], "error").text,
            counted(tally.of[SEVERITY_WARNING], "warning").text,
            fabric_has_holes(fabric, PART_TOPOLOGY) ? "; INCOMPLETE" : "");
    fputs("  node [shape=box, style=\"filled,rounded\", fontname=Helvetica, fontsize=11, "
          "color=\"#607080\"];\n  edge [fontname=Helvetica, fontsize=9, color=\"#8090a0\"];\n",
          out);
    for (uint32_t tier = picture->shape.tiers.top + 1; tier--;) {
        fprintf(out, "  { // %s\n    rank=same;\n", tier_label(tier).text);
        for (size_t index = 0; index < picture->boxes.count; index++)
            if (picture->boxes.items[index].tier == tier)
                write_box(&picture->boxes.items[index], index, out);
        fputs("  }\n", out);
    }
    ARRAY_EACH (const Edge, edge, picture->edges)
        write_edge(picture, edge, usual, out);
    fputs("}\n", out);
}

EXPORTER(export_dot)
{
    const Fabric *fabric = job->fabric;
    Picture picture = {fabric, shape_make(fabric), NEW(const char *, fabric->ports.count),
                       NEW(bool, fabric->nodes.count),
                       .box_of = indices_all_none(fabric->nodes.count)};
    mark_faults(&picture, &job->document->audit.findings);
    NODES_EACH (node, fabric, fabric->switches)
        put_in_box(&picture, node);
    ARRAY_EACH (const Node, node, fabric->nodes)
        if (node_is_host(node) ||
            (node->type != NODE_SWITCH && picture.stands_alone[node_id(fabric, node)]))
            put_in_box(&picture, node);
    PORTS_EACH (port, fabric, fabric->links)
        add_cable(&picture, port);
    write_picture(&picture, &job->document->audit.findings, job->out);

    ARRAY_EACH (Box, box, picture.boxes)
        strings_free(&box->names);
    ARRAY_FREE(picture.boxes);
    ARRAY_FREE(picture.edges);
    map_free(&picture.boxes_by_key);
    map_free(&picture.edges_by_key);
    shape_free(&picture.shape);
    free(picture.faults);
    free(picture.stands_alone);
    free(picture.box_of);
    return EXPORT_WRITTEN;
}
