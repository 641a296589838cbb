#include "analysis/findings/waivers.h"

#include "base/parse.h"
#include "topo/parts/local.h"
#include "topo/select/selector_index.h"

#include <string.h>

#define IDLE_SELECTORS_NAMED 5

/* A quoted selector comes after a colon or a comma, and a reason does not. */
static char *take_reason(char *text)
{
    const size_t length = strlen(text);
    char *opening = length > 1 && text[length - 1] == '"' ? memrchr(text, '"', length - 1) : NULL;
    size_t before = opening ? (size_t)(opening - text) : 0;
    while (before && is_blank(text[before - 1]))
        before--;
    if (!before || text + before == opening || strchr(":,", text[before - 1]))
        return NULL;
    text[before] = text[length - 1] = '\0';
    return text_printable(opening + 1);
}

bool waiver_take_notes(char *text, Waiver *waiver, Error *error)
{
    AUTO_FREE char *reason = take_reason(text);
    char *until = ends_with(text, " until") ? strrchr(text, ' ') : strstr(text, " until ");
    if (until) {
        const char *date = skip_blanks(until + strlen(" until"));
        if (!date_is_valid(date))
            return FAIL(error,
                        "'%s' is not a date; write RULE[:SELECTOR] until YYYY-MM-DD \"reason\"",
                        date);
        TEXT_COPY(waiver->until, date);
        *until = '\0';
    }
    waiver->reason = reason;
    reason = NULL;
    return true;
}

static void waiver_free(Waiver *waiver)
{
    selectors_free(&waiver->selectors);
    free(waiver->reason);
}

bool waivers_add(Waivers *waivers, Waiver waiver, const char *selectors, Error *error)
{
    if (!waiver.rule || (selectors && !selectors_parse(&waiver.selectors, selectors, error))) {
        waiver_free(&waiver);
        return false;
    }
    ARRAY_PUSH(*waivers, waiver);
    return true;
}

void waivers_free(Waivers *waivers)
{
    ARRAY_EACH (Waiver, waiver, *waivers)
        waiver_free(waiver);
    ARRAY_FREE(*waivers);
}

typedef enum { MATCHES_NOTHING, MATCHES_A_NODE, MATCHES_A_FINDING } SelectorUse;

/* All selectors of all waivers are in one index, so that their number costs nothing. */
typedef struct {
    SelectorIndex index;
    ARRAY(const Waiver *) waivers; /* by the selector's number */
    SelectorUse *uses;             /* likewise */
    Indices matching;
    Finding *finding; /* that is being tried; NULL for the fabric's own nodes */
} Matcher;

static void take_matches(Matcher *matcher)
{
    ARRAY_EACH (const uint32_t, number, matcher->matching) {
        const Waiver *waiver = matcher->waivers.items[*number];
        const bool waives = matcher->finding && matcher->finding->rule == waiver->rule;
        matcher->uses[*number] =
            MAX(matcher->uses[*number],
                waives ? MATCHES_A_FINDING : MATCHES_NOTHING + !matcher->finding);
        if (waives)
            matcher->finding->waiver = waiver;
    }
}

static void try_text(Matcher *matcher, const char *text)
{
    selector_index_find_text(&matcher->index, text, &matcher->matching);
    take_matches(matcher);
}

/* By its node, or as NAME:PORT. */
static void try_port(Matcher *matcher, const Fabric *fabric, const Port *port)
{
    if (!port)
        return;
    const Node *node = port_node(fabric, port);
    selector_index_find(&matcher->index, fabric, port, NAMES_SHORT_TOO | NAME_LABEL,
                        &matcher->matching);
    take_matches(matcher);
    for (size_t i = 0; port->number && i < node->name_count; i++)
        if (node->names[i].forms & (NAME_WHOLE | NAME_SHORT | NAME_LABEL))
            try_text(matcher, label("%s:%u", node->names[i].text, port->number).text);
}

static void try_finding(Matcher *matcher, Finding *finding)
{
    const Port *port = finding_port(finding);
    matcher->finding = finding;
    if (finding->name)
        try_text(matcher, finding->name);
    if (finding->name && finding->port >= 0 && !port)
        try_text(matcher, label("%s:%d", finding->name, finding->port).text);
    try_port(matcher, finding->absent.fabric, finding->absent.port);
    for (size_t i = 0; i < COUNT_OF(finding->also); i++)
        try_port(matcher, finding->also[i].fabric, finding->also[i].port);
    try_port(matcher, finding->fabric, port);
    if (port && finding->rule->is_about_a_cable)
        try_port(matcher, finding->fabric, port_peer(finding->fabric, port));
}

static void try_fabric(Matcher *matcher, const Fabric *fabric)
{
    matcher->finding = NULL;
    ARRAY_EACH (const LocalDevice, device, fabric_local(fabric)->devices)
        try_text(matcher, device->name);
    ARRAY_EACH (const Port, port, fabric->ports)
        try_port(matcher, fabric, port);
}

static void remark_on_selectors(const Waiver *waiver, const SelectorUse *uses, bool has_nodes,
                                Strings *remarks)
{
    size_t idle = 0;
    for (size_t i = 0; i < waiver->selectors.count; i++)
        if (uses[i] != MATCHES_A_FINDING && ++idle <= IDLE_SELECTORS_NAMED)
            strings_add(remarks, "--ignore %s:%.200s matches no finding%s.", waiver->rule->name,
                        waiver->selectors.items[i].text,
                        uses[i] == MATCHES_NOTHING && has_nodes ? ", and no node or port either"
                                                                : "");
    if (idle > IDLE_SELECTORS_NAMED)
        strings_add(remarks, "--ignore %s has %s like these.", waiver->rule->name,
                    counted(idle - IDLE_SELECTORS_NAMED, "more selector").text);
}

bool waiver_has_expired(const Waiver *waiver, const char *today)
{
    return *waiver->until && strcmp(waiver->until, today) < 0;
}

static void remark_on_expiry(const Waiver *waiver, Strings *remarks)
{
    Join selectors = {.limit = IDLE_SELECTORS_NAMED, .separator = ","};
    ARRAY_EACH (const Selector, selector, waiver->selectors)
        join_add(&selectors, "%.200s", selector->text);
    strings_add(remarks, "The waiver %s%s%s%s expired after %s, and no longer applies.",
                waiver->rule->name, selectors.count ? ":" : "", join_label(&selectors).text,
                waiver->reason ? label(" (%s)", waiver->reason).text : "", waiver->until);
}

static void remark_on_waivers(const Waivers *waivers, const bool *was_checked, const char *today,
                              Matcher *matcher, const Findings *findings, Strings *remarks)
{
    AUTO(map_free) Map found_rules = {0};
    ARRAY_EACH (const Finding, finding, *findings)
        map_tally(&found_rules, (uintptr_t)finding->rule);
    bool is_any_idle = false;
    for (size_t number = 0; number < matcher->waivers.count; number++)
        is_any_idle |= matcher->uses[number] != MATCHES_A_FINDING;
    if (is_any_idle)
        try_fabric(matcher, findings->fabric);

    const SelectorUse *uses = matcher->uses;
    ARRAY_EACH (const Waiver, waiver, *waivers) {
        const bool is_relevant = was_checked[waiver - waivers->items];
        if (waiver_has_expired(waiver, today)) {
            if (is_relevant)
                remark_on_expiry(waiver, remarks);
            continue;
        }
        if (is_relevant && !waiver->selectors.count &&
            map_get(&found_rules, (uintptr_t)waiver->rule) == NONE)
            strings_add(remarks, "--ignore %s matches no finding.", waiver->rule->name);
        if (is_relevant)
            remark_on_selectors(waiver, uses, findings->fabric->nodes.count, remarks);
        uses += waiver->selectors.count;
    }
}

void findings_waive(Findings *findings, const Waivers *waivers, const bool *was_checked,
                    Strings *remarks)
{
    const Label today = date_today();
    Matcher matcher = {0};
    AUTO(map_free) Map whole_rules = {0}, selected_rules = {0};
    ARRAY_EACH (const Waiver, waiver, *waivers) {
        if (waiver_has_expired(waiver, today.text))
            continue;
        map_put(waiver->selectors.count ? &selected_rules : &whole_rules, (uintptr_t)waiver->rule,
                (uint32_t)(waiver - waivers->items));
        ARRAY_EACH (const Selector, selector, waiver->selectors) {
            selector_index_add(&matcher.index, selector);
            ARRAY_PUSH(matcher.waivers, waiver);
        }
    }
    matcher.uses = NEW(SelectorUse, matcher.waivers.count);
    ARRAY_EACH (Finding, finding, *findings) {
        const uint32_t whole = map_get(&whole_rules, (uintptr_t)finding->rule);
        finding->waiver = whole == NONE ? NULL : &waivers->items[whole];
        if (map_get(&selected_rules, (uintptr_t)finding->rule) != NONE)
            try_finding(&matcher, finding);
        finding->waived = finding->waiver;
    }
    if (was_checked)
        remark_on_waivers(waivers, was_checked, today.text, &matcher, findings, remarks);
    selector_index_free(&matcher.index);
    ARRAY_FREE(matcher.waivers);
    ARRAY_FREE(matcher.matching);
    free(matcher.uses);
}

Label waiver_notes_label(const Waiver *waiver)
{
    Join notes = {0};
    if (waiver && waiver->reason)
        join_add(&notes, "%s", waiver->reason);
    if (waiver && *waiver->until)
        join_add(&notes, "until %s", waiver->until);
    return notes.count ? label(" (%s)", join_label(&notes).text) : (Label){""};
}
