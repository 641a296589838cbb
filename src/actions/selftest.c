/* --selftest: proves that RDMA works on this host. */
#include "src/cli/action.h"

#include "mad/local/local.h"
#include "report/reports.h"
#include "topo/parts/local.h"

static bool validate(const Run *run, Error *error)
{
    return source_is_live(run->options) ||
           FAIL(error, "--selftest tests this host, and cannot be used with --load");
}

static void run_selftest(Run *run)
{
    AUTO_FREE SelftestSteps steps =
        selftest_run(fabric_local(run->fabric), run->options->device, run->options->port);
    if (!steps.count)
        print_error(
            "verbs has no device and port to test.\nLoad the adapter's driver and ib_uverbs, "
            "install its provider (ibverbs-providers), and check -C and -P.");
    if (steps.count || output_form(&run->output) == FORM_TREE)
        report_selftest(&run->output, &steps);
    run->incomplete |= !steps.count;
    ARRAY_EACH (const SelftestStep, step, steps)
        run->found |= step->status == STEP_FAILED;
}

static const Option rows[] = {
    {"selftest", 0, NULL, SECTION_ACTIONS, NULL, .help = "test that RDMA works on this host"},
    {0},
};

const Action action_selftest = {
    .options = rows,
    .traits = ACTION_REPORTS | ACTION_OF_ALL_PORTS,
    .validate = validate,
    .needs = PART_LOCAL,
    .run = run_selftest,
};
