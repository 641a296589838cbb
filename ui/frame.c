#include "ui/app.h"

#include "topo/model/names.h"
#include "topo/parts/sms.h"
#include "ui/page/cells.h"
#include "ui/page/page.h"
#include "ui/views/views.h"

#include <string.h>

#define PROGRESS_WIDTH 20
#define SOURCE_WIDTH_MIN 13
#define TAB_LETTERS_MAX 12

static Label age_label(const App *app)
{
    const Millis taken = app->ui.scanned_at;
    const char *generated = app->ui.analysed ? app->ui.analysed->fabric->scan.generated : "";
    if (!taken)
        return *generated ? label("dumped %.10s", generated) : label("age unknown");
    if (app->ui.shows_the_past)
        return label("as at %.8s", clock_label(taken).text);
    const long seconds = (long)(MAX(clock_wall() - taken, 0) / 1000);
    if (seconds < 7200)
        return seconds < 120 ? label("%ld s ago", seconds) : label("%ld min ago", seconds / 60);
    return seconds < 172800 ? label("%ld h ago", seconds / 3600)
                            : label("%ld days ago", seconds / 86400);
}

static Label master_label(const Fabric *fabric, bool brief)
{
    const Sm *master = fabric_master(fabric);
    if (master)
        return label("SM %s",
                     node_first_word(port_node(fabric, fabric_port(fabric, master->port))));
    return label(fabric->parts & PART_SMS ? "NO MASTER" : brief ? "SM ?" : "SM unknown");
}

static Label facts_label(const App *app, bool brief)
{
    const AnalysedFabric *analysed = app->ui.analysed;
    const Label switches = brief ? label("%zu sw", analysed->fabric->switches.count)
                                 : counted(analysed->fabric->switches.count, "switch");
    const Label adapters =
        brief ? label("%s CA", grouped_digits(analysed->fabric->adapters.count).text)
              : counted(analysed->fabric->adapters.count, "adapter");
    return label("  %s  %s  %s  %s  %s", age_label(app).text, switches.text, adapters.text,
                 counted(analysed->statistics.links, "link").text,
                 master_label(analysed->fabric, brief).text);
}

static void draw_header(const App *app, Box line)
{
    Pen whole = {line.y, line.x, line.height ? line.width : 0};
    pen_repeat(&whole, INVERSE, " ", line.width);
    Pen pen = box_line(&line);
    pen_text(&pen, INVERSE | BOLD, "fabscan ");
    Label facts = app->ui.analysed ? facts_label(app, false) : (Label){""};
    if (app->ui.analysed && pen_room(&pen) - (int)text_width(facts.text) < SOURCE_WIDTH_MIN)
        facts = facts_label(app, true);
    pen_field(&pen, INVERSE, app->ui.options->source.name.text,
              MAX(pen_room(&pen) - (int)text_width(facts.text),
                  MIN(SOURCE_WIDTH_MIN, pen_room(&pen) / 4)),
              false);
    pen_text(&pen, INVERSE, facts.text);
}

/* The names of the views that are not chosen are cut to `letters`. The space between them goes
 * first. */
static Label tab_label(const App *app, size_t view, int letters)
{
    const char *name = views_all[view].name;
    if (view == app->view)
        return label("[%c %s]", view_key(view), name);
    if (!view_has_tab(view, &app->ui))
        return (Label){""};
    return label(" %c%s%.*s%s", view_key(view), letters ? " " : "", letters, name,
                 letters == TAB_LETTERS_MAX || view + 1 == app->view ? " " : "");
}

static int tabs_width(const App *app, int letters)
{
    size_t width = 0;
    for (size_t view = 0; view < view_count; view++)
        width += strlen(tab_label(app, view, letters).text);
    return (int)width;
}

static void draw_tabs(const App *app, Box line)
{
    Pen pen = box_line(&line);
    pen.x--;
    int letters = TAB_LETTERS_MAX;
    while (letters && tabs_width(app, letters) > pen_room(&pen))
        letters--;
    for (size_t view = 0; view < view_count; view++)
        pen_text(&pen, view == app->view ? ACCENT | BOLD : PLAIN,
                 tab_label(app, view, letters).text);
}

/* It ends in the verdict, so that every view shows it. */
static void draw_rule(const App *app, Pen pen)
{
    const AnalysedFabric *analysed = app->ui.analysed;
    const Label verdict =
        analysed ? label(" %s", verdict_name(analysed->document.verdict)) : (Label){""};
    pen_repeat(&pen, FAINT, glyph(GLYPH_ACROSS), pen_room(&pen) - (int)strlen(verdict.text));
    if (analysed)
        pen_text(&pen, verdict_style(analysed->document.verdict) | BOLD, verdict.text);
}

static void draw_progress(const App *app, Pen *pen)
{
    static const char *const doing[] = {
        [JOB_NONE] = "",           [JOB_FETCH] = "reading",     [JOB_RECOUNT] = "reading counters",
        [JOB_OPEN] = "opening",    [JOB_COMPARE] = "comparing", [JOB_SAVE] = "saving",
        [JOB_IMPACT] = "computing"};
    const Source *source = &app->ui.options->source;
    double fraction = -1;
    const Label text = app->job.request.kind == JOB_FETCH && source->progress
                           ? source->progress(source->context, &fraction)
                           : label("%s", doing[app->job.request.kind]);
    /* Without a total, a block travels along the track. */
    const int start = fraction < 0 ? (int)(clock_steady_us() / 100000 % PROGRESS_WIDTH) : 0;
    const int end = fraction < 0 ? start + 2 : (int)(fraction * PROGRESS_WIDTH);
    for (int cell = 0; cell < PROGRESS_WIDTH; cell++)
        pen_text(pen, cell >= start && cell < end ? ACCENT : FAINT,
                 glyph(cell >= start && cell < end ? GLYPH_BAR : GLYPH_TRACK));
    pen_print(pen, PLAIN, " %s  ", text.text);
}

static Label state_label(const App *app, const Page *page)
{
    const size_t count = page_row_count(page), hidden = page->rows.clutter;
    return label(
        "%s%s%s%s", *page->filter ? label("filter: %s  ", page->filter).text : "",
        hidden ? label("%zu SHARP hidden (i)  ", hidden).text : "",
        app->refreshes ? "auto-refresh  " : "",
        count
            ? label("%s/%s", grouped_digits(page->cursor + 1).text, grouped_digits(count).text).text
            : "");
}

static void draw_status(const App *app, const Page *page, Box line)
{
    Pen pen = box_line(&line);
    if (app->prompt.question) {
        draw_prompt(&app->prompt, &pen);
        return;
    }
    const Label state = state_label(app, page);
    Pen right = {pen.y, MAX(pen.end - (int)text_width(state.text), pen.x), pen.end};
    if (!*app->message.text || (int)text_width(app->message.text) < right.x - pen.x) {
        pen.end = right.x - 1;
        pen_text(&right, FAINT, state.text);
    }
    if (app->job.request.kind != JOB_NONE && !*app->message.text)
        draw_progress(app, &pen);
    pen_text(&pen, app->message_style, app->message.text);
}

void draw_frame(App *app)
{
    Box box = {0, 0, LINES, COLS};
    Page *page = current_page(app);
    erase();
    draw_header(app, box_take_top(&box, 1));
    draw_tabs(app, box_take_top(&box, 1));
    draw_key_bar(app, page, box_take_bottom(&box, 1));
    draw_status(app, page, box_take_bottom(&box, 1));
    draw_rule(app, box_line(&box));
    if (app->ui.analysed || page->kind->is_overlay)
        draw_page(page, box);
    else
        box_paragraph(&box, FAINT, "Reading the fabric...");
    refresh();
}
