/* --export html: one page that stands alone, to attach to a ticket or an acceptance record. */
#include "report/export/export.h"

#include "analysis/cabling/wording.h"
#include "analysis/cabling/work_list.h"
#include "report/document/audit_tables.h"
#include "report/document/document.h"
#include "report/html/markup.h"
#include "report/html/nodes.h"
#include "report/html/picture.h"
#include "report/html/tables.h"
#include "topo/model/labels.h"
#include "topo/shape/summary.h"

/* The build makes these from the files beside this one. */
extern const char report_css[], report_js[];

static void write_head(FILE *out, const char *verdict)
{
    fputs("<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
          "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
          "'unsafe-inline'; script-src 'unsafe-inline'\">\n",
          out);
    fprintf(out, "<title>Fabric report: %s</title>\n<style>\n%s</style></head><body>\n", verdict,
            report_css);
}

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

static void write_facts(const Export *job, const Shape *shape, const Summary *summary)
{
    const Fabric *fabric = job->fabric;
    const RouteReport *routes = &job->audit->routes;
    FILE *out = job->out;
    fputs("<dl>\n", out);
    write_fact(out, "Read",
               fabric->scan.finished
                   ? label("%s, from %s through %s port %u", time_label(fabric->scan.finished).text,
                           fabric->scan.host, fabric->scan.device, fabric->scan.device_port)
                         .text
                   : "the source does not say when");
    for (size_t i = 0; job->inputs && i < job->inputs->count; i++)
        write_fact(out, job->inputs->items[i].role, job->inputs->items[i].name.text);
    write_fact(out, "Checked", areas_label(job->audit->checked).text);
    write_fact(
        out, "Nodes",
        label("%s, %s, %s%s", counted(summary->switches, "switch").text,
              counted(summary->cas - summary->aggregation_nodes, "adapter").text,
              counted(summary->routers, "router").text,
              summary->aggregation_nodes
                  ? label(", %s", counted(summary->aggregation_nodes, "SHARP node").text).text
                  : "")
            .text);
    write_fact(out, "Links", rates_label(summary).text);
    write_fact(out, "Shape", shape_label(shape).text);
    if (job->audit->checked & AREA_BIT(ROUTES))
        write_fact(
            out, "Routes",
            label("%s of %s arrive",
                  grouped_digits(routes->pairs - routes->pairs_broken - routes->pairs_unknown).text,
                  counted(routes->pairs, "host pair").text)
                .text);
    fputs("</dl>\n", out);
}

static void write_limits(const Export *job)
{
    const Audit *audit = job->audit;
    const Parts needs = areas_needs(audit->checked);
    FILE *out = job->out;
    fputs("<section id=limits><h2>What was not read</h2>\n<ul>\n", out);
    if (audit->complete)
        html_element(out, "li", "Everything that the checks above need was read.");
    Strings omissions = audit_omissions(job->fabric, audit);
    ARRAY_EACH (char *const, line, omissions)
        html_element(out, "li", *line);
    strings_free(&omissions);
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
    if (!job->audit->remarks.count)
        return;
    fputs("<section id=remarks><h2>Remarks</h2>\n<ul>\n", job->out);
    ARRAY_EACH (char *const, line, job->audit->remarks)
        html_element(job->out, "li", *line);
    fputs("</ul></section>\n", job->out);
}

static void write_map(const Export *job, const Shape *shape)
{
    FILE *out = job->out;
    fputs("<section id=fabric><h2>The fabric</h2>\n<div class=map><div>\n", out);
    html_picture(out, job->fabric, shape, &job->audit->findings);
    fputs("<p class=legend><span class=error>\u00D7</span> an error <span class=warning>!</span> a "
          "warning <span class=unread>?</span> not read in full. A host's findings show on its "
          "switch.</p></div>\n"
          "<aside class=scripted><label>Find a host, switch, LID or GUID <input id=search "
          "type=search autocomplete=off></label><ul id=matches></ul>\n"
          "<div id=panel aria-live=polite><p>Click a switch to see its ports. By keyboard: Tab "
          "into the picture, then the arrow keys and Enter.</p></div></aside></div></section>\n",
          out);
}

static void write_cabling(const Export *job)
{
    WorkList work = work_list_make(job->audit);
    fputs("<section id=cabling><h2>Cabling</h2>\n", job->out);
    html_element(job->out, "p", label("%s.", cabling_label(&job->audit->cabling).text).text);
    if (work.table.row_count)
        html_table(job->out, &work.table, "Work list", UNFOLDED_RESULTS);
    fputs("</section>\n", job->out);
    work_list_free(&work);
}

static void write_lids(const Export *job, const Summary *summary)
{
    const Placement *placement = &job->audit->placement;
    fputs("<section id=lids><h2>LIDs</h2>\n", job->out);
    html_element(
        job->out, "p",
        label("%s of %s are in use, by %s%s.", grouped_digits(summary->lids_used).text,
              grouped_digits(LID_MAX).text, counted(summary->lid_ports, "port").text,
              summary->unassigned
                  ? label("; %s without one", counted(summary->unassigned, "port").text).text
                  : "")
            .text);
    if (placement->plan) {
        const Table classes = classes_table(placement);
        html_table(job->out, &classes, "Classes of the plan", UNFOLDED_RESULTS);
    }
    fputs("</section>\n", job->out);
}

ExportResult export_html(const Export *job, Error *error)
{
    (void)error;
    FILE *out = job->out;
    const Audit *audit = job->audit;
    const Verdict verdict = verdict_of(audit, audit->complete, job->is_strict);
    Shape shape = shape_make(job->fabric);
    Summary summary = summary_make(job->fabric);
    write_head(out, verdict_name(verdict));
    fprintf(out, "<header><h1>Fabric report</h1>\n<p id=verdict class=%s><b>%s</b> %s%s</p>\n",
            verdict_name(verdict), verdict_name(verdict), tally_label(&audit->findings).text,
            verdict == VERDICT_FAIL && !audit->complete ? ", and incomplete" : "");
    write_facts(job, &shape, &summary);
    fputs("</header><main>\n", out);
    write_limits(job);
    write_remarks(job);
    write_map(job, &shape);
    fputs("<section id=faults><h2>Findings</h2>\n", out);
    html_findings(out, job->fabric, audit);
    fputs("</section>\n", out);
    if (audit->cabling.plan)
        write_cabling(job);
    write_lids(job, &summary);
    fputs("<section id=inventory><h2>Inventory</h2>\n", out);
    html_inventory(out, job->fabric, &shape, &audit->placement);
    fputs("</section></main>\n", out);
    html_nodes(out, job->fabric, &audit->findings);
    fprintf(out, "<script>\n%s</script></body></html>\n", report_js);
    ARRAY_FREE(summary.rates);
    shape_free(&shape);
    return EXPORT_WRITTEN;
}
