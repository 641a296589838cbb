/* --summary: the fabric in a few lines. */
#include "src/cli/action.h"

#include "report/reports.h"

static void summarise(Run *run)
{
    run_require(run, PART_TOPOLOGY | (run->fabric->parts & PART_SMS));
    report_summary(&run->output, run->fabric);
}

static const Option rows[] = {
    {"summary", 0, NULL, SECTION_ACTIONS, NULL,
     .help = "counts, rates, subnet managers and LID use"},
    {0},
};

const Action action_summary = {
    .options = rows,
    .traits = ACTION_SCANS | ACTION_REPORTS,
    .needs = PART_SMS,
    .run = summarise,
};
