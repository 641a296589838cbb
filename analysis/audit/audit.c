#include "analysis/audit/audit.h"

#include <string.h>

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

static int compare_ranks(const void *left, const void *right, void *context)
{
    (void)context;
    const Rule *a = *(const Rule *const *)left, *b = *(const Rule *const *)right;
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : strcmp(a->name, b->name);
}

Rules rules_all(void)
{
    Rules rules = {0};
    for (Area area = 0; area < AREA_COUNT; area++)
        for (const Rule *const *rule = area_kinds[area]->rules; *rule; rule++)
            ARRAY_PUSH(rules, *rule);
    ARRAY_SORT(rules, compare_ranks, NULL);
    return rules;
}

const Rule *rule_find(const char *name, Error *error)
{
    Rules rules = rules_all();
    ARRAY(const char *) names = {0};
    const Rule *found = NULL;
    ARRAY_EACH (const Rule *const, rule, rules) {
        ARRAY_PUSH(names, (*rule)->name);
        found = strcasecmp(name, (*rule)->name) ? found : *rule;
    }
    if (!found)
        error_set(error, "unknown rule '%s'%s; '--explain all' lists them", name,
                  text_suggestion(name, names.items, names.count).text);
    ARRAY_FREE(names);
    ARRAY_FREE(rules);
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

static void run_area(const Fabric *fabric, const AuditRequest *request, Area area, Audit *audit)
{
    const AreaKind *kind = area_kinds[area];
    const Areas listed = kind->is_unlisted ? 0 : 1U << area;
    const bool is_held = !(kind->needs & ~fabric->parts);
    const Label why_empty = is_held && kind->why_empty ? kind->why_empty(fabric) : (Label){""};
    if (*why_empty.text) {
        audit->skipped |= listed;
        ARRAY_PUSH(audit->remarks, mem_copy_text(why_empty.text));
    } else if (is_held) {
        audit->checked |= listed;
        kind->run(fabric, request, audit);
    } else if (kind->use == AREA_WITH_INPUT) {
        audit->missing |= 1U << area;
    } else {
        audit->skipped |= listed;
    }
}

static void apply_waivers(const Fabric *fabric, const AuditRequest *request, Audit *audit)
{
    findings_waive(&audit->findings, fabric, request->waivers);
    ARRAY_EACH (const Waiver, waiver, *request->waivers)
        if ((request->areas & ~audit->skipped) >> rule_area(waiver->rule) & 1)
            waiver_remark_if_idle(waiver, fabric, &audit->findings, &audit->remarks);
}

Audit audit_run(const Fabric *fabric, const AuditRequest *request)
{
    Audit audit = {.placement = placement_make(request->plan, fabric),
                   .left_out = request->left_out,
                   .complete = true};
    for (Area area = 0; area < AREA_COUNT; area++)
        if (request->areas >> area & 1)
            run_area(fabric, request, area, &audit);
    if (request->waivers)
        apply_waivers(fabric, request, &audit);
    findings_fold(&audit.findings);
    findings_sort(&audit.findings);
    audit.missing |= audit.checked ? audit.skipped & request->required : audit.skipped;
    audit.complete &= !audit.missing && !audit.undecided.count &&
                      !fabric_has_holes(fabric, areas_needs(audit.checked));
    return audit;
}

void audit_free(Audit *audit)
{
    findings_free(&audit->findings);
    strings_free(&audit->remarks);
    strings_free(&audit->undecided);
    placement_free(&audit->placement);
    route_report_free(&audit->routes);
    cabling_free(&audit->cabling);
}

Verdict verdict_of(const Audit *audit, bool complete, bool strict)
{
    const Tally tally = findings_tally(&audit->findings);
    if (tally.of[SEVERITY_ERROR] || (strict && tally.of[SEVERITY_WARNING]))
        return VERDICT_FAIL;
    return !complete ? VERDICT_INCOMPLETE : tally.of[SEVERITY_WARNING] ? VERDICT_WARN : VERDICT_OK;
}

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {[VERDICT_OK] = "OK",
                                        [VERDICT_WARN] = "WARN",
                                        [VERDICT_INCOMPLETE] = "INCOMPLETE",
                                        [VERDICT_FAIL] = "FAIL"};
    return names[verdict];
}
