/* --explain: what a rule means. */
#include "src/cli/action.h"

#include "report/reports.h"
#include "src/cli/options.h"

#include <string.h>

typedef struct {
    const Rule *rule; /* NULL for all */
} Explain;

static SETTER(set_rule)
{
    Explain *explain = field;
    explain->rule = NULL;
    return !strcmp(value, "all") || (explain->rule = rule_find(value, error));
}

static void explain(Run *run)
{
    report_explanation(&run->output, ((const Explain *)run->state)->rule);
}

static const Option rows[] = {
    {"explain", 0, "RULE", SECTION_ACTIONS, set_rule,
     .help = "what a finding means and what to do; all lists rules", .choices = list_rules},
    {0},
};

const Action action_explain = {
    .options = rows,
    .traits = ACTION_REPORTS | ACTION_IS_OFFLINE,
    .state_size = sizeof(Explain),
    .run = explain,
};
