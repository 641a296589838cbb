#include "src/record/store.h"

#include "base/files.h"
#include "base/new_file.h"
#include "base/parse.h"
#include "src/record/retention.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int open_in(const Store *store, const char *name, int flags, Error *error)
{
    AUTO_FREE char *path = path_join(store->directory, name);
    const int fd = open(path, flags | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (fd < 0)
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    return fd;
}

void store_remove(const Store *store, const char *name)
{
    AUTO_FREE char *path = path_join(store->directory, name);
    unlink(path);
}

static void close_if_open(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static bool holds(const Store *store, int fd, const char *name)
{
    struct stat held, named;
    AUTO_FREE char *path = path_join(store->directory, name);
    return fd >= 0 && fstat(fd, &held) == 0 && lstat(path, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

static bool take_lock(Store *store, Error *error)
{
    close_if_open(&store->lock_fd);
    if (mkdir(store->directory, 0777) != 0 && errno != EEXIST)
        return FAIL(error, "cannot create %s: %s", store->directory, strerror(errno));
    if ((store->lock_fd = open_in(store, LOCK_NAME, O_RDWR, error)) < 0)
        return false;
    if (flock(store->lock_fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    error_set(error, "%s is locked: %s", store->directory,
              errno == EWOULDBLOCK ? "another fabscan is recording there" : strerror(errno));
    close_if_open(&store->lock_fd);
    return false;
}

/* A line without its end was never recorded; appending to it would spoil the next one too. */
static bool cut_torn_line(int fd)
{
    off_t end = lseek(fd, 0, SEEK_END);
    const off_t size = end;
    for (char last = 0; end > 0 && pread(fd, &last, 1, end - 1) == 1 && last != '\n';)
        end--;
    return end == size || ftruncate(fd, end) == 0;
}

static bool open_journal(Store *store, Error *error)
{
    close_if_open(&store->journal_fd);
    if ((store->journal_fd = open_in(store, JOURNAL_NAME, O_RDWR | O_APPEND, error)) < 0)
        return false;
    return cut_torn_line(store->journal_fd) ||
           FAIL(error, "cannot write %s/" JOURNAL_NAME ": %s", store->directory, strerror(errno));
}

static bool read_journal(const Store *store, Timeline *timeline, size_t *damaged, Error *error)
{
    AUTO(strings_free) Strings notes = {0};
    return journal_read(store->directory, timeline, &notes, damaged, error);
}

static bool remove_leftovers(const Store *store, Error *error)
{
    AUTO(strings_free) Strings names = {0};
    const bool listed = list_directory(store->directory, &names, error);
    ARRAY_EACH (char *const, name, names)
        if (starts_with(*name, NEW_FILE_PREFIX))
            store_remove(store, *name);
    return listed;
}

bool store_open(Store *store, const char *directory, Timeline *past, Error *error)
{
    size_t damaged;
    *store = (Store){.directory = mem_copy_text(directory), .lock_fd = -1, .journal_fd = -1};
    if (take_lock(store, error) && remove_leftovers(store, error) && open_journal(store, error) &&
        read_journal(store, past, &damaged, error))
        return true;
    store_close(store);
    return false;
}

void store_close(Store *store)
{
    close_if_open(&store->journal_fd);
    close_if_open(&store->lock_fd);
    free(store->directory);
}

bool store_is_in_place(const Store *store)
{
    return holds(store, store->lock_fd, LOCK_NAME) && holds(store, store->journal_fd, JOURNAL_NAME);
}

bool store_renew(Store *store, Error *error)
{
    return (holds(store, store->lock_fd, LOCK_NAME) || take_lock(store, error)) &&
           open_journal(store, error);
}

uint64_t store_journal_bytes(const Store *store)
{
    struct stat status;
    return fstat(store->journal_fd, &status) == 0 ? (uint64_t)status.st_size : 0;
}

bool store_append(Store *store, const Text *lines, Error *error)
{
    const off_t size = lseek(store->journal_fd, 0, SEEK_END);
    if (write_fully(store->journal_fd, lines->data, lines->length) &&
        fdatasync(store->journal_fd) == 0)
        return true;
    const int cause = errno;
    const bool whole = ftruncate(store->journal_fd, size) == 0;
    return FAIL(error, "cannot write %s/" JOURNAL_NAME ": %s%s", store->directory, strerror(cause),
                whole ? "" : "; its last line may be incomplete");
}

bool store_shorten_journal(Store *store, uint64_t limit, Error *error)
{
    AUTO(timeline_free) Timeline timeline = {0};
    size_t damaged;
    bool done = read_journal(store, &timeline, &damaged, error);
    if (done) {
        AUTO(text_free) Text text = retention_shorten(&timeline, damaged, limit);
        done = recording_replace(store->directory, JOURNAL_NAME, text_of(&text), error) &&
               open_journal(store, error);
    }
    return done;
}

/* By the clock that names the snapshots, which a file server's may not be. Only the lock's owner
 * may give a time. */
void store_touch(const Store *store)
{
    struct timespec now[2];
    clock_gettime(CLOCK_REALTIME, &now[0]);
    now[1] = now[0];
    if (futimens(store->lock_fd, now) != 0)
        futimens(store->lock_fd, NULL);
}
