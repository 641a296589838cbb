/* --init-site: writes a site file, and a baseline and plans that today's fabric passes. */
#include "src/cli/action.h"

#include "base/files.h"
#include "base/new_file.h"
#include "io/load/site_file.h"
#include "io/snapshot/snapshot.h"
#include "report/export/export.h"
#include "report/output/json_values.h"
#include "src/cli/signals.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DIRECTORY_MODE 0755
#define DEFAULT_LINK "default.conf"

typedef enum { FILE_BASELINE, FILE_PLAN, FILE_CABLING, FILE_SITE, FILE_COUNT } SiteMember;

static const char *const file_names[FILE_COUNT] = {"good.fab", "plan.conf", "cables.csv",
                                                   "site.conf"};

typedef struct {
    const char *directory;
    char *paths[FILE_COUNT];
    bool is_written[FILE_COUNT];
    bool is_default;
} NewSite;

static bool validate(const Run *run, Error *error)
{
    return !run->others.any || FAIL(error, "--init-site combines with no other action");
}

static bool is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static bool make_directory(const char *path, Error *error)
{
    AUTO_FREE char *parent = mem_copy_text(path);
    for (char *slash = parent; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(parent, DIRECTORY_MODE);
    }
    return is_directory(path) || mkdir(path, DIRECTORY_MODE) == 0 ||
           FAIL(error, "cannot make the directory %s: %s", path, strerror(errno));
}

static bool check_paths(const Run *run, Error *error)
{
    NewSite *site = run->state;
    for (SiteMember file = FILE_COUNT; file--;) {
        site->paths[file] = path_join(site->directory, file_names[file]);
        if (is_taken(site->paths[file]))
            return FAIL(error,
                        "%s exists, and --init-site never overwrites; choose another directory",
                        site->paths[file]);
    }
    return make_directory(site->directory, error) &&
           new_file_possible(site->paths[FILE_SITE], error);
}

/* A draft that this fabric does not allow is left out, with a remark. */
static bool write_draft(Run *run, SiteMember file, ExportWriter *write, Error *error)
{
    NewSite *site = run->state;
    AUTO_FREE char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        out_of_memory();
    AUTO(document_free) Document document = document_make(run->fabric, &(AuditRequest){.areas = 0});
    Strings notes = {0};
    const ExportResult result = write(
        &(Export){run->fabric, &document, out, .notes = &notes, .trusts_unnamed = true}, error);
    fclose(out);
    print_notes(&notes);
    if (result != EXPORT_WRITTEN) {
        run_remark(run, label("%s was not written: %s", file_names[file], error->text));
        return true;
    }
    return site->is_written[file] = file_write_text(site->paths[file], text, error);
}

static void add_setting(Text *text, const char *comment, bool is_on, const char *key,
                        const char *value)
{
    text_add(text, "%s%s%s%-10s = %s\n", *comment ? "\n" : "", comment, is_on ? "" : "# ", key,
             value);
}

static bool write_site_file(const Run *run, const char *name, Error *error)
{
    const NewSite *site = run->state;
    const Options *options = run->options;
    const ScanInfo *scan = &run->fabric->scan;
    const bool is_live = source_is_live(options);
    AUTO(text_free) Text text = {0};
    text_add(
        &text,
        "# A site file for fabscan. Any long option may be a key, and paths start at this file.\n");
    add_setting(&text, "# Reports and metrics carry this name.\n", true, "name",
                replace_characters(name, "#\"", '_').text);
    add_setting(&text,
                "# The local port that leads to this fabric. --check-local does not use it.\n",
                is_live, "ca", is_live ? scan->device : "mlx5_0");
    add_setting(&text, "", is_live, "port", label("%u", is_live ? scan->device_port : 1).text);
    AUTO_FREE char *name_map = options->name_map ? realpath(options->name_map, NULL) : NULL;
    if (name_map)
        add_setting(&text, "# The plans use these names.\n", true, "node-name-map",
                    label("\"%s\"", name_map).text);
    add_setting(&text, "# A known-good snapshot. After an intended change, renew it with --save.\n",
                true, "baseline", file_names[FILE_BASELINE]);
    add_setting(&text, "# Which LIDs each class of ports may have.\n", site->is_written[FILE_PLAN],
                "plan", file_names[FILE_PLAN]);
    add_setting(&text, "# Where each cable belongs.\n", site->is_written[FILE_CABLING], "cabling",
                file_names[FILE_CABLING]);
    add_setting(&text, "# The master SM's partitions, and copies of a standby's files.\n", false,
                "partitions", "/etc/opensm/partitions.conf");
    add_setting(&text, "", false, "sm-files", "mgmt2=/srv/sm/mgmt2");
    add_setting(&text, "# Known faults, one on each line. The date and the reason are optional.\n",
                false, "ignore", "switch-missing:spine3 until 2027-01-05 \"RMA 8812\"");
    return file_write_text(site->paths[FILE_SITE], text_of(&text), error);
}

static bool is_same_file(const char *a, const char *b)
{
    AUTO_FREE char *left = realpath(a, NULL), *right = realpath(b, NULL);
    return left && right && !strcmp(left, right);
}

static bool write_files(Run *run, Error *error)
{
    NewSite *site = run->state;
    const bool is_top = is_same_file(site->directory, site_directory());
    /* No audit compares tables with the baseline's, and without them it loads faster. */
    site->is_written[FILE_BASELINE] =
        snapshot_write(run->fabric, PART_ROUTES | PART_LOCAL, site->paths[FILE_BASELINE], error);
    site->is_written[FILE_SITE] =
        site->is_written[FILE_BASELINE] && write_draft(run, FILE_PLAN, export_lid_plan, error) &&
        write_draft(run, FILE_CABLING, export_cabling, error) &&
        write_site_file(run, is_top ? "default" : site_default_name(site->paths[FILE_SITE]).text,
                        error);
    AUTO_FREE char *usual = site_file_path("default");
    if (site->is_written[FILE_SITE] && is_top && !is_taken(usual) &&
        symlink(file_names[FILE_SITE], usual) != 0)
        run_remark(run, label("%s was not made: %s", usual, strerror(errno)));
    site->is_default = is_same_file(usual, site->paths[FILE_SITE]);
    return site->is_written[FILE_SITE];
}

static ExitStatus write_site(Run *run, Error *error)
{
    NewSite *site = run->state;
    if (!(run->fabric->parts & PART_TOPOLOGY) || fabric_may_hide_nodes(run->fabric)) {
        run_say_holes(run, run->fabric, PART_TOPOLOGY, "fabscan: ");
        return FAIL_WITH(EXIT_UNKNOWN, error,
                         "a part of the fabric could not be read, so no site was written: it would "
                         "lack that part");
    }
    signals_catch();
    const bool is_written = write_files(run, error);
    for (SiteMember file = 0; !is_written && file < FILE_COUNT; file++)
        if (site->is_written[file])
            unlink(site->paths[file]);
    signals_release();
    return is_written ? EXIT_DONE : EXIT_USAGE;
}

static void report(Run *run)
{
    const NewSite *site = run->state;
    AUTO(strings_free) Strings written = {0};
    Join names = {.last_separator = " and "};
    for (SiteMember file = 0; file < FILE_COUNT; file++) {
        if (site->is_written[file]) {
            strings_add(&written, "%s", site->paths[file]);
            join_add(&names, "%s", file_names[file]);
        }
    }
    output_member(&run->output, "written", sentences_json(&written));
    AUTO_FREE char *directory = text_printable(site->directory);
    output_print(&run->output, "Wrote %s in %s.\nNext: fabscan %s--check\n",
                 join_label(&names).text, directory,
                 site->is_default ? "" : label("--site %s ", ARRAY_LAST(written)).text);
    if (!site->is_default)
        output_print(&run->output,
                     "To make it the default site, link %s/" DEFAULT_LINK
                     " to site.conf, or set FABSCAN_SITE.\n",
                     site_directory());
}

static void free_site(void *state)
{
    for (SiteMember file = 0; file < FILE_COUNT; file++)
        free(((NewSite *)state)->paths[file]);
}

static const Option rows[] = {
    {"init-site", 0, "DIR", SECTION_ACTIONS, set_text, offsetof(NewSite, directory),
     .help = "write a site file, with a baseline and plans of the fabric as it is"},
    {0},
};

const Action action_init_site = {
    .options = rows,
    .traits = ACTION_SCANS | ACTION_REPORTS | ACTION_MAKES_SITE,
    .state_size = sizeof(NewSite),
    .validate = validate,
    .read_inputs = check_paths,
    .needs = PART_SWITCH_INFO | PART_SMS | PART_ERRORS,
    .prepare = write_site,
    .run = report,
    .free = free_site,
};
