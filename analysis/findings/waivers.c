#include "analysis/findings/waivers.h"

#include "topo/parts/local.h"
#include "topo/select/selector_index.h"

#define IDLE_SELECTORS_NAMED 5

bool waivers_add(Waivers *waivers, const Rule *rule, const char *selectors, Error *error)
{
    Waiver waiver = {.rule = rule};
    if (selectors && !selectors_parse(&waiver.selectors, selectors, error)) {
        selectors_free(&waiver.selectors);
        return false;
    }
    ARRAY_PUSH(*waivers, waiver);
    return true;
}

void waivers_free(Waivers *waivers)
{
    ARRAY_EACH (Waiver, waiver, *waivers)
        selectors_free(&waiver->selectors);
    ARRAY_FREE(*waivers);
}

typedef enum { MATCHES_NOTHING, MATCHES_A_NODE, MATCHES_A_FINDING } SelectorUse;

/* All selectors of all waivers are in one index, so that their number costs nothing. */
typedef struct {
    SelectorIndex index;
    ARRAY(const Rule *) rules; /* by the selector's number */
    SelectorUse *uses;         /* likewise */
    Indices matching;
    Finding *finding; /* that is being tried; NULL for the fabric's own nodes */
} Matcher;

static void take_matches(Matcher *matcher)
{
    ARRAY_EACH (const uint32_t, number, matcher->matching) {
        const bool waives =
            matcher->finding && matcher->finding->rule == matcher->rules.items[*number];
        matcher->uses[*number] =
            MAX(matcher->uses[*number],
                waives ? MATCHES_A_FINDING : MATCHES_NOTHING + !matcher->finding);
        if (waives)
            matcher->finding->waived = true;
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

void findings_waive(Findings *findings, const Waivers *waivers, const bool *was_checked,
                    Strings *remarks)
{
    enum { BY_SELECTOR = 1, WHOLE_RULE };
    Matcher matcher = {0};
    AUTO(map_free) Map waived_rules = {0}, found_rules = {0};
    ARRAY_EACH (const Waiver, waiver, *waivers) {
        if (map_get(&waived_rules, (uintptr_t)waiver->rule) != WHOLE_RULE)
            map_put(&waived_rules, (uintptr_t)waiver->rule,
                    waiver->selectors.count ? BY_SELECTOR : WHOLE_RULE);
        ARRAY_EACH (const Selector, selector, waiver->selectors) {
            selector_index_add(&matcher.index, selector);
            ARRAY_PUSH(matcher.rules, waiver->rule);
        }
    }
    matcher.uses = NEW(SelectorUse, matcher.rules.count);
    ARRAY_EACH (Finding, finding, *findings) {
        const uint32_t how = map_get(&waived_rules, (uintptr_t)finding->rule);
        map_put(&found_rules, (uintptr_t)finding->rule, true);
        finding->waived = how == WHOLE_RULE;
        if (how != NONE && matcher.rules.count)
            try_finding(&matcher, finding);
    }
    bool is_any_idle = false;
    for (size_t number = 0; number < matcher.rules.count; number++)
        is_any_idle |= matcher.uses[number] != MATCHES_A_FINDING;
    if (is_any_idle && was_checked)
        try_fabric(&matcher, findings->fabric);

    const SelectorUse *uses = matcher.uses;
    for (size_t i = 0; was_checked && i < waivers->count;
         uses += waivers->items[i++].selectors.count) {
        const Waiver *waiver = &waivers->items[i];
        if (was_checked[i] && !waiver->selectors.count &&
            map_get(&found_rules, (uintptr_t)waiver->rule) == NONE)
            strings_add(remarks, "--ignore %s matches no finding.", waiver->rule->name);
        if (was_checked[i])
            remark_on_selectors(waiver, uses, findings->fabric->nodes.count, remarks);
    }
    selector_index_free(&matcher.index);
    ARRAY_FREE(matcher.rules);
    ARRAY_FREE(matcher.matching);
    free(matcher.uses);
}
