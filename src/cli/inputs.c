#include "src/cli/inputs.h"

#include "base/files.h"
#include "io/load/load.h"
#include "io/load/site_files.h"
#include "io/plan/cabling_file.h"
#include "io/plan/guid2lid_file.h"
#include "io/plan/lid_plan_file.h"
#include "io/plan/partition_plan_file.h"
#include "src/cli/messages.h"
#include "topo/parts/counters.h"

const Fabric *inputs_load(const Inputs *inputs, const char *const *paths, size_t count,
                          Error *error)
{
    Strings notes = {0};
    const Fabric *fabric = load_paths(paths, count, &inputs->names, &notes, error);
    print_notes(&notes);
    return fabric;
}

static bool read_site_files(const Options *options, Inputs *inputs, Error *error)
{
    Strings warnings = {0};
    const bool were_read =
        site_read_names(options->name_map, &inputs->names, &warnings, error) &&
        site_read_thresholds(options->threshold_file, &inputs->thresholds, &warnings, error) &&
        (options->load.count ||
         site_read_config(options->config, &inputs->config, &warnings, error));
    print_notes(&warnings);
    return were_read;
}

static bool read_baseline(const char *path, Inputs *inputs, Error *error)
{
    /* Replaced by the fabric as it is now, it would never show the fault again. */
    file_protect_path(path);
    inputs->baseline = inputs_load(inputs, &path, 1, error);
    return inputs->baseline &&
           ((inputs->baseline->parts & PART_TOPOLOGY) ||
            FAIL(error, "%s holds no topology, so it cannot be a baseline", path));
}

static bool read_cabling_plans(const Options *options, Inputs *inputs, Error *error)
{
    Strings notes = {0};
    bool is_read = true;
    ARRAY_EACH (const char *const, path, options->cabling_plans)
        is_read =
            is_read && cabling_plan_read(*path, &inputs->names, &inputs->cabling, &notes, error);
    print_notes(&notes);
    return is_read;
}

bool inputs_read(const Options *options, Inputs *inputs, Error *error)
{
    inputs->thresholds = thresholds_default();
    return (!options->plan || (inputs->plan = lid_plan_read(options->plan, error))) &&
           (!options->partitions ||
            (inputs->partitions = partition_plan_read(options->partitions, error))) &&
           read_site_files(options, inputs, error) &&
           (!options->guid2lid || guid2lid_read(options->guid2lid, &inputs->guid2lid, error)) &&

           read_cabling_plans(options, inputs, error) &&
           (!options->baseline || read_baseline(options->baseline, inputs, error)) &&
           (!options->diff || (inputs->old = inputs_load(inputs, &options->diff, 1, error)));
}

void inputs_free(Inputs *inputs)
{
    name_map_free(&inputs->names);
    lid_plan_free(inputs->plan);
    partition_plan_free(inputs->partitions);
    guid2lid_free(&inputs->guid2lid);
    fabric_free(inputs->old);
    fabric_free(inputs->baseline);
    cabling_plan_free(&inputs->cabling);
}
