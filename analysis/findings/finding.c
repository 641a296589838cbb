#include "analysis/findings/finding.h"

#include <string.h>

Finding *finding_add(Findings *findings, const Rule *rule, const Port *subject, const char *format,
                     ...)
{
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&message, format, arguments);
    va_end(arguments);
    ARRAY_PUSH(*findings, (Finding){
                              .rule = rule,
                              .severity = rule->severity,
                              .node = subject ? subject->node : NONE,
                              .port = subject ? subject->number : -1,
                              .lid = subject && port_lid_count(subject) ? subject->lid : 0,
                              .message = text_release(&message),
                              .remedy = rule->remedy,
                          });
    return &ARRAY_LAST(*findings);
}

static bool is_folded(const Findings *findings, const Finding *finding)
{
    const Finding *cause = finding->cause ? &findings->items[finding->cause - 1] : NULL;
    return cause && !cause->waived && !finding->waived && cause->severity <= finding->severity;
}

static void tell_of_routes(Finding *cause)
{
    Text message = {0};
    text_add(&message, "%s; routes still lead there%s", cause->message,
             cause->host_pairs
                 ? label(", which cuts off %s", counted(cause->host_pairs, "host pair").text).text
                 : "");
    free(cause->message);
    cause->message = text_release(&message);
}

void findings_fold(Findings *findings)
{
    ARRAY_EACH (Finding, finding, *findings) {
        if (!is_folded(findings, finding)) {
            finding->cause = 0;
            continue;
        }
        Finding *cause = &findings->items[finding->cause - 1];
        cause->follow++;
        cause->has_host_pairs |= finding->has_host_pairs;
        cause->host_pairs += finding->host_pairs;
    }
    size_t kept = 0;
    ARRAY_EACH (Finding, finding, *findings) {
        if (finding->follow && finding->has_host_pairs)
            tell_of_routes(finding);
        if (finding->cause)
            free(finding->message);
        else
            findings->items[kept++] = *finding;
    }
    findings->count = kept;
}

static int compare_findings(const void *left, const void *right, void *context)
{
    (void)context;
    const Finding *a = left, *b = right;
    if (a->waived != b->waived)
        return ORDER(a->waived, b->waived);
    if (a->severity != b->severity)
        return ORDER(a->severity, b->severity);
    if (a->rule != b->rule)
        return a->rule->rank != b->rule->rank ? ORDER(a->rule->rank, b->rule->rank)
                                              : strcmp(a->rule->name, b->rule->name);
    if (a->host_pairs != b->host_pairs)
        return ORDER(b->host_pairs, a->host_pairs);
    if (ORDER(b->sort_weight, a->sort_weight))
        return ORDER(b->sort_weight, a->sort_weight);
    const int by_message = text_natural_order(a->message, b->message);
    return by_message ? by_message : ORDER(a->node, b->node);
}

void findings_sort(Findings *findings)
{
    ARRAY_SORT(*findings, compare_findings, NULL);
}

void findings_free(Findings *findings)
{
    ARRAY_EACH (Finding, finding, *findings)
        free(finding->message);
    ARRAY_FREE(*findings);
}

const Port *finding_port(const Fabric *fabric, const Finding *finding)
{
    if (finding->node == NONE)
        return NULL;
    const Node *node = fabric_node(fabric, finding->node);
    const bool exists = finding->port > 0 && finding->port <= node->port_count;
    return node_port(fabric, node, exists ? (unsigned)finding->port : 0);
}

Tally findings_tally(const Findings *findings)
{
    Tally tally = {0};
    ARRAY_EACH (const Finding, finding, *findings)
        ++*(finding->waived ? &tally.waived : &tally.of[finding->severity]);
    return tally;
}

const char *severity_name(Severity severity)
{
    static const char *const names[SEVERITY_COUNT] = {
        [SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning", [SEVERITY_INFO] = "info"};
    return names[severity];
}

Label tally_label(const Findings *findings)
{
    const Tally tally = findings_tally(findings);
    return label("%s, %s%s", counted(tally.of[SEVERITY_ERROR], "error").text,
                 counted(tally.of[SEVERITY_WARNING], "warning").text,
                 tally.waived ? label(", %zu waived", tally.waived).text : "");
}
