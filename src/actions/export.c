/* --export: writes a file for another tool. */
#include "src/cli/action.h"

#include "report/export/export.h"
#include "src/cli/audit.h"
#include "topo/parts/registry.h"

typedef struct {
    const Exporter *exporter;
} ExportState;

static void list_exporters(Choices *choices)
{
    for (const Exporter *exporter = exporters_all; exporter->name; exporter++)
        ARRAY_PUSH(*choices, exporter->name);
}

static SETTER(set_exporter)
{
    ExportState *export_state = field;
    size_t index;
    if (export_state->exporter)
        return FAIL(error, "it may be given only once");
    if (!choose("format", value, list_exporters, &index, error))
        return false;
    export_state->exporter = &exporters_all[index];
    options->export_format = export_state->exporter->name;
    return true;
}

static bool shows_health(const Exporter *exporter)
{
    return !(areas_of_use(AREA_USUALLY) & ~exporter->checks);
}

static SITE_USE(site_use)
{
    const Exporter *exporter = ((const ExportState *)state)->exporter;
    if (shows_health(exporter))
        return site_use_all(options, state);
    return (SiteUse){.inputs = (exporter->checks ? AREA_BIT(PLAN) | AREA_BIT(BASELINE) : 0) |
                               (exporter->needs_plan ? AREA_BIT(PLAN) : 0) |
                               (exporter->takes_guid2lid ? AREA_BIT(GUID2LID) : 0) |
                               (exporter->needs_cabling_plan ? AREA_BIT(CABLING) : 0)};
}

static bool validate(const Run *run, Error *error)
{
    const Exporter *exporter = ((const ExportState *)run->state)->exporter;
    if (((exporter->checks || exporter->needs_cabling_plan ? run->others.besides_audit
                                                           : run->others.any) &
         ACTION_REPORTS) ||
        run->options->format->form != FORM_PROSE)
        return FAIL(error, "--export writes its own format to standard output, so it combines with "
                           "no --json or --format, and with no action but --save");
    if (run->options->area_paths[AREA_GUID2LID].count && !exporter->takes_guid2lid &&
        !(run->options->named_areas & AREA_BIT(PLAN)))
        return FAIL(error, "--guid2lid does not go with --export %s", exporter->name);
    if (exporter->needs_cabling_plan && !run->options->area_paths[AREA_CABLING].count)
        return FAIL(error, "--export %s needs --check-cabling PLAN", exporter->name);
    return !exporter->needs_plan || run->options->area_paths[AREA_PLAN].count ||
           FAIL(error, "--export %s needs --plan PLAN", exporter->name);
}

static bool check_old_guid2lid(const Run *run, Error *error)
{
    const Guid2lid *old = run->inputs->of_area[AREA_GUID2LID];
    if (!((const ExportState *)run->state)->exporter->takes_guid2lid || !old || old->entries.count)
        return true;
    return FAIL(error,
                "%s holds no records, so hosts that are switched off would lose their LIDs.\n"
                "If the output is redirected to it, the shell has emptied it: restore it, and "
                "write to another file. To start without it, leave out --guid2lid.",
                old->file);
}

static void add_needs(const Run *run, ScanNeeds *needs)
{
    const Exporter *exporter = ((const ExportState *)run->state)->exporter;
    needs->whole |= exporter->needs | (exporter->also_reads & needs->usual);
    needs->for_checks |= areas_needs(areas_not_left_out(run->options, exporter->checks));
    needs->for_checks |= exporter->checks ? audit_parts(run->options) : 0;
}

static void add_input(ExportInputs *inputs, const char *role, const char *path)
{
    ARRAY_PUSH(*inputs, (ExportInput){.role = role});
    TEXT_COPY_PRINTABLE(ARRAY_LAST(*inputs).name.text, path);
}

static ExportInputs inputs_of(const Options *options)
{
    ExportInputs inputs = {0};
    if (options->site_name)
        add_input(&inputs, "Site", site_label(options).text);
    ARRAY_EACH (const char *const, path, options->load)
        add_input(&inputs, "Source", *path);
    for (Area area = 0; area < AREA_COUNT; area++)
        ARRAY_EACH (const char *const, path, options->area_paths[area])
            add_input(&inputs, area_kind(area)->input.title, *path);
    return inputs;
}

/* One that shows all that a bare --check finds also judges the parts that --with added. */
static Areas areas_shown(const Exporter *exporter)
{
    return exporter->checks | (shows_health(exporter) ? areas_of_extra_parts(parts_known()) : 0);
}

static Document document_for(const Exporter *exporter, Run *run)
{
    const Options *options = run->options;
    AuditRequest request =
        audit_request(options, run->inputs, areas_shown(exporter) | areas_asked_for(options));
    request.areas |= request.inputs[AREA_PLAN] && exporter->checks ? AREA_BIT(PLAN) : 0;
    request.areas |= exporter->needs_cabling_plan ? AREA_BIT(CABLING) : 0;
    request.wants_growth |= options->sample && (run->fabric->parts & PART_SAMPLES);
    request.is_terse = true; /* the HTML page has its own line for the shape */
    Document document = document_make(run->fabric, &request);
    run_require(run, areas_needs(options->named_areas));
    run->incomplete |=
        (exporter->states_verdict || (exporter->checks && areas_asked_for(options))) &&
        !document.audit.complete;
    return document;
}

static void run_export(Run *run)
{
    const Exporter *exporter = ((const ExportState *)run->state)->exporter;
    const Fabric *fabric = run->fabric;
    const Parts needs = exporter->needs;
    run_require(run, needs);
    if (run->incomplete || (exporter->all_or_nothing && fabric_has_holes(fabric, needs))) {
        print_error("--export %s is refused: the source is incomplete, and a part would do harm",
                    exporter->name);
        run->incomplete = true;
        return;
    }
    AUTO(document_free) Document document = document_for(exporter, run);
    document_add_facts(&document);
    AUTO_FREE ExportInputs inputs = inputs_of(run->options);
    Error error;
    Strings notes = {0};
    const Export job = {fabric, &document,        stdout, run->inputs->of_area[AREA_GUID2LID],
                        &notes, .inputs = &inputs};
    const ExportResult result = exporter->write(&job, &error);
    print_notes(&notes);
    if (result != EXPORT_WRITTEN)
        print_error("--export %s is refused: %s", exporter->name, error.text);
    run->needed |= areas_needs(document.audit.checked);
    run->found |= result == EXPORT_IMPOSSIBLE;
    run->incomplete |= result == EXPORT_UNKNOWN;
}

static const Option rows[] = {
    {"export", 0, "FORMAT", SECTION_ACTIONS, set_exporter, .help = "{}", .choices = list_exporters},
    {0},
};

const Action action_export = {
    .options = rows,
    .traits = ACTION_SCANS | ACTION_EXPORTS | ACTION_TAKES_AUDIT_FILES,
    .state_size = sizeof(ExportState),
    .site_use = site_use,
    .validate = validate,
    .read_inputs = check_old_guid2lid,
    .add_needs = add_needs,
    .run = run_export,
};
