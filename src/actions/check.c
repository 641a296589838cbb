/* --check, and the audits against a file. They share one report and one verdict. */
#include "src/cli/action.h"

#include "src/actions/selecting.h"
#include "src/cli/audit.h"

#include <string.h>

static void list_areas(Choices *choices)
{
    for (Area area = 0; area < AREA_COUNT; area++)
        if (area_kind(area)->use != AREA_WITH_INPUT)
            ARRAY_PUSH(*choices, area_kind(area)->name);
    ARRAY_PUSH(*choices, "all");
}

static SETTER(add_areas)
{
    options->other_areas |= value ? 0 : areas_of_use(AREA_USUALLY);
    for (const char *name; (name = strsep(&value, ","));) {
        size_t unused;
        if (!choose("area", name, list_areas, &unused, error))
            return false;
        if (!strcasecmp(name, "all"))
            options->other_areas |= areas_of_use(AREA_USUALLY) | areas_of_use(AREA_WITH_ALL);
        for (Area area = 0; area < AREA_COUNT; area++)
            options->named_areas |= strcasecmp(name, area_kind(area)->name) ? 0 : 1U << area;
    }
    return true;
}

static SITE_USE(site_use)
{
    return options->other_areas ? site_use_all(options, state)
                                : (SiteUse){.inputs = options->named_areas | AREA_BIT(PLAN)};
}

/* An area or an audit that the command line names is wanted for the whole fabric. */
static bool is_bare(const Options *options)
{
    Areas from_site = AREA_BIT(LIDS);
    for (Area area = 0; area < AREA_COUNT; area++)
        from_site |= options->site_lines[area] ? 1U << area : 0;
    return options->other_areas && !(options->other_areas & AREA_BIT(PARTITIONS)) &&
           !(options->named_areas & ~from_site) && !options->left_out && !options->with;
}

static void add_needs(const Run *run, ScanNeeds *needs)
{
    const Areas sampled = audit_sampled_areas(run->options);
    needs->for_checks |=
        audit_parts(run->options) | (sampled & AREA_BIT(COUNTERS) ? PART_SAMPLES : 0);
    needs->request.samples_blocks |= (sampled & AREA_BIT(PHY)) != 0;
    if (needs->is_alone && needs->request.map && is_bare(run->options)) {
        needs->request.job = audit_job(run);
        needs->request.may_be_partial = true;
    }
}

static ExitStatus find_job(Run *run, Error *error)
{
    return audit_job(run) ? require_matching_host(run, run->inputs->of_area[AREA_BASELINE], error)
                          : EXIT_DONE;
}

static bool validate(const Run *run, Error *error)
{
    return !run->options->query.match.count || !(run->others.any & ACTION_EXPORTS) ||
           FAIL(error, "--match does not go with --export");
}

static void check(Run *run)
{
    if (!(run->traits & ACTION_EXPORTS))
        run_audit(run);
}

static const Option rows[] = {
    {"check", 0, "[=AREA,...]", SECTION_ACTIONS, add_areas,
     .help = "{}; the first five by default. all omits phy, and omits failover unless --sm-files "
             "is given",
     .choices = list_areas},

    {0},
};

const Action action_check = {
    .options = rows,
    .traits = ACTION_SCANS | ACTION_REPORTS | ACTION_AUDITS | ACTION_TAKES_AUDIT_FILES |
              ACTION_IN_BROWSER | ACTION_MATCHES,
    .site_use = site_use,
    .add_needs = add_needs,
    .validate = validate,
    .prepare = find_job,
    .run = check,
};
