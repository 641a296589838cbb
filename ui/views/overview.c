/* The verdict and the findings, above the figures. */
#include "ui/views/pages.h"

#include "topo/model/labels.h"
#include "topo/select/hostlist.h"
#include "ui/page/cells.h"

#define TALL_FROM_HEIGHT 28
#define ROWS_PER_GROUP 3 /* until it is unfolded */

/* A row's value is its kind and an index. ROW_MORE_FINDINGS and ROW_MORE_HOLES stand for the rest
 * of a group, from that index on. The page's marks are the unfolded groups. */
typedef enum {
    ROW_FINDING,
    ROW_MORE_FINDINGS,
    ROW_HOLE,
    ROW_MORE_HOLES,
    ROW_NOT_CHECKED,
    ROW_REMARK
} RowKind;
#define INDEX_BITS 28
#define GROUP_OF_HOLES (1ULL << 32) /* that of a finding is its rule's rank */
#define GROUP_OF_NOTES (2ULL << 32)

static void add_row(Page *page, RowKind kind, size_t index, uint64_t key, const Port *port)
{
    page_add(page, hash_mix(key) + kind + 1,
             port ? port_id(page->ui->analysed->fabric, port) : NONE,
             (uint32_t)kind << INDEX_BITS | (uint32_t)index);
}

static RowKind kind_of(const Row *row)
{
    return value_of(row) >> INDEX_BITS;
}

static size_t index_of(const Row *row)
{
    return value_of(row) & ((1U << INDEX_BITS) - 1);
}

static bool is_unfolded(const Page *page, uint64_t group)
{
    return *page->filter || map_get(&page->marks, group) == 1;
}

/* A single row is never folded, since "and 1 more" would take the same room. */
static bool is_shown_folded(size_t place, bool is_last)
{
    return place < ROWS_PER_GROUP || (place == ROWS_PER_GROUP && is_last);
}

static bool are_alike(const Finding *a, const Finding *b)
{
    return a->rule == b->rule && a->severity == b->severity && a->waived == b->waived;
}

/* A finding that a cause explains has a row only while its own rule or the cause's is unfolded. */
static bool is_listed(const Page *page, const Findings *findings, const Finding *finding)
{
    return finding->caused_by == NONE || is_unfolded(page, finding->rule->rank) ||
           is_unfolded(page, findings->items[finding->caused_by].rule->rank);
}

/* From `first` to the end of its group. */
static size_t count_listed(const Page *page, const Findings *findings, const Finding *first)
{
    const Finding *end = findings->items + findings->count;
    size_t count = 0;
    for (const Finding *finding = first; finding < end && are_alike(first, finding); finding++)
        count += is_listed(page, findings, finding);
    return count;
}

static void collect_findings(Page *page, const Findings *findings)
{
    for (size_t index = 0, place = 0; index < findings->count; index++) {
        const Finding *finding = &findings->items[index];
        const Port *port = finding_port(finding);
        const bool shows_all = is_unfolded(page, finding->rule->rank);
        place = index && are_alike(finding - 1, finding) ? place : 0;
        if (!is_listed(page, findings, finding))
            continue;
        const bool is_last = place == ROWS_PER_GROUP && count_listed(page, findings, finding) == 1;
        const uint64_t subject =
            port ? port_key(findings->fabric, port) : hash_text(finding->message);
        if (shows_all || is_shown_folded(place, is_last))
            add_row(page, ROW_FINDING, index, subject + finding->rule->rank, port);
        else if (place == ROWS_PER_GROUP)
            add_row(page, ROW_MORE_FINDINGS, index, finding->rule->rank, NULL);
        place++;
    }
}

static void collect_holes(Page *page, const Fabric *fabric)
{
    for (size_t index = 0; index < fabric->holes.count; index++) {
        const Hole *hole = &fabric->holes.items[index];
        const Port *port = hole->node == NONE
                               ? NULL
                               : node_port(fabric, fabric_node(fabric, hole->node), hole->port);
        if (is_unfolded(page, GROUP_OF_HOLES) ||
            is_shown_folded(index, index + 1 == fabric->holes.count))
            add_row(page, ROW_HOLE, index,
                    (port ? port_key(fabric, port) : index) + hole->kind->number, port);
        else if (index == ROWS_PER_GROUP)
            add_row(page, ROW_MORE_HOLES, index, 0, NULL);
    }
}

static void collect(Page *page)
{
    const Document *document = &page->ui->analysed->document;
    collect_findings(page, &document->audit.findings);
    collect_holes(page, page->ui->analysed->fabric);
    for (size_t index = 0; index < document->not_checked.count; index++)
        add_row(page, ROW_NOT_CHECKED, index, hash_text(document->not_checked.items[index]), NULL);
    for (size_t index = 0; index < document->remarks.count; index++)
        add_row(page, ROW_REMARK, index, hash_text(document->remarks.items[index]), NULL);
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
    Join size = {.separator = "; "};
    join_add(&size, "%s", counted(analysed->fabric->hosts.count, "host").text);
    if (analysed->fabric->switches.count)
        join_add(&size, "%s", shape_label(&analysed->shape).text);
    draw_verdict(page->ui, box_line(box));
    box_paragraph(box, PLAIN, join_label(&size).text);
    ARRAY_EACH (const AreaFact, fact, analysed->document.facts)
        if (fact->is_answer && fact->lines.count)
            box_paragraph(box, PLAIN, fact->lines.items[0]);
    box_take_top(box, 1);
}

/* NULL if the row is of another kind. */
static const Finding *finding_of(const Row *row)
{
    return analysed_finding(analysed_of(row),
                            kind_of(row) <= ROW_MORE_FINDINGS ? (uint32_t)index_of(row) : NONE);
}

static bool is_about_holes(const Row *row)
{
    return kind_of(row) == ROW_HOLE || kind_of(row) == ROW_MORE_HOLES;
}

static const char *level_of(const Row *row)
{
    const Finding *finding = finding_of(row);
    if (finding)
        return finding->waived ? "waived" : severity_name(finding->severity);
    return is_about_holes(row)               ? "not read"
           : kind_of(row) == ROW_NOT_CHECKED ? "not checked"
                                             : "remark";
}

static Label group(const Row *row)
{
    return finding_of(row) ? label("%s: %s", level_of(row), finding_of(row)->rule->name)
                           : label("%s", level_of(row));
}

static size_t count_more(const Row *row)
{
    if (!finding_of(row))
        return row->fabric->holes.count - index_of(row);
    return count_listed(page_of(row), &analysed_of(row)->document.audit.findings, finding_of(row));
}

static Label paragraph(const Row *row)
{
    const Document *document = &analysed_of(row)->document;
    const size_t index = index_of(row);
    switch (kind_of(row)) {
    case ROW_FINDING:
        return document->effects[index]
                   ? label("%s (%s)", finding_of(row)->message, document->effects[index])
                   : label("%s", finding_of(row)->message);
    case ROW_HOLE: return hole_label(row->fabric, &row->fabric->holes.items[index]);
    case ROW_NOT_CHECKED: return label("%s", document->not_checked.items[index]);
    case ROW_REMARK: return label("%s", document->remarks.items[index]);
    case ROW_MORE_FINDINGS:
    case ROW_MORE_HOLES: break;
    }
    return label("and %s more; Space unfolds them", grouped_digits(count_more(row)).text);
}

static Style style(const Row *row)
{
    if (finding_of(row))
        return finding_style(finding_of(row));
    const bool is_complete = analysed_of(row)->document.audit.complete;
    return is_about_holes(row) || (kind_of(row) == ROW_NOT_CHECKED && !is_complete) ? WARNING
                                                                                    : FAINT;
}

static void footer(const Row *row, Box *box)
{
    const Finding *finding = finding_of(row);
    Box text = box_take_footer(box, LINES >= TALL_FROM_HEIGHT ? 4 : 3);
    if (kind_of(row) == ROW_MORE_FINDINGS)
        box_paragraph(&text, PLAIN, finding->rule->meaning);
    if (kind_of(row) != ROW_FINDING)
        return;
    draw_remedy(finding, &text);
    if (finding->hosts.count)
        box_paragraph(&text, PLAIN, label("Hosts: %s", hosts_label(&finding->hosts).text).text);
}

static uint64_t fold_of(const Row *row)
{
    return finding_of(row)       ? finding_of(row)->rule->rank
           : is_about_holes(row) ? GROUP_OF_HOLES
                                 : GROUP_OF_NOTES;
}

static void sideways(Page *page, int direction)
{
    Row row;
    if (!page_row(page, page->cursor, &row))
        return;
    const uint64_t fold = fold_of(&row);
    const bool unfolds = direction ? direction > 0 : map_get(&page->marks, fold) != 1;
    /* Folding would leave the cursor in another group. */
    while (!unfolds && page->cursor && page_row(page, page->cursor - 1, &row) &&
           fold_of(&row) == fold)
        page_move_to(page, page->cursor - 1);
    map_put(&page->marks, fold, unfolds);
    page_expire(page);
}

static Step enter(const Row *row)
{
    if (kind_of(row) == ROW_MORE_FINDINGS || kind_of(row) == ROW_MORE_HOLES)
        return (Step){.kind = STEP_UNFOLD};
    return row->port ? (Step){STEP_OPEN_NODE, .port = row->port}
                     : (Step){STEP_SAY, .text = "This is not about a port that is on the fabric."};
}

static GETTER(get_level)
{
    return cell_text(level_of(row));
}

static GETTER(get_rule)
{
    if (kind_of(row) == ROW_HOLE)
        return cell_text(hole_cause_name(row->fabric->holes.items[index_of(row)].cause));
    return cell_text(finding_of(row) ? finding_of(row)->rule->name : NULL);
}

static GETTER(get_message)
{
    return cell_label(row, paragraph(row));
}

static GETTER(get_hosts)
{
    return finding_of(row) ? cell_hosts(&finding_of(row)->hosts) : cell_text(NULL);
}

/* They are for the filter. */
static const Column columns[] = {
    {"severity", "LEVEL", .get = get_level},
    {"rule", "RULE", .get = get_rule},
    {"message", "FINDING", .get = get_message},
    {"hosts", "HOSTS", .get = get_hosts},
};

const PageKind page_overview = {
    .collect = collect,
    TABLE_COLUMNS(columns),
    .style = style,
    .paragraph = paragraph,
    .group = group,
    .banner = banner,
    .footer = footer,
    .figures = draw_figures,
    .enter = enter,
    .sideways = sideways,
    .when_empty = "No findings.",
    .hints = {{"Enter", "go to it"}},
    .has_fixed_order = true,
    .shows_internal = true,
};
