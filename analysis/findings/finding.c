#include "analysis/findings/finding.h"

#include <string.h>

Finding *finding_add(Findings *findings, const Rule *rule, const Port *subject, Describe *describe)
{
    ARRAY_PUSH(*findings, (Finding){rule, rule->severity, rule->remedy, findings->fabric,
                                    .node = subject ? subject->node : NONE,
                                    .port = subject ? subject->number : -1,
                                    .lid = subject && port_lid_count(subject) ? subject->lid : 0,
                                    .describe = describe, .caused_by = NONE});
    return &ARRAY_LAST(*findings);
}

Finding *finding_attach(Finding *finding, const void *details, size_t size)
{
    finding->details = memcpy(mem_resize(NULL, 1, size), details, size);
    return finding;
}

void finding_share_cause(Finding *finding, uint64_t event)
{
    ARRAY_PUSH(finding->keys, (CauseKey){SYMPTOM_SHARED, .place = event});
}

void finding_free(Finding *finding)
{
    ARRAY_FREE(finding->hosts);
    ARRAY_FREE(finding->crossing);
    ARRAY_FREE(finding->keys);
    free(finding->details);
    free(finding->message);
}

void findings_free(Findings *findings)
{
    ARRAY_EACH (Finding, finding, *findings)
        finding_free(finding);
    ARRAY_FREE(*findings);
}

static int compare_findings(const void *left, const void *right)
{
    const Finding *a = left, *b = right;
    const int orders[] = {ORDER(a->waived, b->waived), ORDER(a->severity, b->severity),
                          ORDER(a->rule->rank, b->rule->rank), ORDER(b->host_pairs, a->host_pairs),
                          ORDER(b->sort_weight, a->sort_weight)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    const int by_message = a->rule != b->rule ? strcmp(a->rule->name, b->rule->name)
                                              : text_natural_order(a->message, b->message);
    return by_message ? by_message : ORDER(a->node, b->node);
}

static char *describe(const Finding *finding)
{
    Text text = {0};
    finding->describe(&text, finding->fabric, finding_port(finding), finding);
    if (finding->follow && finding->has_host_pairs)
        text_add(&text, "; routes still lead there");
    if (finding->follow && finding->host_pairs)
        text_add(&text, ", which cuts off %s", counted(finding->host_pairs, "host pair").text);
    return text_release(&text);
}

void findings_sort(Findings *findings)
{
    ARRAY_EACH (Finding, finding, *findings) {
        if (!finding->is_difference && !finding->rule->is_fabric_wide)
            host_set_add_cable(&finding->hosts, finding->fabric, finding_port(finding));
        host_set_normalize(&finding->hosts);
        finding->message = describe(finding);
    }
    ARRAY_SORT(*findings, compare_findings);
}

const Port *finding_port(const Finding *finding)
{
    if (finding->node == NONE)
        return NULL;
    const Node *node = fabric_node(finding->fabric, finding->node);
    const bool exists = finding->port > 0 && finding->port <= node->port_count;
    return node_port(finding->fabric, node, exists ? (unsigned)finding->port : 0);
}

Tally findings_tally(const Findings *findings)
{
    Tally tally = {0};
    ARRAY_EACH (const Finding, finding, *findings) {
        ++*(finding->waived ? &tally.waived : &tally.of[finding->severity]);
        tally.causes[finding->severity] += !finding->waived && finding->caused_by == NONE;
    }
    return tally;
}

const char *severity_name(Severity severity)
{
    static const char *const names[SEVERITY_COUNT] = {
        [SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning", [SEVERITY_INFO] = "info"};
    return names[severity];
}

bool finding_is_of_its_hosts(const Finding *finding)
{
    const Port *port = finding_port(finding);
    if (finding->rule->is_fabric_wide)
        return false;
    return !port || finding->absent.port || finding->has_host_pairs ||
           !port_on_switch(finding->fabric, port) ||
           (port->number && !port_neighbour_switch(finding->fabric, port));
}
