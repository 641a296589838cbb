/* --bandwidth: what the fabric allows a job. */
#include "src/cli/action.h"

#include "report/reports.h"
#include "src/actions/selecting.h"
#include "topo/select/selector_index.h"

static void add_needs(const Run *run, ScanNeeds *needs)
{
    needs->for_checks |= PART_ROUTES & ~run->options->left_out;
}

static ExitStatus prepare(Run *run, Error *error)
{
    return require_matching_host(run, NULL, error);
}

static void predict(Run *run)
{
    const Fabric *fabric = run->fabric;
    const Selectors *match = &run->options->query.match;
    AUTO_FREE bool *selected = match->count ? nodes_selected(fabric, match) : NULL;
    const Bandwidth bandwidth = bandwidth_predict(fabric, selected);
    const Prediction *all = bandwidth.patterns[PATTERN_BISECTION].under;
    run_require(run, PART_TOPOLOGY);
    report_bandwidth(&run->output, fabric, &bandwidth);
    if (bandwidth.inactive)
        run_remark(run, label("left out %s without an Active link to a switch",
                              counted(bandwidth.inactive, "port").text));
    if (bandwidth.ports < 2)
        run_remark(run, label("a prediction needs two host ports"));
    else if (!all[ROUTING_ADAPTIVE].is_known)
        run_remark(run, label("the source lacks the rate of a link that the flows use"));
    else if (bandwidth.has_tables && !all[ROUTING_TABLES].is_known)
        run_remark(run, label("the source lacks table entries that the flows use"));
    run->incomplete |=
        !all[ROUTING_ADAPTIVE].is_known || (bandwidth.has_tables && !all[ROUTING_TABLES].is_known);
    for (TrafficPattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        run->found |= pattern_prediction(&bandwidth.patterns[pattern])->lost != 0;
}

static const Option rows[] = {
    {"bandwidth", 0, NULL, SECTION_ACTIONS, NULL,
     .help = "predict the bandwidth of the --match hosts, or of all"},
    {0},
};

const Action action_bandwidth = {
    .options = rows,
    .traits = ACTION_SCANS | ACTION_REPORTS | ACTION_MATCHES,
    .add_needs = add_needs,
    .prepare = prepare,
    .run = predict,
};
