#include "src/command.h"

#include "report/document/document.h"
#include "report/output/json_values.h"
#include "src/cli/inputs.h"
#include "src/cli/signals.h"
#include "topo/parts/registry.h"

static Run *for_task(Run *run, const Task *task)
{
    run->state = task->state;
    return run;
}

static ScanRequest request_for(const Command *command, Run *run)
{
    const Options *options = run->options;
    ScanRequest full = live_full_request(options, run->inputs);
    full.map = run->inputs->of_area[AREA_BASELINE];
    ScanNeeds needs = {.usual = full.parts,
                       .is_alone = !next_asked(command, next_asked(command, command->tasks) + 1),
                       .request = full};
    ASKED_TASKS_EACH (task, command) {
        needs.whole |= task->action->needs;
        if (task->action->add_needs)
            task->action->add_needs(for_task(run, task), &needs);
    }
    needs.request.parts = needs.whole | needs.for_checks | options->with;
    needs.request.owned_blocks_only = !(needs.whole & PART_ROUTES);
    if (command->asks_for_sample && !options->load.count &&
        (run->traits & (ACTION_SAVES | ACTION_TAKES_AUDIT_FILES))) {
        needs.request.parts |=
            needs.request.parts & (PART_ERRORS | PART_TRAFFIC) ? PART_SAMPLES : 0U;
        needs.request.samples_blocks = needs.request.parts & PART_PHY;
    }
    return needs.request;
}

/* Scripts may pass it to every action, so it is no error. `sole` is the action that takes over, or
 * NULL. */
static void warn_of_idle_sample(const Command *command, const ScanRequest *request,
                                const Task *sole)
{
    if (!command->asks_for_sample || sole == &command->tasks[DO_BROWSE])
        return;
    if (!(request->parts & PART_SAMPLES) && !request->samples_blocks)
        print_error("--sample has no effect here. It needs --check, --list, --show, --save, "
                    "--export or the browser, with counters or phy from the live fabric");
}

/* The one fabric that all actions share. */
static const Fabric *open_source(Run *run, const ScanRequest *request, Error *error)
{
    const Options *options = run->options;
    if (options->load.count)
        return inputs_load(run->inputs, options->load.items, options->load.count, error);
    signals_catch();
    const Fabric *fabric = run->traits & ACTION_SCANS
                               ? live_scan(options, run->inputs, *request, error)
                               : scan_nothing(request->parts, options->device);
    signals_release();
    return fabric;
}

static ExitStatus prepare(const Command *command, Run *run, Error *error)
{
    ExitStatus status = EXIT_DONE;
    ASKED_TASKS_EACH (task, command)
        if (status == EXIT_DONE && task->action->prepare)
            status = task->action->prepare(for_task(run, task), error);
    return status;
}

static json_t *parts_json(Parts parts)
{
    json_t *names = json_array();
    for (; parts; parts &= parts - 1)
        json_array_append_new(names, json_string(part_name(parts & -parts)));
    return names;
}

static void report_site(Run *run)
{
    const Options *options = run->options;
    if (!options->site_name || run->site_is_shown || (run->traits & ACTION_EXPORTS))
        return;
    if (output_form(&run->output) == FORM_TREE)
        output_member(
            &run->output, "site",
            json_pack("{s:s, s:s}", "name", options->site_name, "file", options->site_path));
    else if (output_form(&run->output) == FORM_PROSE && (run->traits & ACTION_REPORTS) &&
             !options->export_format)
        output_print(&run->output, "Site: %s\n", site_label(options).text);
    else
        print_error("site %s", site_label(options).text);
}

static void finish_report(Run *run)
{
    const Fabric *fabric = run->fabric;
    const Table unread = holes_table(fabric, &run->needed);
    run->incomplete |= fabric_has_holes(fabric, run->needed);
    report_site(run);
    output_member(&run->output, "complete", json_boolean(!run->incomplete));
    if (output_form(&run->output) == FORM_TREE && run->incomplete) {
        output_table(&run->output, &unread);
        output_member(&run->output, "missing", parts_json(run->missing));
    }
    if (run->remarks.count)
        output_member(&run->output, "remarks", sentences_json(&run->remarks));
    output_close_object(&run->output);
    run_say_holes(run, fabric, run->needed, "fabscan: incomplete: ");
}

/* A script that asked for JSON gets an object even when there was nothing to look at. */
static void report_failure(Run *run, ExitStatus status, const Error *error)
{
    print_error("%s", error->text);
    if (status != EXIT_UNKNOWN)
        return;
    output_open_object(&run->output, NULL);
    output_member(&run->output, "schema", json_integer(JSON_SCHEMA));
    output_member(&run->output, "complete", json_false());
    output_member(&run->output, "error", json_string(error->text));
    output_close_object(&run->output);
}

static ExitStatus report(const Command *command, Run *run)
{
    output_open_object(&run->output, NULL);
    output_member(&run->output, "schema", json_integer(JSON_SCHEMA));
    ASKED_TASKS_EACH (task, command)
        task->action->run(for_task(run, task));
    finish_report(run);
    return run->found ? EXIT_FOUND : run->incomplete ? EXIT_UNKNOWN : EXIT_DONE;
}

static int run_together(const Command *command, Run *run, const ScanRequest *request)
{
    Error error;
    ExitStatus status = run->options->load.count ? EXIT_USAGE : EXIT_UNKNOWN;
    run->fabric = open_source(run, request, &error);
    if (run->fabric && !signals_caught())
        status = prepare(command, run, &error);
    if (signals_caught())
        print_error("interrupted");
    else if (status != EXIT_DONE)
        report_failure(run, status, &error);
    else
        status = report(command, run);
    fabric_free(run->fabric);
    return signals_caught() ? EXIT_SIGNAL_BASE + signals_caught() : (int)status;
}

int execute(const Command *command)
{
    const Options *options = &command->options;
    AUTO(inputs_free) Inputs inputs = {0};
    Run run = {
        options, .inputs = &inputs,
        .output = {.stream = stdout, .format = options->format, .verbose = options->verbose}};
    Error error;
    const Task *sole = NULL;
    ASKED_TASKS_EACH (task, command)
        run.traits |= task->action->traits;
    const Parts parts = run.traits & ACTION_NEEDS_ONLY_CABLES ? PART_TOPOLOGY : PARTS_ALL;
    bool is_ready = inputs_read(options, parts, &inputs, &error);
    ASKED_TASKS_EACH (task, command) {
        const Action *action = task->action;
        sole = action->take_over ? task : sole;
        is_ready =
            is_ready && (!action->read_inputs || action->read_inputs(for_task(&run, task), &error));
    }
    /* Last, so that a mistake in another file costs no earlier capture. */
    if (is_ready && options->capture)
        is_ready = (inputs.capture = capture_open(options->capture, options->anonymize, &error));
    int status = EXIT_USAGE;
    if (is_ready) {
        const ScanRequest request = sole ? (ScanRequest){0} : request_for(command, &run);
        warn_of_idle_sample(command, &request, sole);
        status = sole ? sole->action->take_over(for_task(&run, sole))
                      : run_together(command, &run, &request);
    } else {
        print_error("%s", error.text);
    }
    if (!capture_close(inputs.capture, &error)) {
        print_error("%s", error.text);
        status = EXIT_USAGE;
    } else if (inputs.capture && options->anonymize) {
        print_mapping_note(options->capture);
    }
    strings_free(&run.remarks);
    return status;
}
