/* The report of --check and --check-lid-plan: the verdict, then the causes, worst first. */
#include "report/reports.h"

#include "analysis/list/lists.h"
#include "report/cabling.h"
#include "report/document/audit_tables.h"
#include "report/document/document.h"
#include "report/output/json_values.h"
#include "topo/model/labels.h"
#include "topo/parts/sms.h"
#include "topo/route/static_routes.h"

#define FINDING_LINES 12 /* shared among the rules, so that the report fits a screen */
#define HOLES_SHOWN 3

static size_t end_of_group(const Findings *findings, size_t first, size_t limit)
{
    size_t end = first;
    while (end < limit && findings->items[end].rule == findings->items[first].rule &&
           findings->items[end].severity == findings->items[first].severity)
        end++;
    return end;
}

static void write_group(Output *output, const Finding *group, size_t count, size_t most)
{
    const size_t shown = count - 1 <= most ? count : most; /* "and 1 more" would save nothing */
    output_print(output, "%s: %s%s\n", severity_name(group->severity), group->rule->name,
                 count > 1 ? label(" (%zu)", count).text : "");
    for (size_t i = 0; i < shown; i++)
        output_print(output, "  %s\n", group[i].message);
    if (shown < count)
        output_print(output, "  and %s more; --verbose lists them\n",
                     grouped_digits(count - shown).text);
    for (size_t i = 0; i < shown && group->severity != SEVERITY_INFO; i++) {
        size_t first_use = 0;
        while (group[first_use].remedy != group[i].remedy)
            first_use++;
        if (first_use == i)
            output_print(output, "  -> %s\n", group[i].remedy);
    }
}

static void write_findings(Output *output, const Findings *findings, size_t count)
{
    size_t groups = 0;
    for (size_t first = 0; first < count; first = end_of_group(findings, first, count))
        groups++;
    for (size_t first = 0, end; first < count; first = end) {
        end = end_of_group(findings, first, count);
        /* An audit is a list of work to do, so it shows every violation. */
        const bool in_full =
            output->verbose || area_kind(rule_area(findings->items[first].rule))->shows_all;
        if (!first)
            output_section(output);
        write_group(output, findings->items + first, end - first,
                    in_full ? SIZE_MAX : MAX(FINDING_LINES / (groups + 1), 1));
    }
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
    if (count > HOLES_SHOWN && !output->verbose)
        output_print(output, "%sand %s more; --verbose lists them\n", prefix,
                     grouped_digits(count - HOLES_SHOWN).text);
}

/* Whether the findings above have named every silent node. */
static bool findings_tell_of_silence(const Audit *audit)
{
    bool any = false, all = true;
    ARRAY_EACH (const Finding, finding, audit->findings) {
        const bool is_silence = finding->rule->tells_of_silence;
        any |= is_silence;
        all &= !is_silence || !finding->waived;
    }
    return any && all;
}

static void write_route_figures(Output *output, const Fabric *fabric, const RouteReport *routes)
{
    output_print(output, "Routes: %s of %s arrive",
                 grouped_digits(routes->pairs - routes->pairs_broken - routes->pairs_unknown).text,
                 counted(routes->pairs, "host pair").text);
    if (routes->pairs_unknown)
        output_print(output, ", %s unknown", grouped_digits(routes->pairs_unknown).text);
    const char *separator = "; by hops ";
    for (size_t cables = 0; cables < HOPS_COUNTED; cables++) {
        if (routes->pairs_by_cables[cables]) {
            output_print(output, "%s%zu: %s", separator, cables,
                         grouped_digits(routes->pairs_by_cables[cables]).text);
            separator = ", ";
        }
    }
    output_print(output, ".\n");
    if (routes->pairs)
        output_print(output, "  %s\n", static_routes_note(fabric).text);
    if (routes->hosts_without_lid)
        output_print(output,
                     "  Not counted, for lack of a LID of their own: %s. See --check=lids.\n",
                     counted(routes->hosts_without_lid, "host port").text);
    if (routes->gaps)
        output_print(output,
                     "  %s between switches left unrouted, as ftree and updn do by design.\n",
                     counted(routes->gaps, "LID").text);
}

static void write_details(Output *output, const Fabric *fabric, const Audit *audit)
{
    const HoleFilter holes = {areas_needs(audit->checked),
                              .silence_is_shown = findings_tell_of_silence(audit)};
    const bool has_sms = (audit->checked >> AREA_SM & 1) && fabric_sms(fabric)->count,
               has_routes = audit->checked >> AREA_ROUTES & 1;
    Strings omissions = audit_omissions(fabric, audit);
    if (has_sms || has_routes || omissions.count || audit->remarks.count ||
        count_holes(fabric, holes))
        output_section(output);
    report_holes(output, fabric, holes, "Not read: ");
    if (has_sms) {
        Table sms = list_sms.make(fabric, NULL);
        output_inset_table(output, &sms, "");
        table_free(&sms);
    }
    if (has_routes)
        write_route_figures(output, fabric, &audit->routes);
    ARRAY_EACH (char *const, line, omissions)
        output_print(output, "%s\n", *line);
    ARRAY_EACH (char *const, line, audit->remarks)
        output_print(output, "%s\n", *line);
    strings_free(&omissions);
}

static void write_text(Output *output, const Fabric *fabric, const Audit *audit, Verdict verdict,
                       size_t unwaived)
{
    if (audit->checked || audit->skipped) {
        output_section(output);
        output_print(output, "%s: %s%s (%s; %s, %s)\n", verdict_name(verdict),
                     tally_label(&audit->findings).text,
                     verdict == VERDICT_FAIL && !audit->complete ? ", and incomplete" : "",

                     audit->checked ? areas_label(audit->checked).text : "nothing checked",
                     counted(fabric->nodes.count, "node").text,
                     counted(fabric->links.count, "link").text);
    }
    if (audit->checked & AREA_BIT(PLAN)) {
        const Table classes = classes_table(&audit->placement);
        output_table(output, &classes);
    }
    write_findings(output, &audit->findings, unwaived);
    for (size_t i = unwaived; output->verbose && i < audit->findings.count; i++)
        output_print(output, "waived: %s: %s\n", audit->findings.items[i].rule->name,
                     audit->findings.items[i].message);
    write_details(output, fabric, audit);
}

static json_t *check_json(const Fabric *fabric, const Audit *audit, Verdict verdict)
{
    const Tally tally = findings_tally(&audit->findings);
    json_t *checked = areas_json(audit->checked),
           *skipped = areas_json(audit->skipped | audit->left_out);

    if (audit->lmc_unknown)
        json_array_append_new(skipped, json_string("lmc"));
    return json_pack(
        "{s:s, s:I, s:I, s:I, s:o, s:o, s:I, s:o, s:o}", "verdict", verdict_name(verdict), "errors",
        (json_int_t)tally.of[SEVERITY_ERROR], "warnings", (json_int_t)tally.of[SEVERITY_WARNING],
        "waived", (json_int_t)tally.waived, "checked", checked, "skipped", skipped,
        "links_without_rate", (json_int_t)audit_unrated_links(fabric, audit), "undecided",
        sentences_json(&audit->undecided), "remarks", sentences_json(&audit->remarks));
}

static json_t *route_figures_json(const RouteReport *routes)
{
    json_t *hops = json_object();
    for (size_t cables = 0; cables < HOPS_COUNTED; cables++)
        if (routes->pairs_by_cables[cables])
            json_object_set_new(hops, label("%zu", cables).text,
                                json_integer((json_int_t)routes->pairs_by_cables[cables]));
    return json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:o}", "lids", (json_int_t)routes->lids,
                     "host_pairs", (json_int_t)routes->pairs, "host_pairs_cut",
                     (json_int_t)routes->pairs_broken, "host_pairs_unknown",
                     (json_int_t)routes->pairs_unknown, "hosts_without_lid",
                     (json_int_t)routes->hosts_without_lid, "switch_gaps", (json_int_t)routes->gaps,
                     "hops", hops);
}

static void write_json(Output *output, const Fabric *fabric, const Audit *audit, Verdict verdict,
                       size_t unwaived)
{
    const Table findings = findings_table("findings", fabric, &audit->findings, 0, unwaived);
    const Table waived =
        findings_table("waived", fabric, &audit->findings, unwaived, audit->findings.count);
    output_member(output, "check", check_json(fabric, audit, verdict));
    if (audit->checked & AREA_BIT(PLAN)) {
        const Table classes = classes_table(&audit->placement);
        output_table(output, &classes);
    }
    output_table(output, &findings);
    output_table(output, &waived);
    if (audit->checked >> AREA_ROUTES & 1)
        output_member(output, "route_stats", route_figures_json(&audit->routes));
}

void report_audit(Output *output, const Fabric *fabric, const Audit *audit, Verdict verdict)
{
    const size_t unwaived = audit->findings.count - findings_tally(&audit->findings).waived;
    if (output_form(output) == FORM_PROSE) {
        write_text(output, fabric, audit, verdict, unwaived);
    } else if (output_form(output) == FORM_TREE) {
        write_json(output, fabric, audit, verdict, unwaived);
    } else if ((audit->checked | audit->skipped) !=
               AREA_BIT(CABLING)) { /* alone, the work list is the whole sheet */
        const Table all =
            findings_table("findings", fabric, &audit->findings, 0, audit->findings.count);
        output_table(output, &all);
    }
    if (audit->cabling.plan)
        report_cabling(output, audit);
}
