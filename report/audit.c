/* The report of --check and --check-lid-plan: the verdict, then the causes, worst first. */
#include "report/reports.h"

#include "analysis/table/counter_columns.h"
#include "report/document/document.h"
#include "report/output/json_values.h"
#include "topo/model/labels.h"
#include "topo/select/hostlist.h"

#define FINDING_LINES 12 /* shared among the rules, so that the report fits a screen */
#define HOLES_SHOWN 3

static const char *const scope_headings[SCOPE_ELSEWHERE] = {
    [SCOPE_OWN] = "On their own links:",
    [SCOPE_ROUTES] = "On the routes between them:",
    [SCOPE_FABRIC] = "On the whole fabric:"};

static void write_group(Output *output, const Document *document, const uint32_t *group,
                        size_t count, size_t most)
{
    const Finding *all = document->audit.findings.items, *head = &all[*group];
    const size_t shown = count - 1 <= most ? count : most; /* "and 1 more" would save nothing */
    output_print(output, "%s: %s%s\n", severity_name(head->severity), head->rule->name,
                 count > 1 ? label(" (%zu)", count).text : "");
    for (size_t i = 0; i < shown; i++) {
        output_print(output, "  %s\n", all[group[i]].message);
        if (document->effects[group[i]])
            output_print(output, "    %s\n", document->effects[group[i]]);
        if (all[group[i]].crossing.count)
            output_print(output, "    on the routes of %s\n",
                         hosts_label(&all[group[i]].crossing).text);
    }
    output_omitted(output, "  ", count - shown);
    for (size_t i = 0; i < shown && head->severity != SEVERITY_INFO; i++) {
        size_t first_use = 0;
        while (all[group[first_use]].remedy != all[group[i]].remedy)
            first_use++;
        if (first_use == i)
            output_print(output, "  -> %s\n", all[group[i]].remedy);
    }
}

static void write_findings(Output *output, const Document *document)
{
    const Findings *findings = &document->audit.findings;
    AUTO_FREE Indices shown = document_findings(document, output->verbose);
    size_t groups = 0;
    for (size_t first = 0; first < shown.count;
         first = findings_end_of_group(findings, &shown, first))
        groups++;
    if (groups)
        output_section(output);
    for (size_t first = 0, end; first < shown.count; first = end) {
        const bool in_full =
            output->verbose ||
            area_kind(rule_area(findings->items[shown.items[first]].rule))->shows_all;
        const Scope scope = findings->items[shown.items[first]].scope;
        if (scope && (!first || findings->items[shown.items[first - 1]].scope != scope))
            output_print(output, "%s%s\n", first ? "\n" : "", scope_headings[scope]);
        end = findings_end_of_group(findings, &shown, first);
        write_group(output, document, shown.items + first, end - first,
                    in_full ? SIZE_MAX : MAX(FINDING_LINES / (groups + 1), 1));
    }
    for (size_t i = document->unwaived; output->verbose && i < findings->count; i++)
        output_print(output, "waived: %s: %s%s\n", findings->items[i].rule->name,
                     findings->items[i].message,
                     waiver_notes_label(findings->items[i].waiver).text);
}

static bool passes(const Hole *hole, HoleFilter filter)
{
    const bool is_silence =
        hole->cause == CAUSE_SILENT && hole->node != NONE && hole_affects(hole, PART_TOPOLOGY);
    return hole_affects(hole, filter.needs) && !hole_affects(hole, filter.shown) &&
           !(filter.silence_is_shown && is_silence);
}

static size_t count_holes(const Fabric *fabric, HoleFilter filter)
{
    size_t count = 0;
    ARRAY_EACH (const Hole, hole, fabric->holes)
        count += passes(hole, filter);
    return count;
}

void report_holes(Output *output, const Fabric *fabric, HoleFilter filter, const char *prefix)
{
    size_t count = 0;
    ARRAY_EACH (const Hole, hole, fabric->holes)
        if (passes(hole, filter) && (++count <= HOLES_SHOWN || output->verbose))
            output_print(output, "%s%s\n", prefix, hole_label(fabric, hole).text);
    output_omitted(output, prefix, count - output_limit(output, count, HOLES_SHOWN));
}

/* Whether the findings above have named every silent node. */
static bool findings_name_silent_nodes(const Audit *audit)
{
    bool any = false, all = true;
    ARRAY_EACH (const Finding, finding, audit->findings) {
        const bool is_silence = finding->rule->symptom == SYMPTOM_SILENT;
        any |= is_silence;
        all &= !is_silence || !finding->waived;
    }
    return any && all;
}

static bool is_in_full(const Output *output, const AreaFact *fact)
{
    return output->verbose || fact->has_findings;
}

/* A table without a caption, such as that of the SMs, is background. */
static bool is_shown(const Output *output, const Audit *audit, const AreaFact *fact)
{
    if (audit->request.job) /* they are about the whole fabric */
        return false;
    if (is_in_full(output, fact))
        return fact->lines.count || fact->table.row_count;
    return !(audit->request.is_terse && audit->complete) &&
           (fact->lines.count || (fact->caption && fact->table.row_count));
}

static void write_fact(Output *output, const AreaFact *fact)
{
    for (size_t i = 0; i < fact->lines.count; i++)
        output_print(output, "%s%s\n",
                     fact->is_answer ? ""
                     : i             ? "  "
                                     : label("%s: ", fact->title).text,
                     fact->lines.items[i]);
    for (size_t i = 0; is_in_full(output, fact) && i < fact->background.count; i++)
        output_print(output, "  %s\n", fact->background.items[i]);
    if (fact->table.row_count && fact->caption)
        output_table(output, &fact->table);
    else if (fact->table.row_count && is_in_full(output, fact))
        output_inset_table(output, &fact->table, "");
}

static void write_details(Output *output, const Document *document)
{
    const Audit *audit = &document->audit;
    const HoleFilter holes = {
        audit->request.job && !audit->job.has_holes ? 0 : areas_needs(audit->checked),
        .silence_is_shown = findings_name_silent_nodes(audit)};
    bool has_any =
        document->not_checked.count || document->remarks.count || count_holes(audit->fabric, holes);
    ARRAY_EACH (const AreaFact, fact, document->facts)
        has_any |= !fact->caption && !fact->precedes_findings && is_shown(output, audit, fact);
    if (has_any && document->unwaived)
        output_section(output);
    report_holes(output, audit->fabric, holes, "Not read: ");
    ARRAY_EACH (const AreaFact, fact, document->facts)
        if (!fact->caption && !fact->precedes_findings && is_shown(output, audit, fact))
            write_fact(output, fact);
    ARRAY_EACH (char *const, line, document->not_checked)
        output_print(output, "%s\n", *line);
    ARRAY_EACH (char *const, line, document->remarks)
        output_print(output, "%s\n", *line);
}

static Label extent_label(const Audit *audit)
{
    if (audit->request.job)
        return audit->job.hosts.count
                   ? label("%s, and the routes between", hosts_label(&audit->job.hosts).text)
                   : label("no such host is on the fabric");
    return label("%s, %s", counted(audit->fabric->nodes.count, "node").text,
                 counted(fabric_cable_count(audit->fabric), "link").text);
}

static void write_elsewhere(Output *output, const Audit *audit)
{
    if (audit->fabric->is_partial)
        output_print(output, "The baseline led to these hosts and their routes, which all arrive. "
                             "The rest of the fabric was not read.\n");
    else if (audit->job.elsewhere)
        output_print(output, "Elsewhere: %s, which --check without --match shows.\n",
                     counted(audit->job.elsewhere, "finding").text);
}

static void write_text(Output *output, const Document *document)
{
    const Audit *audit = &document->audit;
    if (audit->checked || audit->skipped) {
        output_section(output);
        output_print(output, "%s: %s (%s%s; %s)\n", verdict_name(document->verdict),
                     document->headline.text,
                     audit->request.site ? label("site %s; ", audit->request.site).text : "",
                     audit->checked ? areas_label(audit->checked).text : "nothing checked",
                     extent_label(audit).text);
    }
    ARRAY_EACH (const AreaFact, fact, document->facts)
        if (fact->precedes_findings && is_shown(output, audit, fact))
            write_fact(output, fact);
    write_findings(output, document);
    write_details(output, document);
    if (audit->request.job)
        write_elsewhere(output, audit);
    ARRAY_EACH (const AreaFact, fact, document->facts) {
        if (fact->caption && !fact->precedes_findings && is_shown(output, audit, fact)) {
            output_section(output);
            write_fact(output, fact);
        }
    }
}

static json_t *check_json(const Document *document)
{
    const Audit *audit = &document->audit;
    const Tally *tally = &document->tally;
    json_t *skipped = areas_json(audit->skipped | audit->request.left_out);
    if (audit->lmc_unknown)
        json_array_append_new(skipped, json_string("lmc"));
    return json_pack(
        "{s:s, s:I, s:I, s:I, s:o, s:o, s:I, s:o, s:o, s:I, s:I, s:o}", "verdict",
        verdict_name(document->verdict), "errors", (json_int_t)tally->of[SEVERITY_ERROR],
        "warnings", (json_int_t)tally->of[SEVERITY_WARNING], "waived", (json_int_t)tally->waived,
        "checked", areas_json(audit->checked), "skipped", skipped, "links_without_rate",
        (json_int_t)audit->links_without_rate, "undecided", sentences_json(&audit->undecided),
        "remarks", sentences_json(&document->remarks), "error_causes",
        (json_int_t)tally->causes[SEVERITY_ERROR], "warning_causes",
        (json_int_t)tally->causes[SEVERITY_WARNING], "not_checked",
        sentences_json(&document->not_checked));
}

static void write_json(Output *output, const Document *document)
{
    const Findings *all = &document->audit.findings;
    const Table findings = findings_table("findings", all, 0, document->unwaived),
                waived = findings_table("waived", all, document->unwaived, all->count);
    output_member(output, "check", check_json(document));
    output_table(output, &findings);
    output_table(output, &waived);
    const Audit *audit = &document->audit;
    if (audit->request.job)
        output_member(
            output, "job",
            json_pack("{s:I, s:o, s:b}", "hosts", (json_int_t)audit->job.hosts.count, "elsewhere",
                      audit->fabric->is_partial ? json_null()
                                                : json_integer((json_int_t)audit->job.elsewhere),
                      "by_tables", audit->job.by_tables));
    ARRAY_EACH (const AreaFact, fact, document->facts) {
        if (fact->key)
            output_member(output, fact->key, json_incref(fact->value));
        if (fact->caption)
            output_table(output, &fact->table);
    }
}

/* For one area with a work list, that list is the whole sheet. */
static void write_rows(Output *output, const Document *document)
{
    const Audit *audit = &document->audit;
    const Table all = findings_table("findings", &audit->findings, 0, audit->findings.count);
    if (__builtin_popcount(audit->checked | audit->skipped) != 1 || !document->facts.count ||
        !document->facts.items->is_work_list)
        output_table(output, &all);
    ARRAY_EACH (const AreaFact, fact, document->facts)
        if (fact->is_work_list)
            output_table(output, &fact->table);
}

void report_audit(Output *output, const Document *document)
{
    if (output_form(output) == FORM_PROSE)
        write_text(output, document);
    else if (output_form(output) == FORM_TREE)
        write_json(output, document);
    else
        write_rows(output, document);
}
