#include "report/html/sections.h"

#include "analysis/list/list.h"
#include "report/html/markup.h"

#define CAUSES_PER_RULE 5

static void write_remedies(FILE *out, const Finding *all, const uint32_t *group, size_t count)
{
    AUTO(map_free) Map written = {0};
    for (size_t i = 0; i < count; i++) {
        const char *remedy = all[group[i]].remedy;
        if (all[group[i]].severity == SEVERITY_INFO || map_tally(&written, (uintptr_t)remedy) > 1)
            continue;
        fputs("<p class=remedy><b>What to do:</b> ", out);
        html_text(out, remedy);
        fputs("</p>\n", out);
    }
}

static void write_group(FILE *out, const Document *document, const uint32_t *group, size_t count)
{
    const Finding *all = document->audit.findings.items, *head = &all[*group];
    const char *severity = severity_name(head->severity);
    const size_t shown = count - 1 <= CAUSES_PER_RULE ? count : CAUSES_PER_RULE;
    fprintf(out, "<article class=%s><h3><span>%s</span> %s (%s)</h3>\n<ul>\n", severity, severity,
            head->rule->name, grouped_digits(count).text);
    for (size_t i = 0; i < shown; i++) {
        fputs("<li>", out);
        html_element(out, "span", all[group[i]].message);
        if (document->effects[group[i]])
            html_element(out, "small", document->effects[group[i]]);
    }
    if (shown < count)
        fprintf(out, "<li>and %s more, under <a href=\"#faults\">All findings</a>\n",
                grouped_digits(count - shown).text);
    fputs("</ul>\n", out);
    write_remedies(out, all, group, count);
    fputs("</article>\n", out);
}

void html_causes(FILE *out, const Document *document)
{
    AUTO_FREE Indices causes = document_findings(document, false);
    for (size_t first = 0, end; first < causes.count; first = end) {
        end = findings_end_of_group(&document->audit.findings, &causes, first);
        write_group(out, document, causes.items + first, end - first);
    }
    if (!causes.count)
        html_element(out, "p", document->audit.complete ? "None." : "None in what could be read.");
}

void html_unfit_hosts(FILE *out, const Fabric *fabric, const HostStatuses *hosts)
{
    AUTO(table_free) Table table = list_table(&list_hosts, fabric, NULL);
    TABLE_SET_ITEMS(&table, *hosts);
    table.ids = hosts_worst_first(hosts, HOST_UNKNOWN);
    table.row_count = table.ids.count;
    html_table(out, &table, "Hosts, worst first", UNFOLDED_INVENTORY);
}

void html_findings(FILE *out, const Document *document)
{
    const Findings *findings = &document->audit.findings;
    const Table open = findings_table("findings", findings, 0, document->unwaived),
                waived = findings_table("waived", findings, document->unwaived, findings->count);
    if (open.row_count)
        html_table(out, &open, "Findings, worst first", UNFOLDED_INVENTORY);
    if (waived.row_count)
        html_table(out, &waived, "Waived", UNFOLDED_INVENTORY);
}
