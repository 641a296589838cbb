/* The browser's state. Each view is a stack of pages; Enter pushes and Esc pops. */
#pragma once

#include "ui/page/page.h"
#include "ui/state/worker.h"

typedef struct App App;
typedef void Answer(App *app, const char *text);
typedef ARRAY(Page *) Stack;

struct App {
    UiState ui;

    size_t view;
    Stack *stacks; /* by view */
    bool has_mark;
    Bookmark mark; /* the first end of a path */
    char search[INPUT_BYTES];
    size_t match;
    Prompt prompt;
    Answer *on_change, *on_accept; /* of the prompt; either may be NULL */
    Label message;
    Style message_style;

    Job job; /* under way unless its kind is JOB_NONE */
    Request waiting;
    bool refreshes;
    uint64_t refresh_at;
    uint64_t scan_due_at;     /* until then, a refresh reads only the counters */
    bool wants_baseline;      /* the next scan that starts is to be it */
    bool baseline_was_chosen; /* by the user, and not for being the first scan */
    bool quits;
};

void app_start(App *app, const BrowserOptions *options);
void app_free(App *app);
void show_message(App *app, Style style, const char *format, ...) PRINTF_LIKE(3);

Page *current_page(App *app); /* with its rows up to date */
Page *page_push(App *app, const PageKind *kind);
void page_pop(App *app);
/* Before `ui` changes. */
void pages_expire(App *app);
/* Opens the port's node, with the port selected. */
Page *open_port(App *app, const Port *port);

/* What surrounds every page: the header, the tabs, the status line and the key bar. */
void draw_frame(App *app);

/* The key map, and the help page and key bar that are made from it. */
void handle_key(App *app, int key, bool is_function_key);
void draw_key_bar(const App *app, const Page *page, Box box);

/* jobs.c hands work to the worker. This starts to fetch the first fabric. It takes over
 * options->fabric, even if it fails. */
bool jobs_start(App *app, Error *error);
/* It takes over the request. False, with a message, if another is waiting already. */
bool submit_request(App *app, Request request);
/* The same, with a copy of the path. */
void request_job(App *app, JobKind kind, const char *path);
/* Whatever waits or is due, if the worker is free. */
void start_next_job(App *app);
/* Once job.done_fd is readable. */
void collect_job(App *app);
/* A snapshot that the user asked for is still written, or else this fails. The rest is given up. */
bool finish_jobs(App *app, Error *error);
