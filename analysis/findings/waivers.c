#include "analysis/findings/waivers.h"

#include "analysis/cabling/faults.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"
#include "topo/parts/local_part.h"

#include <string.h>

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

static bool selects(const Selector *selector, const Fabric *fabric, const Port *port)
{
    if (!port)
        return false;
    if (selector_match(selector, fabric, port, NAMES_SHORT_TOO) == MATCH_YES)
        return true;
    const Label short_label = label("%s:%u", port_node(fabric, port)->short_name, port->number);
    return selector_match_text(selector, port_whole_label(fabric, port).text) ||
           selector_match_text(selector, port_label(fabric, port).text) ||
           (port->number && port_on_switch(fabric, port) &&
            selector_match_text(selector, short_label.text));
}

static bool planned_matches(const Selector *selector, const char *name)
{
    return selector_match_text(selector, name) ||
           selector_match_text(selector, name_shortened(name).text) ||
           selector_match_text(selector, label("%.*s", (int)strcspn(name, " "), name).text);
}

static bool selects_planned(const Selector *selector, const Finding *finding)
{
    const CablingFault *fault = finding->fault;
    const CableMatch *cables[] = {fault->difference->cable, fault->difference->partner};
    for (size_t i = 0; i < 4 && cables[i / 2] && !fault->absent; i++)
        if (selects(selector, finding->planned_fabric, cables[i / 2]->expected[i % 2]))
            return true;
    return fault->absent && selector->kind == SELECT_GUID && selector->value == fault->absent->guid;
}

static bool is_about(const Selector *selector, const Fabric *fabric, const Finding *finding)
{
    if (finding->device)
        return selector_match_text(selector, finding->device->name);
    if (finding->former && selects(selector, finding->former_fabric, finding->former))
        return true;
    if (finding->planned_name && planned_matches(selector, finding->planned_name))
        return true;
    if (finding->fault && selects_planned(selector, finding))
        return true;
    const Port *port = finding_port(fabric, finding);
    return port && (selects(selector, fabric, port) ||
                    (finding->rule->is_about_a_cable &&
                     selects(selector, fabric, port_peer(fabric, port))));
}

void findings_waive(Findings *findings, const Fabric *fabric, const Waivers *waivers)
{
    ARRAY_EACH (Finding, finding, *findings) {
        ARRAY_EACH (const Waiver, waiver, *waivers) {
            if (waiver->rule != finding->rule)
                continue;
            finding->waived |= !waiver->selectors.count;
            for (size_t i = 0; i < waiver->selectors.count && !finding->waived; i++)
                finding->waived = is_about(&waiver->selectors.items[i], fabric, finding);
        }
    }
}

/* `selector` may be NULL. */
static bool waives_any(const Rule *rule, const Selector *selector, const Fabric *fabric,
                       const Findings *findings)
{
    ARRAY_EACH (const Finding, finding, *findings)
        if (finding->rule == rule && (!selector || is_about(selector, fabric, finding)))
            return true;
    return false;
}

static bool selects_any(const Selector *selector, const Fabric *fabric)
{
    ARRAY_EACH (const LocalDevice, device, fabric_local(fabric)->devices)
        if (selector_match_text(selector, device->name))
            return true;
    ARRAY_EACH (const Port, port, fabric->ports)
        if (selects(selector, fabric, port))
            return true;
    return false;
}

void waiver_remark_if_idle(const Waiver *waiver, const Fabric *fabric, const Findings *findings,
                           Strings *remarks)
{
    const char *rule = waiver->rule->name;
    if (!waiver->selectors.count && !waives_any(waiver->rule, NULL, fabric, findings))
        strings_add(remarks, "--ignore %s matches no finding.", rule);
    size_t idle = 0;
    ARRAY_EACH (const Selector, selector, waiver->selectors) {
        if (waives_any(waiver->rule, selector, fabric, findings) || ++idle > IDLE_SELECTORS_NAMED)
            continue;
        const bool is_unknown = fabric->nodes.count && !selects_any(selector, fabric);
        ARRAY_PUSH(*remarks, text_printable(label("--ignore %s:%.200s matches no finding%s.", rule,
                                                  selector->text,
                                                  is_unknown ? ", and no node or port either" : "")
                                                .text));
    }
    if (idle > IDLE_SELECTORS_NAMED)
        strings_add(remarks, "--ignore %s has %s like these.", rule,
                    counted(idle - IDLE_SELECTORS_NAMED, "more selector").text);
}
