#include "ui/state/analysed_fabric.h"

#include "topo/model/names.h"

#include "analysis/table/counter_columns.h"
#include "report/reports.h"
#include "topo/parts/local.h"

#include <string.h>

static void mark(AnalysedFabric *analysed, const Port *port, uint32_t index)
{
    uint32_t *on_port = &analysed->port_finding[port_id(analysed->fabric, port)],
             *on_node = &analysed->node_finding[port->node];
    *on_port = MIN(*on_port, index);
    *on_node = MIN(*on_node, index);
}

static void index_findings(AnalysedFabric *analysed)
{
    const Fabric *fabric = analysed->fabric;
    analysed->port_finding = indices_all_none(fabric->ports.count);
    analysed->node_finding = indices_all_none(fabric->nodes.count);
    for (uint32_t index = 0; index < analysed->document.audit.findings.count; index++) {
        const Finding *finding = &analysed->document.audit.findings.items[index];
        const Port *port = finding_port(finding);
        if (!port || finding->waived || finding->severity == SEVERITY_INFO)
            continue;
        mark(analysed, port, index);
        if (port->peer != NONE)
            mark(analysed, port_peer(fabric, port), index);
    }
}

static int compare_labels(const void *left, const void *right, void *context)
{
    const NodeId a = *(const NodeId *)left, b = *(const NodeId *)right;
    const int order =
        text_natural_order(fabric_node(context, a)->label, fabric_node(context, b)->label);
    return order ? order : ORDER(a, b);
}

static Strings report_lines(const Document *document)
{
    AUTO_FREE char *text = NULL;
    size_t length;
    Output output = {open_memstream(&text, &length), .format = &format_text};
    if (!output.stream)
        out_of_memory();
    report_audit(&output, document);
    fclose(output.stream);
    Strings lines = {0};
    for (char *rest = text; rest && *rest;)
        strings_add(&lines, "%s", strsep(&rest, "\n"));
    return lines;
}

AnalysedFabric *analysed_make(const Fabric *fabric, const AuditRequest *request,
                              const AnalysedFabric *earlier)
{
    AnalysedFabric *analysed = NEW(AnalysedFabric, 1);
    AuditRequest wider = *request;
    wider.areas |= areas_of_extra_parts(fabric->parts);
    *analysed = (AnalysedFabric){fabric, .document = document_make(fabric, &wider),
                                 .shape = shape_make(fabric), .summary = summary_make(fabric),
                                 .by_name = nodes_by_name(fabric)};
    if (earlier)
        analysed->history = link_history_extend(&earlier->history, earlier->fabric, fabric);
    analysed->statistics = statistics_make(fabric, &analysed->history);
    document_add_facts(&analysed->document);
    analysed->report_lines = report_lines(&analysed->document);
    analysed->hosts =
        host_statuses(&analysed->document.audit, areas_needs(analysed->document.audit.checked));
    ARRAY_SORT_WITH(analysed->by_name, compare_labels, fabric);
    analysed->abbreviations = abbreviations_make(fabric, &analysed->by_name);
    analysed->ranks = NEW(uint32_t, fabric->nodes.count);
    for (uint32_t place = 0; place < analysed->by_name.count; place++)
        analysed->ranks[analysed->by_name.items[place]] = place;
    index_findings(analysed);
    analysed->is_clutter = NEW(bool, fabric->ports.count);
    ARRAY_EACH (const Port, port, fabric->ports)
        analysed->is_clutter[port_id(fabric, port)] =
            port_is_negligible(fabric, port) && !analysed_finding_at(analysed, port);
    analysed->local_lines = local_description(fabric);

    return analysed;
}

void analysed_free(AnalysedFabric *analysed)
{
    if (!analysed)
        return;
    document_free(&analysed->document);
    shape_free(&analysed->shape);
    link_history_free(&analysed->history);
    ARRAY_FREE(analysed->summary.rates);
    ARRAY_FREE(analysed->by_name);
    ARRAY_FREE(analysed->hosts);

    free(analysed->ranks);
    free(analysed->is_clutter);
    free(analysed->port_finding);
    free(analysed->node_finding);

    strings_free(&analysed->local_lines);
    strings_free(&analysed->report_lines);
    if (!analysed->is_lent)
        fabric_free(analysed->fabric);
    free(analysed);
}

const Finding *analysed_finding(const AnalysedFabric *analysed, uint32_t index)
{
    return index == NONE ? NULL : &analysed->document.audit.findings.items[index];
}

const Finding *analysed_finding_at(const AnalysedFabric *analysed, const Port *port)
{
    return analysed_finding(analysed, !port ? NONE
                                      : port->number
                                          ? analysed->port_finding[port_id(analysed->fabric, port)]
                                          : analysed->node_finding[port->node]);
}
