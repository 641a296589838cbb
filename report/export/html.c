/* --export html: one page that stands alone, to attach to a ticket or an acceptance record. */
#include "report/export/export.h"

#include "report/document/document.h"
#include "report/html/markup.h"
#include "report/html/sections.h"
#include "topo/shape/summary.h"

/* The build makes it from report/html/report.js. */
extern const char report_js[];

static void write_fact(FILE *out, const char *term, const char *text)
{
    html_element(out, "dt", term);
    html_element(out, "dd", text);
}

static Label rates_label(const Summary *summary)
{
    Join list = {0};
    ARRAY_EACH (const RateCount, count, summary->rates)
        join_add(&list, "%s at %s", grouped_digits(count->links).text,
                 rate_label(count->rate).text);
    return list.count ? join_label(&list) : label("none");
}

static Label reading_label(const ScanInfo *scan)
{
    if (scan->finished)
        return label("Read %s, from %s through %s port %u", time_label(scan->finished).text,
                     scan->host, scan->device, scan->device_port);
    return *scan->generated ? label("Read %s, by the dump's own clock", scan->generated)
                            : label("The source does not say when it was read");
}

static bool has_section(const AreaFact *fact)
{
    return fact->caption;
}

static const char *section_id(const AreaFact *fact)
{
    return fact->key ? fact->key : fact->table.key;
}

static void write_header(const Export *job, const char *title)
{
    FILE *out = job->out;
    const char *verdict = verdict_name(job->document->verdict);
    fputs("<header>", out);
    html_element(out, "h1", title);
    fputs("<p class=dates>", out);
    html_text(out, reading_label(&job->fabric->scan).text);
    fprintf(out, ". Written on %s by fabscan " FABSCAN_VERSION ".</p>\n", date_today().text);
    const bool is_qualified =
        job->document->verdict == VERDICT_OK && job->document->audit.ignored_plan_rows;
    fprintf(out, "<div class=\"result %s\"><p id=verdict><b>%s</b> %s</p>\n",
            is_qualified ? "qualified" : verdict, verdict, job->document->headline.text);
    ARRAY_EACH (const AreaFact, fact, job->document->facts)
        if ((fact->is_work_list || fact->is_answer) && fact->lines.count)
            html_element(out, "p", fact->lines.items[0]);
    fputs("</div>\n", out);
}

static void write_link(FILE *out, const char *id, const char *title)
{
    fprintf(out, "<a href=\"#%s\">", id);
    html_text(out, title);
    fputs("</a>\n", out);
}

static void write_area_links(const Export *job, bool of_work)
{
    ARRAY_EACH (const AreaFact, fact, job->document->facts)
        if (has_section(fact) && fact->is_work_list == of_work)
            write_link(job->out, section_id(fact), fact->title);
}

static void write_contents(const Export *job)
{
    FILE *out = job->out;
    fputs("<nav aria-label=Contents>\n", out);
    write_link(out, "limits", "What was not read");
    write_link(out, "fabric", "The fabric");
    write_area_links(job, true);
    write_link(out, "faults", "Findings");
    write_area_links(job, false);
    write_link(out, "inventory", "Inventory");
    write_link(out, "signatures", "Signatures");
    fputs("</nav>\n", out);
}

static void write_facts(const Export *job, const Shape *shape, const Summary *summary)
{
    FILE *out = job->out;
    fputs("<dl>\n", out);
    for (size_t i = 0; job->inputs && i < job->inputs->count; i++)
        write_fact(out, job->inputs->items[i].role, job->inputs->items[i].name.text);
    write_fact(out, "Checked", areas_label(job->document->audit.checked).text);
    write_fact(
        out, "Nodes",
        label("%s, %s, %s%s", counted(summary->switches, "switch").text,
              counted(summary->cas - summary->aggregation_nodes, "adapter").text,
              counted(summary->routers, "router").text,
              summary->aggregation_nodes
                  ? label(", %s", counted(summary->aggregation_nodes, "aggregation node").text).text
                  : "")
            .text);
    write_fact(out, "Links", rates_label(summary).text);
    write_fact(out, "LIDs",
               label("%s of %s in use, by %s; %s without one",
                     grouped_digits(summary->lids_used).text, grouped_digits(LID_MAX).text,
                     counted(summary->lid_ports, "port").text,
                     grouped_digits(summary->unassigned).text)
                   .text);
    write_fact(out, "Shape", shape_label(shape).text);
    ARRAY_EACH (const AreaFact, fact, job->document->facts)
        for (size_t i = 0; i < fact->lines.count && !has_section(fact); i++)
            write_fact(out, i ? "" : fact->title, fact->lines.items[i]);
    fputs("</dl>\n", out);
}

static void write_limits(const Export *job)
{
    const Audit *audit = &job->document->audit;
    const Parts needs = areas_needs(audit->checked);
    FILE *out = job->out;
    fputs("<section id=limits><h2>What was not read</h2>\n<ul>\n", out);
    if (audit->request.notes && audit->request.notes->count)
        html_element(out, "li",
                     "The remarks below say what the input files lack, and which of their lines "
                     "were passed over.");
    else if (audit->complete)
        html_element(out, "li", "Everything that the checks above need was read.");
    ARRAY_EACH (char *const, line, job->document->omissions)
        html_element(out, "li", *line);
    if (!(audit->checked & (AREA_BIT(BASELINE) | AREA_BIT(CABLING))))
        html_element(out, "li",
                     "Without a baseline or a cabling plan, missing switches, cables and hosts "
                     "cannot be seen.");

    fputs("</ul>\n", out);
    const Table holes = holes_table(job->fabric, &needs);
    if (fabric_has_holes(job->fabric, needs))
        html_table(out, &holes, "Not read", UNFOLDED_RESULTS);
    fputs("</section>\n", out);
}

static void write_remarks(const Export *job)
{
    if (!job->document->remarks.count)
        return;
    fputs("<section id=remarks><h2>Remarks</h2>\n<ul>\n", job->out);
    ARRAY_EACH (char *const, line, job->document->remarks)
        html_element(job->out, "li", *line);
    fputs("</ul></section>\n", job->out);
}

static void write_map(const Export *job, const Shape *shape)
{
    FILE *out = job->out;
    fputs("<section id=fabric><h2>The fabric</h2>\n<div class=map><div>\n", out);
    html_picture(out, job->fabric, shape, &job->document->audit);
    fputs("</div>\n"
          "<aside class=scripted><label>Find a host, switch, LID or GUID <input id=search "
          "type=search autocomplete=off></label><ul id=matches></ul>\n"
          "<div id=panel aria-live=polite><p>Click a switch to see its ports. By keyboard: Tab "
          "into the picture, then the arrow keys and Enter.</p></div></aside></div></section>\n",
          out);
}

static void write_area_section(FILE *out, const AreaFact *fact)
{
    fprintf(out, "<section id=%s%s>", section_id(fact), fact->is_work_list ? " class=work" : "");
    html_element(out, "h2", fact->title);
    ARRAY_EACH (char *const, line, fact->lines)
        html_element(out, "p", *line);
    if (fact->table.row_count)
        html_table(out, &fact->table, fact->caption, UNFOLDED_RESULTS);
    fputs("</section>\n", out);
}

static void write_area_sections(const Export *job, bool of_work)
{
    ARRAY_EACH (const AreaFact, fact, job->document->facts)
        if (has_section(fact) && fact->is_work_list == of_work)
            write_area_section(job->out, fact);
}

EXPORTER(export_html)
{
    FILE *out = job->out;
    const Audit *audit = &job->document->audit;
    const Verdict verdict = job->document->verdict;
    AUTO(shape_free) Shape shape = shape_make(job->fabric);
    Summary summary = summary_make(job->fabric);
    const Label title = audit->request.site ? label("Fabric report for %s", audit->request.site)
                                            : label("Fabric report");
    html_head(out, label("%s: %s", title.text, verdict_name(verdict)).text);
    write_header(job, title.text);
    write_facts(job, &shape, &summary);
    write_contents(job);
    fputs("</header><main>\n", out);
    write_limits(job);
    write_remarks(job);
    write_map(job, &shape);
    write_area_sections(job, true);
    fputs("<section id=faults><h2>Findings</h2>\n", out);
    html_findings(out, job->document);
    fputs("</section>\n", out);
    write_area_sections(job, false);
    fputs("<section id=inventory><h2>Inventory</h2>\n", out);
    html_inventory(out, job->fabric, &shape, &audit->placement);
    fputs("</section>\n<section id=signatures><h2>Signatures</h2>\n"
          "<div><p>Checked by</p><p>Date</p><p>Signature</p></div>\n"
          "<div><p>Accepted by</p><p>Date</p><p>Signature</p></div></section></main>\n",
          out);
    html_nodes(out, job->fabric, &audit->findings);
    fprintf(out, "<script>\n%s</script></body></html>\n", report_js);
    ARRAY_FREE(summary.rates);
    return EXPORT_WRITTEN;
}
