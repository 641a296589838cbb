/* --summary: the fabric in a few lines. */
#include "src/cli/action.h"

#include "report/reports.h"

static void add_needs(const void *state, const Run *run, ScanNeeds *needs)
{
    (void)state, (void)run;
    needs->whole |= PART_SMS;
}

static void summarise(void *state, Run *run)
{
    (void)state;
    run_require(run, PART_TOPOLOGY | (run->fabric->parts & PART_SMS));
    run->shape_shown = true;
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
    .add_needs = add_needs,
    .run = summarise,
};
