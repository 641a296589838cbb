/* --local: this host's devices. */
#include "src/cli/action.h"

#include "report/reports.h"
#include "src/cli/audit.h"
#include "topo/parts/local.h"

static SETTER(add_area)
{
    options->named_areas |= AREA_BIT(LOCAL);
    return true;
}

static void run_local(Run *run)
{
    const LocalState *local = fabric_local(run->fabric);
    run_require(run, PART_LOCAL);
    if ((run->fabric->parts & PART_LOCAL) && !local->devices.count)
        print_error("no RDMA device%s was found.\nLoad the adapter's driver and ib_uverbs, and "
                    "install its provider (ibverbs-providers).",
                    run->options->device ? " of that name" : "");
    run->incomplete |= !local->devices.count || !local_is_complete(local);
    report_local(&run->output, run->fabric);
    if (!(run->traits & ACTION_AUDITS))
        run_audit(run);
}

static const Option rows[] = {
    {"local", 0, NULL, SECTION_ACTIONS, add_area,
     .help = "this host's verbs devices, ports and GIDs"},
    {0},
};

const Action action_local = {
    .options = rows,
    .traits = ACTION_REPORTS | ACTION_OF_ALL_PORTS,
    .needs = PART_LOCAL,
    .run = run_local,
};
