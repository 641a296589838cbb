#include "analysis/audit/audit.h"

#include <string.h>

#include "analysis/audit/job.h"
#include "analysis/findings/causes.h"
#include "base/suggestion.h"
#include "topo/parts/registry.h"

#define AREA_DECLARATION(NAME, name) extern const AreaKind area_##name;
#define AREA_ROW(NAME, name) [AREA_##NAME] = &area_##name,

ALL_AREAS(AREA_DECLARATION)

static const AreaKind *const area_kinds[AREA_COUNT] = {ALL_AREAS(AREA_ROW)};

const AreaKind *area_kind(Area area)
{
    return area_kinds[area];
}

Areas areas_of_use(AreaUse use)
{
    Areas areas = 0;
    for (Area area = 0; area < AREA_COUNT; area++)
        areas |= area_kinds[area]->use == use ? 1U << area : 0;
    return areas;
}

Parts areas_needs(Areas areas)
{
    Parts needs = 0;
    for (Area area = 0; area < AREA_COUNT; area++)
        needs |= areas >> area & 1 ? area_kinds[area]->needs : 0;
    return needs;
}

Areas areas_of_extra_parts(Parts held)
{
    const Areas optional = areas_of_use(AREA_WITH_ALL) | areas_of_use(AREA_WITH_NAME);
    Areas areas = 0;
    for (Area area = 0; area < AREA_COUNT; area++) {
        const Parts needs = area_kinds[area]->needs;
        if ((needs & ~parts_of_use(READ_USUALLY)) && !(needs & ~held))
            areas |= optional & 1U << area;
    }
    return areas;
}

Label areas_label(Areas areas)
{
    Join list = {0};
    for (Area area = 0; area < AREA_COUNT; area++)
        if (areas >> area & 1)
            join_add(&list, "%s", area_kind(area)->name);
    return join_label(&list);
}

static int compare_ranks(const void *left, const void *right)
{
    const Rule *a = *(const Rule *const *)left, *b = *(const Rule *const *)right;
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : strcmp(a->name, b->name);
}

Rules rules_all(void)
{
    Rules rules = {0};
    for (Area area = 0; area < AREA_COUNT; area++)
        for (const Rule *const *rule = area_kinds[area]->rules; *rule; rule++)
            ARRAY_PUSH(rules, *rule);
    ARRAY_SORT(rules, compare_ranks);
    return rules;
}

const Rule *rule_find(const char *name, Error *error)
{
    AUTO_FREE Rules rules = rules_all();
    AUTO_FREE ARRAY(const char *) names = {0};
    const Rule *found = NULL;
    ARRAY_EACH (const Rule *const, rule, rules) {
        ARRAY_PUSH(names, (*rule)->name);
        found = strcasecmp(name, (*rule)->name) ? found : *rule;
    }
    if (!found)
        error_set(error, "unknown rule '%s'%s; '--explain all' lists them", name,
                  text_suggestion(name, names.items, names.count).text);
    return found;
}

Area rule_area(const Rule *rule)
{
    for (Area area = 0; area < AREA_COUNT; area++)
        for (const Rule *const *listed = area_kinds[area]->rules; *listed; listed++)
            if (*listed == rule)
                return area;
    abort(); /* a check reported a rule that its area does not list */
}

static void run_area(Audit *audit, Area area)
{
    const Fabric *fabric = audit->fabric;
    const AreaKind *kind = area_kinds[area];
    const Areas listed = kind->is_unlisted ? 0 : 1U << area;
    const bool is_held = !(kind->needs & ~fabric->parts);
    const Label why_empty = is_held && kind->why_empty ? kind->why_empty(fabric) : (Label){""};
    if (*why_empty.text) {
        audit->skipped |= listed;
        strings_add(&audit->remarks, "%s", why_empty.text);
    } else if (is_held) {
        audit->checked |= listed;
        audit->results[area] = kind->result_size ? mem_zeroed(1, kind->result_size) : NULL;
        kind->run(fabric, audit);
    } else if (audit->request.inputs[area] || kind->use == AREA_WITH_INPUT) {
        audit->missing |= 1U << area;
    } else {
        audit->skipped |= listed;
    }
}

static void apply_waivers(Audit *audit, bool remarks_on_idle)
{
    const Waivers *waivers = audit->request.waivers;
    AUTO_FREE bool *was_checked = remarks_on_idle ? NEW(bool, waivers->count) : NULL;
    const Label today = date_today();
    for (size_t i = 0; was_checked && i < waivers->count; i++) {
        was_checked[i] =
            (audit->request.areas & ~audit->skipped) >> rule_area(waivers->items[i].rule) & 1;
        audit->expired_waivers +=
            was_checked[i] && waiver_has_expired(&waivers->items[i], today.text);
    }
    findings_waive(&audit->findings, waivers, was_checked, &audit->remarks);
}

static Audit run_areas(const Fabric *fabric, const AuditRequest *request, bool remarks_on_idle)
{
    Audit audit = {fabric,
                   *request,
                   {.fabric = fabric},
                   placement_make(request->inputs[AREA_PLAN], fabric),
                   .complete = true};
    for (Area area = 0; area < AREA_COUNT; area++)
        if (request->areas >> area & 1)
            run_area(&audit, area);
    if (request->waivers)
        apply_waivers(&audit, remarks_on_idle);
    findings_find_causes(&audit.findings);
    if (request->job)
        audit_narrow_to_job(&audit, areas_needs(audit.checked));
    audit.missing |= audit.checked ? audit.skipped & request->required : audit.skipped;
    audit.complete &= !audit.missing && !audit.undecided.count && !audit.lacking.count &&
                      !(request->job ? audit.job.has_holes
                                     : fabric_has_holes(fabric, areas_needs(audit.checked)));
    return audit;
}

Audit audit_run(const Fabric *fabric, const AuditRequest *request)
{
    return run_areas(fabric, request, true);
}

size_t audit_preview(const Audit *audit, Area area)
{
    AuditRequest request = audit->request;
    request.areas = 1U << area;
    request.inputs[AREA_PLAN] = NULL;
    AUTO(audit_free) Audit more = run_areas(audit->fabric, &request, false);
    return count_new_warnings(&audit->findings, &more.findings);
}

void audit_free(Audit *audit)
{
    findings_free(&audit->findings);
    strings_free(&audit->remarks);
    strings_free(&audit->undecided);
    strings_free(&audit->lacking);
    placement_free(&audit->placement);
    ARRAY_FREE(audit->job.hosts);
    for (Area area = 0; area < AREA_COUNT; area++) {
        if (audit->results[area] && area_kinds[area]->free_result)
            area_kinds[area]->free_result(audit->results[area]);
        free(audit->results[area]);
    }
}
