#include "src/record/journal_writer.h"

#include "src/record/outbox.h"
#include "src/record/retention.h"
#include "src/record/store.h"

#include <pthread.h>
#include <string.h>

typedef struct {
    bool write, touch, prune, finish;
} PendingWork;

struct JournalWriter {
    pthread_t thread;
    uint64_t budget;

    /* The thread's own. */
    Store store;
    Text unwritten;
    bool is_stuck, cannot_shorten;
    Error failure; /* why it is stuck */

    pthread_mutex_t mutex; /* over what follows; never held while the disk is used */
    pthread_cond_t wake;
    PendingWork pending;
    Outbox outbox;
    Retention retention;
    char keep[SNAPSHOT_NAME_BYTES];
    char *opening; /* the first line of the incident that is open, or NULL */
    JournalStatus status;
};

static void report_fault(JournalWriter *writer, const char *fault, bool renewed)
{
    pthread_mutex_lock(&writer->mutex);
    ARRAY_PUSH(writer->status.faults, mem_copy_text(fault));
    writer->status.renewed |= renewed;
    pthread_mutex_unlock(&writer->mutex);
}

/* A new journal starts with the open incident's first line, or its events would belong to none. */
static bool reopen_if_replaced(JournalWriter *writer)
{
    if (store_is_in_place(&writer->store))
        return true;
    if (!store_renew(&writer->store, &writer->failure))
        return false;
    const bool is_new = !store_journal_bytes(&writer->store);
    Text lines = {0};
    pthread_mutex_lock(&writer->mutex);
    text_add(&lines, "%s%s", is_new && writer->opening ? writer->opening : "",
             text_of(&writer->unwritten));
    pthread_mutex_unlock(&writer->mutex);
    text_free(&writer->unwritten);
    writer->unwritten = lines;
    report_fault(writer,
                 is_new ? "the journal was deleted or moved away, and a new one begins here"
                        : "the journal or the lock was replaced, and has been opened again",
                 true);
    return true;
}

static bool write_unwritten(JournalWriter *writer)
{
    if (writer->unwritten.length &&
        !store_append(&writer->store, &writer->unwritten, &writer->failure))
        return false;
    text_free(&writer->unwritten);
    return true;
}

/* While lines wait for room, later ones stay in the outbox, which has a limit. */
static bool write_journal(JournalWriter *writer)
{
    if (!write_unwritten(writer))
        return false;
    pthread_mutex_lock(&writer->mutex);
    writer->unwritten = outbox_take(&writer->outbox);
    pthread_mutex_unlock(&writer->mutex);
    return write_unwritten(writer);
}

static void prune_snapshots(JournalWriter *writer)
{
    const uint64_t journal =
        MIN(store_journal_bytes(&writer->store), retention_journal_limit(writer->budget));
    AUTO_FREE StoredSnapshots stored = {0};
    Error unused;
    recording_list(writer->store.directory, &stored, &unused);
    pthread_mutex_lock(&writer->mutex);
    AUTO(strings_free) Strings surplus = retention_surplus(
        &writer->retention, &stored, writer->budget - MIN(journal, writer->budget), writer->keep);
    pthread_mutex_unlock(&writer->mutex);
    ARRAY_EACH (char *const, name, surplus)
        store_remove(&writer->store, *name);
}

/* To three quarters, so that it is not rewritten for every event. */
static void bound_journal(JournalWriter *writer)
{
    const uint64_t limit = retention_journal_limit(writer->budget);
    Error fault;
    const bool failed = store_journal_bytes(&writer->store) > limit &&
                        !store_shorten_journal(&writer->store, limit / 4 * 3, &fault);
    if (failed && !writer->cannot_shorten)
        report_fault(writer, label("the journal cannot be pruned: %s", fault.text).text, false);
    writer->cannot_shorten = failed;
}

static void do_pending_work(JournalWriter *writer, PendingWork pending)
{
    const bool was_stuck = writer->is_stuck, is_open = reopen_if_replaced(writer);
    if (is_open && pending.touch)
        store_touch(&writer->store);
    writer->is_stuck = !is_open || !write_journal(writer);
    if (writer->is_stuck && !was_stuck)
        report_fault(writer, writer->failure.text, false);
    if (is_open && (pending.prune || pending.finish))
        prune_snapshots(writer);
    if (is_open && (pending.prune || !writer->cannot_shorten))
        bound_journal(writer);
}

static void *work(void *argument)
{
    JournalWriter *writer = argument;
    for (PendingWork pending = {0}; !pending.finish;) {
        pthread_mutex_lock(&writer->mutex);
        while (!(writer->pending.write || writer->pending.touch || writer->pending.prune ||
                 writer->pending.finish))
            pthread_cond_wait(&writer->wake, &writer->mutex);
        pending = writer->pending;
        writer->pending = (PendingWork){0};
        pthread_mutex_unlock(&writer->mutex);
        do_pending_work(writer, pending);
    }
    return NULL;
}

static void take_note(JournalWriter *writer, const Event *event)
{
    retention_note(&writer->retention, event);
    if (event->kind == EVENT_INCIDENT_OPENED || event->kind == EVENT_INCIDENT_CLOSED) {
        free(writer->opening);
        writer->opening = writer->retention.in_incident ? journal_format(event) : NULL;
    }
}

/* A start that failed leaves a lock too, so its time counts only beside recorded events. */
static PreviousRun read_previous_run(JournalWriter *writer, const Timeline *past)
{
    ARRAY_EACH (const Event, event, *past) {
        take_note(writer, event);
        if (event->kind == EVENT_INCIDENT_OPENED)
            TEXT_COPY(writer->keep, event->snapshot);
    }
    if (!writer->retention.in_incident)
        *writer->keep = '\0';
    const Millis touched = recording_last_alive(writer->store.directory);
    return (PreviousRun){past->count ? MAX(touched, ARRAY_LAST(*past).time) : 0,
                         writer->retention.in_incident};
}

static void destroy(JournalWriter *writer)
{
    store_close(&writer->store);
    text_free(&writer->unwritten);
    text_free(&writer->outbox.lines);
    retention_free(&writer->retention);
    strings_free(&writer->status.faults);
    free(writer->opening);
    free(writer);
}

JournalWriter *journal_writer_start(const char *directory, uint64_t budget,
                                    PreviousRun *previous_run, Error *error)
{
    AUTO(timeline_free) Timeline past = {0};
    Store store;
    if (!store_open(&store, directory, &past, error))
        return NULL;
    JournalWriter *writer = NEW(JournalWriter, 1);
    *writer =
        (JournalWriter){.budget = budget,
                        .store = store,
                        .mutex = PTHREAD_MUTEX_INITIALIZER,
                        .wake = PTHREAD_COND_INITIALIZER,
                        .outbox = {journal_format, .fate = "could not be written, and are lost"}};
    *previous_run = read_previous_run(writer, &past);
    prune_snapshots(writer); /* on a full disk, nothing else could be written first */
    const int failure = pthread_create(&writer->thread, NULL, work, writer);
    if (!failure)
        return writer;
    error_set(error, "cannot start a thread: %s", strerror(failure));
    destroy(writer);
    return NULL;
}

/* The mutex is held, and is released here. */
static void ask_and_unlock(JournalWriter *writer, bool *request)
{
    *request = true;
    pthread_cond_signal(&writer->wake);
    pthread_mutex_unlock(&writer->mutex);
}

bool journal_writer_finish(JournalWriter *writer, Error *error)
{
    pthread_mutex_lock(&writer->mutex);
    ask_and_unlock(writer, &writer->pending.finish);
    pthread_join(writer->thread, NULL);
    const bool written = !writer->is_stuck || FAIL(error, "%s", writer->failure.text);
    destroy(writer);
    return written;
}

void journal_writer_add(JournalWriter *writer, const Event *event)
{
    pthread_mutex_lock(&writer->mutex);
    take_note(writer, event);
    outbox_add(&writer->outbox, event);
    ask_and_unlock(writer, &writer->pending.write);
}

void journal_writer_touch(JournalWriter *writer)
{
    pthread_mutex_lock(&writer->mutex);
    ask_and_unlock(writer, &writer->pending.touch);
}

void journal_writer_prune(JournalWriter *writer, const char *keep)
{
    pthread_mutex_lock(&writer->mutex);
    TEXT_COPY(writer->keep, keep);
    ask_and_unlock(writer, &writer->pending.prune);
}

JournalStatus journal_writer_take_status(JournalWriter *writer)
{
    pthread_mutex_lock(&writer->mutex);
    const JournalStatus status = writer->status;
    writer->status = (JournalStatus){0};
    pthread_mutex_unlock(&writer->mutex);
    return status;
}
