/* --save: writes a snapshot. */
#include "src/cli/action.h"

#include "base/files.h"
#include "io/snapshot/snapshot.h"
#include "src/cli/signals.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    const char *path;
} Save;

static bool validate(const void *state, const Options *options, OtherActions others, Error *error)
{
    const bool is_output_taken =
        (others.any & (ACTION_REPORTS | ACTION_EXPORTS)) || options->format->form != FORM_PROSE;
    return !is_output_taken || !is_standard_output(((const Save *)state)->path) ||
           FAIL(error, "--save - writes to standard output, so it combines with no other action");
}

static bool check_path(void *state, const Run *run, Error *error)
{
    (void)run;
    const char *path = ((const Save *)state)->path;
    if (!strcmp(path, "-") && isatty(STDOUT_FILENO))
        return FAIL(error, "--save - would write a binary file to the terminal");
    return new_file_possible(path, error);
}

static void add_needs(const void *state, const Run *run, ScanNeeds *needs)
{
    (void)state, (void)run;
    needs->whole |= needs->usual;
}

static ExitStatus save(void *state, Run *run, Error *error)
{
    signals_catch();
    const bool saved =
        snapshot_write(run->fabric, run->options->left_out, ((const Save *)state)->path, error);
    signals_release();
    run->needed |= run->fabric->parts & ~run->options->left_out;
    return saved ? EXIT_DONE : EXIT_USAGE;
}

static void report(void *state, Run *run)
{
    output_member(&run->output, "saved", json_string(((const Save *)state)->path));
}

static const Option rows[] = {
    {"save", 0, "FILE", SECTION_ACTIONS, set_text, offsetof(Save, path),
     .help = "write a snapshot"},
    {0},
};

const Action action_save = {
    .options = rows,
    .traits = ACTION_SCANS | ACTION_SAVES,
    .state_size = sizeof(Save),
    .validate = validate,
    .read_inputs = check_path,
    .add_needs = add_needs,
    .prepare = save,
    .run = report,
};
