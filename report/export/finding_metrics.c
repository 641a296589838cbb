#include "report/export/metrics.h"

#include "topo/model/labels.h"
#include "topo/select/hostlist.h"

#define SUBJECTS_PER_RULE 20 /* each becomes an alert */

/* A rule that was checked has a sample of its usual severity even when that is 0, so that an alert
 * can clear. */
static void write_counts(const Export *job)
{
    write_family(job, "findings", "Findings that are not waived, by rule and severity.");
    AUTO_FREE Rules rules = rules_all();
    ARRAY_EACH (const Rule *const, each, rules) {
        const Rule *rule = *each;
        const bool checked = job->document->audit.checked >> rule_area(rule) & 1;
        size_t counts[SEVERITY_COUNT] = {0};
        ARRAY_EACH (const Finding, finding, job->document->audit.findings)
            counts[finding->severity] += finding->rule == rule && !finding->waived;
        for (Severity severity = 0; severity < SEVERITY_COUNT; severity++)
            if (counts[severity] || (checked && severity == rule->severity))
                write_series(
                    job, "findings",
                    label("rule=\"%s\",severity=\"%s\"", rule->name, severity_name(severity)).text,
                    label("%zu", counts[severity]).text);
    }
}

/* It holds no reading, so that it stays the same from scan to scan. */
static Label subject_label(const Finding *finding)
{
    const PortRef subject =
        finding->absent.port ? finding->absent : (PortRef){finding->fabric, finding_port(finding)};
    if (finding->name && !(subject.port && subject.port->number))
        return label("%s", finding->name);
    if (!subject.port)
        return label("the fabric");
    return subject.port->peer != NONE && !finding->rule->is_fabric_wide
               ? cable_label(subject.fabric, subject.port)
               : port_label(subject.fabric, subject.port);
}

static char *labels_of(const Finding *finding, bool is_named)
{
    Text text = {0};
    text_add(&text, "rule=\"%s\",severity=\"%s\",subject=\"%s\"", finding->rule->name,
             severity_name(finding->severity),
             is_named ? backslash_quotes(subject_label(finding).text).text : "others");
    if (is_named && finding->hosts.count)
        text_add(&text, ",hosts=\"%s\"", backslash_quotes(hosts_label(&finding->hosts).text).text);
    return text_release(&text);
}

static void write_causes(const Export *job)
{
    AUTO(map_free) Map per_rule = {0}, series = {0};
    AUTO(strings_free) Strings labels = {0};
    AUTO_FREE Indices counts = {0};
    ARRAY_EACH (const Finding, finding, job->document->audit.findings) {
        if (finding->waived || finding->caused_by != NONE || finding->severity == SEVERITY_INFO)
            continue;
        AUTO_FREE char *own =
            labels_of(finding, map_tally(&per_rule, (uintptr_t)finding->rule) <= SUBJECTS_PER_RULE);
        const uint32_t index = map_number(&series, hash_text(own));
        if (index >= counts.count) {
            ARRAY_PUSH(labels, mem_copy_text(own));
            ARRAY_PUSH(counts, 0);
        }
        counts.items[index]++;
    }
    write_family(job, "fault",
                 "Errors and warnings that no other finding explains, by what they are about.");
    for (size_t i = 0; i < counts.count; i++)
        write_series(job, "fault", labels.items[i], label("%u", counts.items[i]).text);
}

void write_finding_metrics(const Export *job)
{
    write_counts(job);
    write_causes(job);
}
