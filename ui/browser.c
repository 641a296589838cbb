/* The event loop. It waits for a key, for the worker or for the clock, and never for the fabric. */
#include "ui/browser.h"

#include "ui/app.h"
#include "ui/screen/terminal.h"

#include <errno.h>
#include <poll.h>

#define BUSY_REDRAW_MS 100
#define IDLE_REDRAW_MS 1000 /* for the age in the header */

static int wait_ms(const App *app)
{
    if (app->job.request.kind != JOB_NONE)
        return BUSY_REDRAW_MS;
    const uint64_t now = clock_steady_us();
    if (!app->refreshes || app->refresh_at <= now)
        return IDLE_REDRAW_MS;
    return (int)MIN((app->refresh_at - now) / 1000 + 1, IDLE_REDRAW_MS);
}

static void read_keys(App *app)
{
    wint_t key;
    terminal_lock();
    for (int status; !app->quits && (status = get_wch(&key)) != ERR;) {
        /* The key was typed ahead, and only drawing tells how long a page is. */
        if (!app->prompt.question && !current_page(app)->visible)
            draw_frame(app);
        handle_key(app, (int)key, status == KEY_CODE_YES);
    }
    terminal_unlock();
}

static void run(App *app, int input_fd)
{
    while (!app->quits && !atomic_load(app->ui.options->stop)) {
        start_next_job(app);
        terminal_lock();
        draw_frame(app);
        terminal_unlock();
        /* Keys typed while a file loads are kept for when it is there. */
        const bool holds_keys = !app->ui.analysed && app->job.ready;
        struct pollfd waits[] = {{input_fd, holds_keys ? 0 : POLLIN, 0},
                                 {app->job.done_fd, POLLIN, 0}};
        if (poll(waits, COUNT_OF(waits), wait_ms(app)) < 0 && errno != EINTR)
            return;
        if (waits[1].revents)
            collect_job(app);
        app->quits |= (waits[0].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0;
        if (app->ui.analysed || !holds_keys)
            read_keys(app);
    }
}

static BrowseResult browse_on(const Terminal *terminal, App *app, Error *error)
{
    if (!jobs_start(app, error))
        return BROWSE_NO_FABRIC;
    run(app, terminal_input_fd(terminal));
    const bool never_began = !app->ui.analysed && app->job.request.kind == JOB_NONE;
    *error = app->job.request.kind == JOB_NONE ? app->job.error : (Error){""};
    const bool saved = finish_jobs(app, error);
    return never_began ? BROWSE_NO_FABRIC : saved ? BROWSED : BROWSE_NOT_SAVED;
}

BrowseResult browse(const BrowserOptions *options, Error *error)
{
    App app;
    app_start(&app, options);
    Terminal *terminal = terminal_open(error);
    const BrowseResult result = terminal ? browse_on(terminal, &app, error) : BROWSE_NO_TERMINAL;
    if (terminal)
        terminal_close(terminal);
    else
        fabric_free(options->fabric);
    app_free(&app);
    return result;
}
