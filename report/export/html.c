/* --export html: one page that stands alone, to attach to a ticket or an acceptance record. */
#include "report/export/export.h"

#include "report/document/document.h"
#include "report/html/markup.h"
#include "report/html/sections.h"
#include "topo/model/chassis.h"
#include "topo/shape/summary.h"

#include <string.h>

/* The build makes it from report/html/report.js. */
extern const char report_js[];

static void write_fact(FILE *out, const char *term, const char *text)
{
    html_element(out, "dt", term);
    html_element(out, "dd", text);
}

static Label links_label(const Fabric *fabric, const Summary *summary)
{
    const size_t internal = fabric->links.count - fabric_cable_count(fabric);
    Join list = {0};
    ARRAY_EACH (const RateCount, count, summary->rates)
        join_add(&list, "%s at %s", grouped_digits(count->links).text,
                 rate_label(count->rate).text);
    return label("%s%s", list.count ? join_label(&list).text : "none",
                 internal
                     ? label("; of these, %s inside switches", grouped_digits(internal).text).text
                     : "");
}

static Label reading_label(const ScanInfo *scan)
{
    if (scan->finished)
        return label("Read on %.10s at %.8s UTC, from %s through %s port %u",
                     time_label(scan->finished).text, clock_label(scan->finished).text, scan->host,
                     scan->device, scan->device_port);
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

/* `text` starts with the number. */
static void write_figure(FILE *out, const char *style, Label text)
{
    const int digits = (int)strcspn(text.text, " ");
    fprintf(out, "<li class=%s><b>%.*s</b>%s\n", style, digits, text.text, text.text + digits);
}

static void write_key_figures(const Export *job, const HostStatuses *hosts)
{
    static const char *const captions[] = {[HOST_OK] = "ok",
                                           [HOST_UNKNOWN] = "unknown",
                                           [HOST_WARNING] = "with a warning",
                                           [HOST_ERROR] = "with an error",
                                           [HOST_MISSING] = "missing"};
    FILE *out = job->out;
    fputs("<ul class=figures>\n", out);
    write_figure(out, "plain", counted(job->fabric->switches.count, "switch"));
    write_figure(out, "plain", counted(fabric_cable_count(job->fabric), "cable"));
    for (HostState state = HOST_OK; state <= HOST_MISSING; state++)
        if (state == HOST_OK || hosts_in_state(hosts, state))
            write_figure(out, host_state_name(state),
                         label("%s %s", counted(hosts_in_state(hosts, state), "host").text,
                               captions[state]));
    fputs("</ul>\n", out);
}

static void write_header(const Export *job, const HostStatuses *hosts, const char *title)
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
            html_element(out, "p",
                         fact->is_answer ? fact->lines.items[0]
                                         : label("%s: %s", fact->title, fact->lines.items[0]).text);
    if (!job->document->audit.complete)
        fputs("<p>Some checks could not be completed: see <a href=\"#limits\">Limits of this "
              "report</a>.</p>\n",
              out);
    write_key_figures(job, hosts);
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

static bool has_unfit_hosts(const HostStatuses *hosts)
{
    return hosts_in_state(hosts, HOST_OK) < hosts->count;
}

static void write_contents(const Export *job, const HostStatuses *hosts)
{
    FILE *out = job->out;
    fputs("<nav aria-label=Contents>\n", out);
    write_link(out, "causes", "Causes");
    write_area_links(job, true);
    write_link(out, "limits", "Limits of this report");
    write_link(out, "fabric", "The fabric");
    if (has_unfit_hosts(hosts))
        write_link(out, "unfit", "Hosts that are not ok");
    if (job->document->audit.findings.count)
        write_link(out, "faults", "All findings");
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
    write_fact(out, "Links", links_label(job->fabric, summary).text);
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
    fputs("<section id=limits><h2>Limits of this report</h2>\n<ul>\n", out);
    if (audit->complete && !(audit->request.notes && audit->request.notes->count))
        html_element(out, "li", "Everything that the checks above need was read.");
    ARRAY_EACH (char *const, line, job->document->not_checked)
        html_element(out, "li", *line);
    if (!(audit->checked & (AREA_BIT(BASELINE) | AREA_BIT(CABLING))))
        html_element(out, "li",
                     "Without a baseline or a cabling plan, missing switches, cables and hosts "
                     "cannot be seen.");
    ARRAY_EACH (char *const, line, job->document->remarks)
        html_element(out, "li", *line);
    fputs("</ul>\n", out);
    const Table holes = holes_table(job->fabric, &needs);
    if (fabric_has_holes(job->fabric, needs))
        html_table(out, &holes, "Not read", UNFOLDED_INVENTORY);
    fputs("</section>\n", out);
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

static void write_hosts(const Export *job, const HostStatuses *hosts)
{
    fputs("<section id=unfit><h2>Hosts that are not ok</h2>\n", job->out);
    html_unfit_hosts(job->out, job->fabric, hosts);
    fputs("</section>\n", job->out);
}

static void write_all_findings(const Export *job)
{
    fputs("<section id=faults><h2>All findings</h2>\n", job->out);
    html_findings(job->out, job->document);
    fputs("</section>\n", job->out);
}

EXPORTER(export_html)
{
    FILE *out = job->out;
    const Audit *audit = &job->document->audit;
    const Verdict verdict = job->document->verdict;
    AUTO(shape_free) Shape shape = shape_make(job->fabric);
    Summary summary = summary_make(job->fabric);
    AUTO_FREE HostStatuses hosts = host_statuses(audit, areas_needs(audit->checked));
    const Label title = audit->request.site ? label("Fabric report for %s", audit->request.site)
                                            : label("Fabric report");
    html_head(out, label("%s: %s", title.text, verdict_name(verdict)).text);
    write_header(job, &hosts, title.text);
    write_facts(job, &shape, &summary);
    write_contents(job, &hosts);
    fputs("</header><main>\n<section id=causes><h2>Causes</h2>\n", out);
    html_causes(out, job->document);
    fputs("</section>\n", out);
    write_area_sections(job, true);
    write_limits(job);
    write_map(job, &shape);
    if (has_unfit_hosts(&hosts))
        write_hosts(job, &hosts);
    if (audit->findings.count)
        write_all_findings(job);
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
