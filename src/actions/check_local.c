/* --check-local: this host's ports, for a Slurm prolog or NHC. */
#include "src/cli/action.h"

#include "analysis/checks/host_ports.h"
#include "mad/local/host_ports.h"
#include "mad/scan/first_hop.h"
#include "report/reports.h"
#include "src/cli/audit.h"
#include "topo/plan/cabling_plan.h"

#include <unistd.h>

static SETTER(set_count)
{
    HostExpectations *wanted = field;
    wanted->has_count = true;
    return read_bounded(value, 0, PORT_NUMBER_MAX, &wanted->count, error);
}

static SETTER(set_rate)
{
    return planned_rate_parse(value, &((HostExpectations *)field)->rate) ||
           FAIL(error, "'%s' is not a rate such as 4xNDR, HDR100 or 400", value);
}

static SITE_USE(site_use)
{
    return (SiteUse){.inputs = AREA_BIT(BASELINE)};
}

static bool validate(const Run *run, Error *error)
{
    return (!run->others.any && source_is_live(run->options)) ||
           FAIL(error, "--check-local looks at this host now, so it combines with no other action, "
                       "and not with --load");
}

static void check_local(Run *run)
{
    const Options *options = run->options;
    AUTO(host_ports_free) HostPorts host = host_ports_read(options->device, options->port);
    if (geteuid() == 0)
        first_hops_read(&host, live_engine_options(options, run->inputs), &run->inputs->names);
    HostExpectations wanted = *(const HostExpectations *)run->state;
    wanted.host = &host;
    wanted.baseline = run->inputs->of_area[AREA_BASELINE];
    wanted.is_partial = options->device || options->port;

    AuditRequest request = audit_request(options, run->inputs, 0);
    request.areas = AREA_BIT(HOST_PORTS);
    request.inputs[AREA_HOST_PORTS] = &wanted;
    AUTO(document_free) Document document = document_make(run->fabric, &request);
    run->found |= document.verdict == VERDICT_FAIL;
    run->incomplete |= !document.audit.complete;
    run->site_is_shown = output_form(&run->output) == FORM_PROSE;
    if (run->site_is_shown)
        report_drain_reason(&run->output, &document);
    else
        report_audit(&run->output, &document);
    for (size_t i = 0; output_form(&run->output) == FORM_ROWS && i < document.not_checked.count;
         i++)
        print_error("%s", document.not_checked.items[i]);
}

static const Option rows[] = {
    {"check-local", 0, NULL, SECTION_ACTIONS, NULL,
     .help = "check this host's ports and their first hop, in one line"},
    {"expect-ports", 0, "N", SECTION_REPORTS, set_count,
     .help = "for --check-local: the number of ports that must be Active"},
    {"expect-rate", 0, "RATE", SECTION_REPORTS, set_rate,
     .help = "for --check-local: the minimum rate, such as 4xNDR or 400"},
    {0},
};

const Action action_check_local = {
    .options = rows,
    .stray = "--expect-ports and --expect-rate need --check-local",
    .traits =
        ACTION_REPORTS | ACTION_TAKES_AUDIT_FILES | ACTION_OF_ALL_PORTS | ACTION_NEEDS_ONLY_CABLES,
    .state_size = sizeof(HostExpectations),
    .site_use = site_use,
    .validate = validate,
    .run = check_local,
};
