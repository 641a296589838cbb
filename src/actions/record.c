/* --record: prints events as they happen. */
#include "src/cli/action.h"

#include "base/limits.h"
#include "base/parse.h"
#include "io/journal/recording.h"
#include "src/cli/inputs.h"
#include "src/cli/signals.h"
#include "src/record/recorder.h"

#include <string.h>
#include <unistd.h>

#define DEFAULT_INTERVAL_MS 1000
#define DEFAULT_BUDGET (1024 * MIB)

typedef struct {
    const char *directory;
    Millis duration, snapshot_interval; /* 0 if not given */
    uint64_t budget_bytes;
} RecordState;

static SETTER(set_budget)
{
    static const char units[] = "KMGT";
    const char *at = value;
    uint64_t amount;
    const bool has_amount = take_decimal(&at, UINT32_MAX, &amount) && amount;
    const char *unit = *at ? strchr(units, *at & ~0x20) : NULL;
    if (!has_amount || (*at && (!unit || !*unit || at[1])) ||
        __builtin_mul_overflow(amount, unit ? 1ULL << 10 * (unit - units + 1) : 1,
                               (uint64_t *)field))
        return FAIL(error, "'%s' is not a size like 500M or 2G", value);
    return true;
}

static bool validate(const Run *run, Error *error)
{
    if (run->others.any || !source_is_live(run->options))
        return FAIL(
            error,
            "--record watches the live fabric, and combines with neither --load nor other actions");
    if (run->options->left_out & PART_ROUTES)
        return FAIL(error, "--record cannot do with --no-routes: it verifies them");
    return run->options->format->form != FORM_ROWS ||
           FAIL(error, "--record cannot do with CSV; use text or --json");
}

static char *format_for_people(const Event *event)
{
    Text line = {0};
    text_add(&line, "%s  %-19s %s\n", time_label(event->time).text, event_kind_name(event->kind),
             event->detail);
    return text_release(&line);
}

static int run_recorder(const Run *run)
{
    const Options *options = run->options;
    const RecordState *record_state = run->state;

    const RecorderOptions recorder = {
        .directory = record_state->directory,
        .interval = options->interval ? options->interval : DEFAULT_INTERVAL_MS,
        .duration = record_state->duration,
        .snapshot_interval = record_state->snapshot_interval,
        .budget_bytes = record_state->budget_bytes ? record_state->budget_bytes : DEFAULT_BUDGET,
        .port = live_port_choice(options, run->inputs),
        .engine = live_engine_options(options, run->inputs),
        .scan = live_full_request(options, run->inputs),
        .print_fd = STDOUT_FILENO,
        .print_format = options->format->form == FORM_TREE ? journal_format : format_for_people,
    };
    if (options->site_name)
        print_error("site %s", site_label(options).text);
    Error error;
    signals_catch();
    const RecorderResult result = recorder_run(&recorder, &error);
    signals_release();
    if (result == RECORDED)
        return EXIT_DONE;
    print_error("%s", error.text);
    return result == RECORD_NO_FABRIC ? EXIT_UNKNOWN : EXIT_USAGE;
}

#define AT(member) offsetof(RecordState, member)

static const Option rows[] = {
    {"record", 0, "DIR", SECTION_ACTIONS, set_text, AT(directory),
     .help = "watch the fabric, and record its events and snapshots"},
    {"duration", 0, "SECONDS", SECTION_RECORDING, set_seconds, AT(duration),
     .help = "stop after this long"},
    {"snapshot-interval", 0, "SECONDS", SECTION_RECORDING, set_seconds, AT(snapshot_interval),
     .help = "between routine snapshots (60, more if scans are slow)"},
    {"max-size", 0, "SIZE", SECTION_RECORDING, set_budget, AT(budget_bytes),
     .help = "disk space for the snapshots and the journal (1G)"},
    {0},
};

const Action action_record = {
    .options = rows,
    .stray = "--duration, --snapshot-interval and --max-size need --record DIR",
    .state_size = sizeof(RecordState),
    .validate = validate,
    .take_over = run_recorder,
};
