/* Hands work to the worker, and puts its results in the UiState. */
#pragma once

#include "ui/app.h"

/* Starts to fetch the first fabric. It takes over options->fabric, even if it fails. */
bool jobs_start(App *app, Error *error);
/* The path is copied. */
void request_job(App *app, JobKind kind, const char *path);
/* Whatever waits or is due, if the worker is free. */
void start_next_job(App *app);
/* Once job.done_fd is readable. */
void collect_job(App *app);
/* A snapshot that the user asked for is still written, or else this fails. The rest is given up. */
bool finish_jobs(App *app, Error *error);
