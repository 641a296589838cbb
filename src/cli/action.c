#include "src/cli/action.h"

#include "base/files.h"
#include "report/output/output.h"
#include "report/reports.h"
#include "topo/parts/registry.h"

void run_remark(Run *run, Label remark)
{
    strings_add(&run->remarks, "%s", remark.text);
    print_error("%s", remark.text);
}

void run_require(Run *run, Parts parts)
{
    const Parts missing = parts & ~run->fabric->parts;
    run->needed |= parts;
    run->missing |= missing;
    run->incomplete |= missing != 0;
    if (missing)
        run_remark(run, label("the source has no data on the %s", part_name(missing & -missing)));
}

void run_say_holes(const Run *run, const Fabric *fabric, Parts needs, const char *prefix)
{
    fflush(stdout);
    report_holes(
        &(Output){.stream = stderr, .format = &format_text, .verbose = run->options->verbose},
        fabric, (HoleFilter){needs, .shown = fabric == run->fabric ? run->holes_shown : 0}, prefix);
}

bool check_anonymize_path(const Options *options, const char *path, Error *error)
{
    return !options->anonymize || !is_stream(path) ||
           FAIL(error, "--anonymize needs a regular file, beside which the mapping is written");
}

SITE_USE(site_use_all)
{
    return (SiteUse){~0U, .audits_all = true};
}

SITE_USE(site_use_plan)
{
    return (SiteUse){.inputs = AREA_BIT(PLAN)};
}

SITE_USE(site_use_map)
{
    return (SiteUse){.inputs = AREA_BIT(PLAN) | AREA_BIT(BASELINE)};
}
