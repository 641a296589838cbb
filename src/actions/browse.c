/* --browse: gives the browser its source, which is the live fabric or what --load names. */
#include "src/cli/action.h"

#include "io/journal/recording.h"
#include "io/load/load.h"
#include "mad/read/own_drops.h"
#include "src/cli/audit.h"
#include "src/cli/inputs.h"
#include "src/cli/signals.h"
#include "ui/browser.h"

#include <string.h>

#define SAMPLE_LEAST_MS 500

typedef struct {
    const Options *options;
    Inputs *inputs;
    Session session;
    Progress progress;
    atomic_bool cancelled;
    bool has_scanned;
    Map own_drops;
} Origin;

static bool open_session(Origin *origin, Error *error)
{
    const PortChoice choice = live_port_choice(origin->options, origin->inputs);
    EngineOptions engine = live_engine_options(origin->options, origin->inputs);
    engine.stop = &origin->cancelled;
    return session_open(&origin->session, &choice, &engine, error);
}

static bool keep_session(Origin *origin, Error *error)
{
    if (origin->session.engine && engine_has_failed(origin->session.engine))
        session_close(&origin->session);
    return origin->session.engine || open_session(origin, error);
}

static const Fabric *remember_drops(Origin *origin, const Fabric *fabric)
{
    if (fabric)
        own_drops_remember(&origin->own_drops, fabric);
    return fabric;
}

/* The first scan is shown as soon as it can be, unless --sample is given. Later ones measure the
 * traffic too, so that it does not leave the screen. */
static const Fabric *fetch_live(void *context, Error *error)
{
    Origin *origin = context;
    if (!keep_session(origin, error))
        return NULL;
    ScanRequest request = live_full_request(origin->options, origin->inputs);
    request.parts |= audit_parts(origin->options);
    request.progress = &origin->progress;
    request.own_drops = &origin->own_drops;
    request.parts |= (origin->has_scanned || request.sample_ms) && (request.parts & PART_TRAFFIC)
                         ? PART_SAMPLES
                         : 0U;
    request.sample_ms = request.sample_ms ? request.sample_ms : SAMPLE_LEAST_MS;
    origin->has_scanned = true;
    return remember_drops(origin, scan_fabric(origin->session.engine, &request, error));
}

static const Fabric *recount_live(void *context, const Fabric *earlier, Error *error)
{
    Origin *origin = context;
    if (!keep_session(origin, error))
        return NULL;
    return remember_drops(origin, scan_counters(origin->session.engine, earlier, SAMPLE_LEAST_MS,
                                                &origin->progress, error));
}

static Label live_progress(void *context, double *fraction)
{
    const Progress *progress = &((Origin *)context)->progress;
    const unsigned total = progress->total;
    *fraction = total ? (double)progress->done / total : -1;
    return progress_label(progress);
}

static void cancel_live(void *context)
{
    ((Origin *)context)->cancelled = true;
}

static const Fabric *fetch_files(void *context, Error *error)
{
    const Origin *origin = context;
    AUTO(strings_free) Strings notes = {0};
    return load_paths(origin->options->load.items, origin->options->load.count,
                      &origin->inputs->names, &notes, error);
}

static Source file_source(Origin *origin)
{
    const Options *options = origin->options;
    Source source = {fetch_files, .context = origin};
    ARRAY_EACH (const char *const, path, options->load)
        if (!strcmp(*path, "-"))
            source.fetch = NULL;
    const char *first = options->load.items[0], *slash = strrchr(first, '/');
    TEXT_COPY_PRINTABLE(source.name.text, !strcmp(first, "-") ? "standard input"
                                          : slash && slash[1] ? slash + 1
                                                              : first);
    return source;
}

/* What can fail at once fails before the screen is taken over. */
static ExitStatus open_source(Origin *origin, BrowserOptions *browser, Error *error)
{
    const Options *options = origin->options;
    if (options->load.count) {
        browser->source = file_source(origin);
        browser->recording =
            recording_exists(options->load.items[0]) ? options->load.items[0] : NULL;
        browser->fabric =
            inputs_load(origin->inputs, options->load.items, options->load.count, error);
        return browser->fabric ? EXIT_DONE : EXIT_USAGE;
    }
    if (!open_session(origin, error))
        return EXIT_UNKNOWN;
    const Transport *transport = origin->session.transport;
    browser->source = (Source){fetch_live,
                               recount_live,
                               live_progress,
                               cancel_live,
                               origin,
                               label("%s %s:%u", transport->is_replay ? "replay" : "live",
                                     transport->device, transport->port)};
    return EXIT_DONE;
}

static int run_browser(const Run *run)
{
    const Options *options = run->options;
    Origin origin = {.options = options, .inputs = run->inputs};
    BrowserOptions browser = {
        .old = run->inputs->old,
        .old_name = options->diff,
        .names = &run->inputs->names,
        .audit = audit_request(options, run->inputs,
                               areas_of_use(AREA_USUALLY) | AREA_BIT(LOCAL) | AREA_BIT(TOPOLOGY) |
                                   areas_asked_for(options) |
                                   (run->inputs->of_area[AREA_PLAN] ? AREA_BIT(PLAN) : 0)),
        .refresh_interval = options->interval,
        .stop = signals_stop_flag(),
    };
    browser.audit.is_terse = true;      /* the overview has its own line for the shape */
    browser.audit.wants_growth = false; /* the first scan has no second sample */
    Error error;
    ExitStatus status = open_source(&origin, &browser, &error);
    if (status == EXIT_DONE) {
        run->inputs->old = NULL;
        signals_catch();
        const BrowseResult result = browse(&browser, &error);
        signals_release();
        status = result == BROWSED            ? EXIT_DONE
                 : result == BROWSE_NO_FABRIC ? EXIT_UNKNOWN
                                              : EXIT_USAGE;
    }
    if (status != EXIT_DONE)
        print_error("%s", error.text);
    session_close(&origin.session);
    map_free(&origin.own_drops);
    return signals_caught() ? EXIT_SIGNAL_BASE + signals_caught() : (int)status;
}

static bool validate(const Run *run, Error *error)
{
    if (!query_is_empty(&run->options->query))
        return FAIL(error, "in the browser, f filters and s sorts; leave out --match and the like");
    return ((run->others.all & ACTION_IN_BROWSER) && run->options->format->form == FORM_PROSE) ||
           FAIL(error, "--browse combines with no action but --diff and the checks");
}

static const Option rows[] = {
    {"browse", 0, NULL, SECTION_ACTIONS, NULL,
     .help = "the browser, also with --diff OLD or any check"},
    {0},
};

const Action action_browse = {
    .options = rows,
    .traits = ACTION_TAKES_AUDIT_FILES,
    .site_use = site_use_all,
    .validate = validate,
    .take_over = run_browser,
};
