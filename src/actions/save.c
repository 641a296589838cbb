/* --save: writes a snapshot. */
#include "src/cli/action.h"

#include "base/files.h"
#include "base/new_file.h"
#include "io/snapshot/snapshot.h"
#include "src/cli/signals.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    const char *path;
} Save;

static bool validate(const Run *run, Error *error)
{
    const bool is_output_taken = (run->others.any & (ACTION_REPORTS | ACTION_EXPORTS)) ||
                                 run->options->format->form != FORM_PROSE;
    return !is_output_taken || !is_standard_output(((const Save *)run->state)->path) ||
           FAIL(error, "--save - writes to standard output, so it combines with no other action");
}

static bool check_path(const Run *run, Error *error)
{
    const char *path = ((const Save *)run->state)->path;
    if (!strcmp(path, "-") && isatty(STDOUT_FILENO))
        return FAIL(error, "--save - would write a binary file to the terminal");
    return check_anonymize_path(run->options, path, error) && new_file_possible(path, error);
}

static void add_needs(const Run *run, ScanNeeds *needs)
{
    (void)run;
    needs->whole |= needs->usual;
}

static ExitStatus save(Run *run, Error *error)
{
    const char *path = ((const Save *)run->state)->path;
    signals_catch();
    const bool saved = (run->options->anonymize ? snapshot_write_anonymized : snapshot_write)(
        run->fabric, run->options->left_out, path, error);
    signals_release();
    if (saved && run->options->anonymize)
        print_mapping_note(path);
    run->needed |= run->fabric->parts & ~run->options->left_out;
    return saved ? EXIT_DONE : EXIT_USAGE;
}

static void report(Run *run)
{
    output_member(&run->output, "saved", json_string(((const Save *)run->state)->path));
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
