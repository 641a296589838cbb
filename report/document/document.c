#include "report/document/document.h"

#include "topo/select/hostlist.h"

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {[VERDICT_OK] = "OK",
                                        [VERDICT_WARN] = "WARN",
                                        [VERDICT_INCOMPLETE] = "INCOMPLETE",
                                        [VERDICT_FAIL] = "FAIL"};
    return names[verdict];
}

static void judge(Document *document)
{
    const Audit *audit = &document->audit;
    const Tally tally = document->tally = findings_tally(&audit->findings);
    const bool fails =
        tally.of[SEVERITY_ERROR] || (audit->request.is_strict && tally.of[SEVERITY_WARNING]);
    document->unwaived = audit->findings.count - tally.waived;
    document->verdict = fails                        ? VERDICT_FAIL
                        : !audit->complete           ? VERDICT_INCOMPLETE
                        : tally.of[SEVERITY_WARNING] ? VERDICT_WARN
                                                     : VERDICT_OK;
    document->headline =
        label("%s, %s%s%s%s", counted(tally.causes[SEVERITY_ERROR], "error").text,
              counted(tally.causes[SEVERITY_WARNING], "warning").text,
              tally.waived ? label(", %zu waived", tally.waived).text : "",
              audit->ignored_plan_rows
                  ? label(", %s ignored", counted(audit->ignored_plan_rows, "plan row").text).text
                  : "",
              fails && !audit->complete ? ", and incomplete" : "");
}

/* `next` chains the findings that a cause explains, in the report's order. */
static char *describe_effects(const Findings *findings, uint32_t cause, const uint32_t *next)
{
    AUTO_FREE HostSet hosts = {0};
    Join rules = {.last_separator = " and "};
    size_t run = 0;
    for (uint32_t index = next[cause]; index != NONE; index = next[index]) {
        const Rule *rule = findings->items[index].rule;
        host_set_add_all(&hosts, &findings->items[index].hosts);
        run++;
        if (next[index] != NONE && findings->items[next[index]].rule == rule)
            continue;
        join_add(&rules, "%s %s%s", grouped_digits(run).text,
                 rule == findings->items[cause].rule ? "more " : "", rule->name);
        run = 0;
    }
    host_set_add_all(&hosts, &findings->items[cause].hosts);
    host_set_normalize(&hosts);
    Text text = {0};
    text_add(&text, "with %s", join_label(&rules).text);
    if (hosts.count > findings->items[cause].hosts.count)
        text_add(&text, "; hosts: %s", hosts_label(&hosts).text);
    return text_release(&text);
}

static char **describe_all_effects(const Findings *findings)
{
    char **effects = NEW(char *, findings->count);
    AUTO_FREE uint32_t *next = indices_all_none(findings->count);
    for (uint32_t index = (uint32_t)findings->count; index--;) {
        const uint32_t cause = findings->items[index].caused_by;
        if (cause != NONE) {
            next[index] = next[cause];
            next[cause] = index;
        } else if (next[index] != NONE) {
            effects[index] = describe_effects(findings, index, next);
        }
    }
    return effects;
}

static Strings list_not_checked(const Audit *audit)
{
    Strings lines = {0};
    const Areas harmless = audit->skipped & ~audit->missing;
    ARRAY_EACH (char *const, doubt, audit->undecided)
        strings_add(&lines, "Could not tell: %s", *doubt);
    ARRAY_EACH (char *const, lack, audit->lacking)
        strings_add(&lines, "Incomplete, because %s", *lack);
    if (audit->missing)
        strings_add(&lines, "Incomplete, because the source does not hold what these need: %s.",
                    areas_label(audit->missing).text);
    if (harmless)
        strings_add(&lines, "Skipped, because the source does not hold them: %s.",
                    areas_label(harmless).text);
    if (audit->request.left_out)
        strings_add(&lines, "Skipped, as asked: %s.", areas_label(audit->request.left_out).text);
    return lines;
}

Document document_make(const Fabric *fabric, const AuditRequest *request)
{
    Document document = {.audit = audit_run(fabric, request)};
    Audit *audit = &document.audit;
    judge(&document);
    document.effects = describe_all_effects(&audit->findings);
    document.not_checked = list_not_checked(audit);
    for (size_t i = 0; request->notes && i < request->notes->count; i++)
        strings_add(&document.remarks, "%s", request->notes->items[i]);
    ARRAY_EACH (char *const, remark, audit->remarks)
        strings_add(&document.remarks, "%s", *remark);
    return document;
}

void document_add_facts(Document *document)
{
    const Audit *audit = &document->audit;
    AUTO(map_free) Map rules = {0};
    Areas with_findings = 0;
    for (size_t i = 0; i < document->unwaived; i++)
        if (map_tally(&rules, (uintptr_t)audit->findings.items[i].rule) == 1)
            with_findings |= 1U << rule_area(audit->findings.items[i].rule);
    for (Area area = 0; area < AREA_COUNT; area++) {
        if (!(audit->checked >> area & 1) || !area_kind(area)->summarize)
            continue;
        ARRAY_PUSH(document->facts, area_kind(area)->summarize(audit));
        ARRAY_LAST(document->facts).has_findings = with_findings >> area & 1;
    }
}

Indices document_findings(const Document *document, bool with_effects)
{
    Indices shown = {0};
    for (uint32_t index = 0; index < document->unwaived; index++)
        if (with_effects || document->audit.findings.items[index].caused_by == NONE)
            ARRAY_PUSH(shown, index);
    return shown;
}

size_t findings_end_of_group(const Findings *findings, const Indices *shown, size_t first)
{
    const Finding *head = &findings->items[shown->items[first]];
    size_t end = first;
    while (end < shown->count && findings->items[shown->items[end]].rule == head->rule &&
           findings->items[shown->items[end]].scope == head->scope &&
           findings->items[shown->items[end]].severity == head->severity)
        end++;
    return end;
}

void document_free(Document *document)
{
    ARRAY_EACH (AreaFact, fact, document->facts) {
        strings_free(&fact->lines);
        strings_free(&fact->background);
        json_decref(fact->value);
        table_free(&fact->table);
    }
    for (size_t index = 0; index < document->audit.findings.count; index++)
        free(document->effects[index]);
    free((void *)document->effects);
    ARRAY_FREE(document->facts);
    strings_free(&document->not_checked);
    strings_free(&document->remarks);
    audit_free(&document->audit);
}
