#include "src/cli/audit.h"

#include "report/reports.h"

#include <unistd.h>

Areas areas_not_left_out(const Options *options, Areas areas)
{
    for (Area area = 0; area < AREA_COUNT; area++)
        if (area_kind(area)->needs & options->left_out)
            areas &= ~(1U << area);
    return areas;
}

Areas areas_asked_for(const Options *options)
{
    return options->named_areas | areas_not_left_out(options, options->other_areas);
}

Parts audit_parts(const Options *options)
{
    Parts parts = areas_needs(areas_asked_for(options));
    for (Area area = 0; area < AREA_COUNT; area++)
        if (options->area_paths[area].count && !area_kind(area)->input.starts_audit)
            parts |= area_kind(area)->needs | area_kind(area)->input.also_reads;
    return parts;
}

AuditRequest audit_request(const Options *options, const Inputs *inputs, Areas areas)
{
    AuditRequest request = {.areas = areas,
                            .required = options->named_areas,
                            .left_out = options->other_areas & ~areas,
                            .site = options->site_name,
                            .notes = &inputs->notes,
                            .thresholds = &inputs->thresholds,
                            .ber_limit = options->ber_limit,
                            .waivers = &options->waivers,
                            .wants_growth = audit_sampled_areas(options) != 0,
                            .is_strict = options->strict};
    for (Area area = 0; area < AREA_COUNT; area++) {
        const AreaInput *input = &area_kind(area)->input;
        request.inputs[area] = inputs->of_area[area];
        if (areas && request.inputs[area] && !input->starts_audit &&
            !(input->only_with & ~options->named_areas))
            request.areas |= 1U << area;
    }
    return request;
}

void audit_request_for_part(AuditRequest *request, Areas areas)
{
    request->areas &= areas;
    request->required &= areas;
    request->left_out = 0;
}

const Selectors *audit_job(const Run *run)
{
    const Selectors *match = &run->options->query.match;
    return match->count && !(run->traits & (ACTION_QUERIES | ACTION_EXPORTS)) ? match : NULL;
}

Areas audit_sampled_areas(const Options *options)
{
    return options->sample ? areas_asked_for(options) & (AREA_BIT(COUNTERS) | AREA_BIT(PHY)) : 0;
}

/* What a bare --check did not look at. */
static void add_hints(const Run *run, Document *document)
{
    const Audit *audit = &document->audit;
    if (!(audit->checked & AREA_BIT(LINKS)))
        return;
    const size_t warnings =
        audit->checked & AREA_BIT(TOPOLOGY) ? 0 : audit_preview(audit, AREA_TOPOLOGY);
    if (warnings)
        strings_add(&document->remarks, "%s: --check=topology",
                    counted(warnings, "topology warning").text);
    for (Area area = 0; area < AREA_COUNT; area++) {
        const AreaKind *kind = area_kind(area);
        if (kind->use == AREA_WITH_NAME && !(kind->needs & ~run->fabric->parts) &&
            !((audit->checked | audit->skipped) >> area & 1))
            strings_add(&document->remarks, "Read, and not checked: --check=%s", kind->name);
    }
    if (document->verdict <= VERDICT_WARN &&
        !(audit->checked & (AREA_BIT(BASELINE) | AREA_BIT(CABLING))))
        strings_add(&document->remarks,
                    "Without --baseline OLD, missing switches, cables and hosts cannot be seen.");
}

void run_audit(Run *run)
{
    const Options *options = run->options;
    AuditRequest request = audit_request(options, run->inputs, areas_asked_for(options));
    const bool is_prose = output_form(&run->output) == FORM_PROSE;
    request.job = audit_job(run);
    if (run->fabric->is_partial)
        audit_request_for_part(&request, AREA_BIT(LINKS) | AREA_BIT(COUNTERS) | AREA_BIT(SM) |
                                             AREA_BIT(PLAN));
    request.is_terse = is_prose && options->other_areas && !options->verbose;
    if (is_prose && isatty(STDOUT_FILENO) && isatty(STDERR_FILENO))
        request.notes = NULL; /* they are on the screen already */
    AUTO(document_free) Document document = document_make(run->fabric, &request);
    const Audit *audit = &document.audit;
    document_add_facts(&document);
    const Parts needs = areas_needs(request.required | audit->checked) |
                        (audit_sampled_areas(options) & AREA_BIT(COUNTERS) ? PART_SAMPLES : 0);
    run_require(run, request.job && !audit->job.has_holes ? needs & ~run->fabric->parts : needs);
    run->found |= document.verdict == VERDICT_FAIL;
    run->incomplete |= !audit->complete;
    run->holes_shown = is_prose ? areas_needs(audit->checked) : 0;
    if (is_prose && options->other_areas && !request.job)
        add_hints(run, &document);
    report_audit(&run->output, &document);
    run->site_is_shown |= is_prose && (audit->checked || audit->skipped);
    for (size_t i = 0; output_form(&run->output) == FORM_ROWS && i < document.not_checked.count;
         i++)
        print_error("%s", document.not_checked.items[i]);
}
