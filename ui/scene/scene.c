#include "ui/scene/scene.h"

#include "topo/model/names.h"

#include "analysis/table/internal.h"
#include "topo/parts/local_text.h"
#include "topo/parts/registry.h"

static void mark(Scene *scene, const Port *port, uint32_t index)
{
    uint32_t *on_port = &scene->port_finding[port_id(scene->fabric, port)],
             *on_node = &scene->node_finding[port->node];
    *on_port = MIN(*on_port, index);
    *on_node = MIN(*on_node, index);
}

static void index_findings(Scene *scene)
{
    const Fabric *fabric = scene->fabric;
    scene->port_finding = indices_all_none(fabric->ports.count);
    scene->node_finding = indices_all_none(fabric->nodes.count);
    for (uint32_t index = 0; index < scene->audit.findings.count; index++) {
        const Finding *finding = &scene->audit.findings.items[index];
        const Port *port = finding_port(fabric, finding);
        if (!port || finding->waived || finding->severity == SEVERITY_INFO)
            continue;
        mark(scene, port, index);
        if (port->peer != NONE)
            mark(scene, port_peer(fabric, port), index);
    }
}

static int compare_labels(const void *left, const void *right, void *context)
{
    const NodeId a = *(const NodeId *)left, b = *(const NodeId *)right;
    const int order =
        text_natural_order(fabric_node(context, a)->label, fabric_node(context, b)->label);
    return order ? order : ORDER(a, b);
}

Scene *scene_make(const Fabric *fabric, const AuditRequest *request)
{
    Scene *scene = NEW(Scene, 1);
    AuditRequest wider = *request;
    wider.areas |= areas_of_extra_parts(fabric->parts);
    *scene = (Scene){fabric, .audit = audit_run(fabric, &wider), .shape = shape_make(fabric),
                     .by_name = nodes_by_name(fabric)};
    scene->digest = digest_make(fabric, &scene->shape);
    ARRAY_SORT(scene->by_name, compare_labels, fabric);
    scene->cuts = cuts_make(fabric, &scene->by_name);
    scene->ranks = NEW(uint32_t, fabric->nodes.count);
    for (uint32_t place = 0; place < scene->by_name.count; place++)
        scene->ranks[scene->by_name.items[place]] = place;
    index_findings(scene);
    scene->is_clutter = NEW(bool, fabric->ports.count);
    ARRAY_EACH (const Port, port, fabric->ports)
        scene->is_clutter[port_id(fabric, port)] =
            port_is_negligible(fabric, port) && !scene_finding_at(scene, port);
    scene->local_lines = local_description(fabric);

    return scene;
}

void scene_free(Scene *scene)
{
    if (!scene)
        return;
    audit_free(&scene->audit);
    shape_free(&scene->shape);
    digest_free(&scene->digest);
    ARRAY_FREE(scene->by_name);

    free(scene->ranks);
    free(scene->is_clutter);
    free(scene->port_finding);
    free(scene->node_finding);

    strings_free(&scene->local_lines);
    if (!scene->is_lent)
        fabric_free(scene->fabric);
    free(scene);
}

const Finding *scene_finding(const Scene *scene, uint32_t index)
{
    return index == NONE ? NULL : &scene->audit.findings.items[index];
}

const Finding *scene_finding_at(const Scene *scene, const Port *port)
{
    return scene_finding(scene, !port          ? NONE
                                : port->number ? scene->port_finding[port_id(scene->fabric, port)]
                                               : scene->node_finding[port->node]);
}

uint64_t port_key(const Fabric *fabric, const Port *port)
{
    return hash_mix(node_any_guid(fabric, port_node(fabric, port))) + port->number;
}
