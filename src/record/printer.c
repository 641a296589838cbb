#include "src/record/printer.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE_MS 1000

struct Printer {
    int fd, failure; /* the first errno */
    pthread_t thread;
    pthread_mutex_t mutex; /* over what follows */
    pthread_cond_t wake;
    Outbox outbox;
    const atomic_bool *impatient; /* set when no more will come */
};

static bool is_given_up(Printer *printer)
{
    pthread_mutex_lock(&printer->mutex);
    const bool given_up = printer->impatient && atomic_load(printer->impatient);
    pthread_mutex_unlock(&printer->mutex);
    return given_up;
}

/* A pipe that polls as ready takes PIPE_BUF bytes without blocking. False if it was given up. */
static bool print(Printer *printer, const Text *lines)
{
    for (size_t done = 0; done < lines->length;) {
        if (poll(&(struct pollfd){printer->fd, POLLOUT, 0}, 1, PATIENCE_MS) <= 0) {
            if (is_given_up(printer))
                return false;
            continue;
        }
        const ssize_t written =
            write(printer->fd, lines->data + done, MIN(lines->length - done, PIPE_BUF));
        if (written < 0 && errno != EINTR && errno != EAGAIN) {
            printer->failure = printer->failure ? printer->failure : errno;
            break;
        }
        done += (size_t)MAX(written, 0);
    }
    return true;
}

static void *work(void *argument)
{
    Printer *printer = argument;
    for (bool goes_on = true; goes_on;) {
        pthread_mutex_lock(&printer->mutex);
        while (!printer->outbox.lines.length && !printer->impatient)
            pthread_cond_wait(&printer->wake, &printer->mutex);
        AUTO(text_free) Text lines = outbox_take(&printer->outbox);
        pthread_mutex_unlock(&printer->mutex);
        goes_on = lines.length && print(printer, &lines);
    }
    return NULL;
}

Printer *printer_start(int fd, EventFormat *format, Error *error)
{
    Printer *printer = NEW(Printer, 1);
    *printer =
        (Printer){.fd = fd,
                  .mutex = PTHREAD_MUTEX_INITIALIZER,
                  .wake = PTHREAD_COND_INITIALIZER,
                  .outbox = {format, .fate = "were not printed, as nothing was reading them"}};
    const int failure = pthread_create(&printer->thread, NULL, work, printer);
    if (!failure)
        return printer;
    error_set(error, "cannot start a thread: %s", strerror(failure));
    free(printer);
    return NULL;
}

void printer_add(Printer *printer, const Event *event)
{
    pthread_mutex_lock(&printer->mutex);
    outbox_add(&printer->outbox, event);
    pthread_cond_signal(&printer->wake);
    pthread_mutex_unlock(&printer->mutex);
}

bool printer_finish(Printer *printer, const atomic_bool *impatient, Error *error)
{
    pthread_mutex_lock(&printer->mutex);
    printer->impatient = impatient;
    pthread_cond_signal(&printer->wake);
    pthread_mutex_unlock(&printer->mutex);
    pthread_join(printer->thread, NULL);
    const int failure = printer->failure;
    text_free(&printer->outbox.lines);
    free(printer);
    return !failure || failure == EPIPE ||
           FAIL(error, "cannot write standard output: %s", strerror(failure));
}
