#include "src/cli/audit.h"

#include "report/reports.h"

Areas areas_not_left_out(const Options *options, Areas areas)
{
    for (Area area = 0; area < AREA_COUNT; area++)
        if (area_kind(area)->needs & options->left_out)
            areas &= ~(1U << area);
    return areas;
}

Areas areas_asked_for(const Options *options)
{
    const bool audits_guid2lid = options->guid2lid && (options->named_areas & AREA_BIT(PLAN));
    return options->named_areas | areas_not_left_out(options, options->other_areas) |
           (audits_guid2lid ? AREA_BIT(GUID2LID) : 0);
}

AuditRequest audit_request(const Options *options, const Inputs *inputs, Areas areas)
{
    return (AuditRequest){
        .areas = areas | (inputs->baseline && areas ? AREA_BIT(BASELINE) : 0),
        .left_out = options->other_areas & ~areas,
        .thresholds = &inputs->thresholds,
        .ber_limit = options->ber_limit,
        .waivers = &options->waivers,
        .baseline = inputs->baseline,
        .cabling = &inputs->cabling,
        .plan = inputs->plan,
        .guid2lid = &inputs->guid2lid,
        .partition_plan = inputs->partitions,
    };
}

bool audit_wants_growth(const Options *options)
{
    return options->sample && (areas_asked_for(options) & AREA_BIT(COUNTERS));
}

/* What a bare --check did not look at. */
static void add_hints(const Run *run, Audit *audit, Verdict verdict)
{
    if (!(audit->checked & AREA_BIT(LINKS)))
        return;
    if (!(audit->checked & AREA_BIT(TOPOLOGY))) {
        Audit more =
            audit_run(run->fabric, &(AuditRequest){.areas = AREA_BIT(TOPOLOGY) |
                                                            (audit->checked & AREA_BIT(BASELINE)),
                                                   .baseline = run->inputs->baseline,
                                                   .waivers = &run->options->waivers});
        size_t warnings = 0;
        ARRAY_EACH (const Finding, finding, more.findings)
            warnings += !finding->waived && finding->severity == SEVERITY_WARNING &&
                        rule_area(finding->rule) == AREA_TOPOLOGY;
        if (warnings)
            strings_add(&audit->remarks, "%s: --check=topology",
                        counted(warnings, "topology warning").text);
        audit_free(&more);
    }
    for (Area area = 0; area < AREA_COUNT; area++) {
        const AreaKind *kind = area_kind(area);
        if (kind->use == AREA_WITH_NAME && !(kind->needs & ~run->fabric->parts) &&
            !((audit->checked | audit->skipped) >> area & 1))
            strings_add(&audit->remarks, "Read, and not checked: --check=%s", kind->name);
    }
    if (verdict <= VERDICT_WARN && !(audit->checked & (AREA_BIT(BASELINE) | AREA_BIT(CABLING))))
        strings_add(&audit->remarks,
                    "Without --baseline OLD, missing switches, cables and hosts cannot be seen.");
}

void run_audit(Run *run)
{
    const Options *options = run->options;
    AuditRequest request = audit_request(options, run->inputs, areas_asked_for(options));
    request.required = options->named_areas;
    request.wants_growth = audit_wants_growth(options);
    Audit audit = audit_run(run->fabric, &request);
    run_require(run, areas_needs(options->named_areas | audit.checked) |
                         (request.wants_growth ? PART_SAMPLES : 0));

    const Verdict verdict = verdict_of(&audit, audit.complete, options->strict);
    run->found |= verdict == VERDICT_FAIL;
    run->incomplete |= !audit.complete;
    run->holes_shown = output_form(&run->output) == FORM_PROSE ? areas_needs(audit.checked) : 0;
    if (output_form(&run->output) == FORM_PROSE && options->other_areas)
        add_hints(run, &audit, verdict);
    report_audit(&run->output, run->fabric, &audit, verdict);
    if ((audit.checked & AREA_BIT(TOPOLOGY)) && !run->shape_shown &&
        output_form(&run->output) == FORM_TREE) {
        Shape shape = shape_make(run->fabric);
        report_shape(&run->output, run->fabric, &shape);
        shape_free(&shape);
    }
    audit_free(&audit);
}
