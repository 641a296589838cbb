#include "src/cli/inputs.h"

#include "base/files.h"
#include "io/load/diags_files.h"
#include "io/load/load.h"
#include "src/cli/messages.h"
#include "topo/parts/counters.h"

static void keep_notes(Inputs *inputs, Strings *notes)
{
    ARRAY_EACH (char *const, note, *notes)
        strings_add(&inputs->notes, "%s", *note);
    print_notes(notes);
}

const Fabric *inputs_load(Inputs *inputs, const char *const *paths, size_t count, Error *error)
{
    Strings notes = {0};
    const Fabric *fabric = load_paths(paths, count, &inputs->names, &notes, error);
    keep_notes(inputs, &notes);
    return fabric;
}

static bool read_diags_files(const Options *options, Inputs *inputs, Error *error)
{
    Strings warnings = {0};
    const bool were_read =
        diags_read_names(options->name_map, &inputs->names, &warnings, error) &&
        diags_read_thresholds(options->threshold_file, &inputs->thresholds, &warnings, error) &&
        ((!source_is_live(options) && !(options->config && file_exists(options->config))) ||
         diags_read_config(options->config, &inputs->config, &warnings, error));
    keep_notes(inputs, &warnings);
    return were_read;
}

static bool read_area_inputs(const Options *options, Parts parts, Inputs *inputs, Error *error)
{
    for (Area area = 0; area < AREA_COUNT; area++) {
        if (!options->area_paths[area].count)
            continue;
        Strings notes = {0};
        inputs->of_area[area] = area_kind(area)->input.read(&options->area_paths[area],
                                                            &inputs->names, parts, &notes, error);
        keep_notes(inputs, &notes);
        if (!inputs->of_area[area] && options->site_lines[area] &&
            options->area_paths[area].count == 1)
            return FAIL(error, "%s:%u: %s", options->site_path, options->site_lines[area],
                        error->text);
        if (!inputs->of_area[area])
            return false;
    }
    return true;
}

static bool read_replay(const char *path, Inputs *inputs, Error *error)
{
    Strings notes = {0};
    inputs->replay = replay_read(path, &notes, error);
    keep_notes(inputs, &notes);
    return inputs->replay;
}

bool inputs_read(const Options *options, Parts parts, Inputs *inputs, Error *error)
{
    inputs->thresholds = thresholds_default();
    return read_diags_files(options, inputs, error) &&
           read_area_inputs(options, parts, inputs, error) &&
           (!options->replay || read_replay(options->replay, inputs, error)) &&
           (!options->diff || (inputs->old = inputs_load(inputs, &options->diff, 1, error)));
}

void inputs_free(Inputs *inputs)
{
    name_map_free(&inputs->names);
    strings_free(&inputs->notes);
    fabric_free(inputs->old);
    replay_free(inputs->replay);
    for (Area area = 0; area < AREA_COUNT; area++)
        if (inputs->of_area[area])
            area_kind(area)->input.free(inputs->of_area[area]);
}
