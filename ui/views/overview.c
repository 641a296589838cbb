/* The verdict and the findings, above the figures. */
#include "ui/views/pages.h"

#include "topo/model/labels.h"

#include "ui/page/cells.h"

#define TALL_FROM_HEIGHT 28

/* A row's value is the index of a finding, or after those, of a hole, of an omission and of a
 * remark. With this flag it stands for all further findings of that rule. The page's marks are the
 * ranks of the unfolded rules. */
#define THE_REST 0x80000000U
#define FINDINGS_PER_RULE 3

static bool are_alike(const Finding *a, const Finding *b)
{
    return a->rule == b->rule && a->severity == b->severity && a->waived == b->waived;
}

static void collect(Page *page)
{
    const Fabric *fabric = page->ui->analysed->fabric;
    const Findings *findings = &page->ui->analysed->document.audit.findings;
    uint32_t value = 0;
    for (size_t alike = 0; value < findings->count; value++) {
        const Finding *finding = &findings->items[value];
        const Port *port = finding_port(finding);
        const bool is_folded = !*page->filter && map_get(&page->marks, finding->rule->rank) != 1;
        alike = value && are_alike(finding - 1, finding) ? alike : 0;
        if (finding->caused_by != NONE && is_folded &&
            map_get(&page->marks, findings->items[finding->caused_by].rule->rank) != 1)
            continue;
        const bool is_last = value + 1 == findings->count || !are_alike(finding, finding + 1);
        if (!is_folded || alike < FINDINGS_PER_RULE || (alike == FINDINGS_PER_RULE && is_last))
            page_add(page,
                     hash_mix(port ? port_key(fabric, port) : finding->line) + finding->rule->rank,
                     port ? port_id(fabric, port) : NONE, value);
        else if (alike == FINDINGS_PER_RULE)
            page_add(page, value + 1ULL, NONE, value | THE_REST);
        alike++;
    }
    ARRAY_EACH (const Hole, hole, fabric->holes) {
        const PortId port =
            hole->node == NONE ? NONE : fabric_node(fabric, hole->node)->first_port + hole->port;
        page_add(page,
                 hash_mix(port == NONE ? value : port_key(fabric, fabric_port(fabric, port))) +
                     hole->kind->number,
                 port, value);
        value++;
    }
    const Document *document = &page->ui->analysed->document;
    ARRAY_EACH (char *const, line, document->omissions)
        page_add(page, hash_text(*line), NONE, value++);
    ARRAY_EACH (char *const, line, document->remarks)
        page_add(page, hash_text(*line), NONE, value++);
}

static int footer_height(void)
{
    return LINES >= TALL_FROM_HEIGHT ? 4 : 3;
}

static void draw_verdict(const UiState *ui, Pen pen)
{
    const Audit *audit = &ui->analysed->document.audit;
    const Verdict verdict = ui->analysed->document.verdict;
    const Millis since = ui->baseline ? ui->baseline->scan.finished : 0;
    pen_print(&pen, verdict_style(verdict) | BOLD, "%s: %s", verdict_name(verdict),
              ui->analysed->document.headline.text);
    if (audit->request.site)
        pen_print(&pen, PLAIN, "  site %s", audit->request.site);
    if (audit->checked & AREA_BIT(BASELINE))
        pen_print(&pen, PLAIN, "  against %s",
                  since ? label("the scan of %.8s UTC", clock_label(since).text).text
                        : "the baseline");
    if (ui->analysed->statistics.unrated)
        pen_print(&pen, WARNING, "  %s of unknown rate",
                  counted(ui->analysed->statistics.unrated, "link").text);
    pen_print(&pen, FAINT, "   checked %s", areas_label(audit->checked).text);
}

static void banner(const Page *page, Box *box)
{
    const AnalysedFabric *analysed = page->ui->analysed;
    draw_verdict(page->ui, box_line(box));
    Pen pen = box_line(box);
    pen_print(&pen, PLAIN, "%s%s%s", counted(analysed->fabric->hosts.count, "host").text,
              analysed->fabric->switches.count ? "; " : "",
              analysed->fabric->switches.count ? shape_label(&analysed->shape).text : "");
    if (built_in_count(analysed->fabric) && pen_room(&pen) > 40)
        pen_print(&pen, FAINT, "  not counted: %s",
                  counted(built_in_count(analysed->fabric), "built-in node").text);
    ARRAY_EACH (const AreaFact, fact, analysed->document.facts) {
        if (fact->is_answer && fact->lines.count) {
            pen = box_line(box);
            pen_text(&pen, PLAIN, fact->lines.items[0]);
        }
    }
    box_take_top(box, 1);
}

static const Finding *finding_of(const Row *row)
{
    const Findings *findings = &analysed_of(row)->document.audit.findings;
    const uint32_t index = value_of(row) & ~THE_REST;
    return index < findings->count ? &findings->items[index] : NULL;
}

static size_t index_after_findings(const Row *row)
{
    return value_of(row) - analysed_of(row)->document.audit.findings.count;
}

static const Hole *hole_of(const Row *row)
{
    const size_t index = index_after_findings(row);
    return index < row->fabric->holes.count ? &row->fabric->holes.items[index] : NULL;
}

static bool is_remark(const Row *row)
{
    return index_after_findings(row) >=
           row->fabric->holes.count + analysed_of(row)->document.omissions.count;
}

/* Of a row that is no finding. */
static Label note_label(const Row *row)
{
    const Document *document = &analysed_of(row)->document;
    const size_t index = index_after_findings(row) - row->fabric->holes.count;
    return hole_of(row)
               ? hole_label(row->fabric, hole_of(row))
               : label("%s", is_remark(row)
                                 ? document->remarks.items[index - document->omissions.count]
                                 : document->omissions.items[index]);
}

static GETTER(get_level)
{
    const Finding *finding = finding_of(row);
    return cell_text(!finding          ? hole_of(row)     ? "unread"
                                         : is_remark(row) ? "remark"
                                                          : "unchecked"
                     : finding->waived ? "waived"
                                       : severity_name(finding->severity));
}

static GETTER(get_rule)
{
    return cell_text(finding_of(row) ? finding_of(row)->rule->name
                     : hole_of(row)  ? hole_cause_name(hole_of(row)->cause)
                                     : NULL);
}

static size_t count_rest(const Row *row)
{
    const Findings *findings = &analysed_of(row)->document.audit.findings;
    const Finding *first = finding_of(row), *end = first;
    while (end < findings->items + findings->count && are_alike(first, end))
        end++;
    return (size_t)(end - first);
}

static GETTER(get_message)
{
    if (value_of(row) & THE_REST)
        return cell_label(
            row, label("and %s more; Space unfolds them", grouped_digits(count_rest(row)).text));
    if (!finding_of(row))
        return cell_label(row, note_label(row));
    const char *effects = analysed_of(row)->document.effects[value_of(row)];
    return effects ? cell_label(row, label("%s (%s)", finding_of(row)->message, effects))
                   : cell_text(finding_of(row)->message);
}

static Style style(const Row *row)
{
    return finding_of(row) ? finding_style(finding_of(row))
           : is_remark(row) || (!hole_of(row) && analysed_of(row)->document.audit.complete)
               ? FAINT
               : WARNING;
}

static void footer(const Row *row, Box *box)
{
    Box text = box_take_footer(box, footer_height());
    if (value_of(row) & THE_REST)
        box_paragraph(&text, PLAIN, finding_of(row)->rule->meaning);
    else if (finding_of(row))
        draw_finding(finding_of(row), &text);
    else
        box_paragraph(&text, style(row),
                      label("%s%s", hole_of(row) ? "Not read: " : "", note_label(row).text).text);
}

static void sideways(Page *page, int direction)
{
    Row row;
    if (!page_row(page, page->cursor, &row) || !finding_of(&row))
        return;
    const unsigned rank = finding_of(&row)->rule->rank;
    const bool unfolds = direction ? direction > 0 : map_get(&page->marks, rank) != 1;
    /* Folding would leave the cursor among other rules. */
    for (Row above; !unfolds && page->cursor && page_row(page, page->cursor - 1, &above) &&
                    finding_of(&above)->rule->rank == rank;)
        page_move_to(page, page->cursor - 1);
    map_put(&page->marks, rank, unfolds);
    page_expire(page);
}

static Step enter(const Row *row)
{
    if (value_of(row) & THE_REST)
        return (Step){.kind = STEP_UNFOLD};
    return row->port ? (Step){STEP_OPEN_NODE, .port = row->port}
                     : (Step){STEP_SAY, .text = "This is about the fabric as a whole."};
}

static const Column columns[] = {
    {"severity", "LEVEL", .get = get_level},
    {"rule", "RULE", .get = get_rule},
    {"message", "FINDING", .get = get_message},
};

const PageKind page_overview = {
    .collect = collect,
    TABLE_COLUMNS(columns),
    .style = style,
    .banner = banner,
    .footer = footer,
    .figures = draw_figures,
    .enter = enter,
    .sideways = sideways,
    .when_empty = "No findings.",
    .hints = {{"Enter", "go to it"}},
    .has_fixed_order = true,
    .has_sentences = true,
    .shows_internal = true,
};
