#include "base/new_file.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/map.h"
#include "base/parse.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define ABANDONED_AFTER_MS 60000

/* Whichever thread or option reads a file, the writer must know of it. */
static struct {
    pthread_mutex_t lock;
    Map identities;
} protected_files = {PTHREAD_MUTEX_INITIALIZER, {0}};

/* With size and time, because a new file may get a deleted one's inode. */
static uint64_t identity_of(const struct stat *status)
{
    const uint64_t parts[] = {status->st_dev, status->st_ino, (uint64_t)status->st_size,
                              (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
    uint64_t identity = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        identity = hash_mix(identity + parts[i]);
    return identity;
}

static void protect(const struct stat *status)
{
    if (!S_ISREG(status->st_mode) || !status->st_nlink || !status->st_size)
        return;
    pthread_mutex_lock(&protected_files.lock);
    map_put(&protected_files.identities, identity_of(status), 0);
    pthread_mutex_unlock(&protected_files.lock);
}

void file_protect(int fd)
{
    struct stat status;
    if (fstat(fd, &status) == 0)
        protect(&status);
}

void file_protect_path(const char *path)
{
    struct stat status;
    if (!strcmp(path, "-"))
        file_protect(STDIN_FILENO);
    else if (stat(path, &status) == 0)
        protect(&status);
}

static bool is_protected(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    pthread_mutex_lock(&protected_files.lock);
    const bool found = map_get(&protected_files.identities, identity_of(&status)) != NONE;
    pthread_mutex_unlock(&protected_files.lock);
    return found;
}

static bool cannot_write(const char *path, Error *error)
{
    return FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

static char *directory_of(const char *path)
{
    AUTO_FREE char *copy = mem_copy_text(path);
    return mem_copy_text(dirname(copy));
}

/* A writer holds a lock on its file. The process number covers the moment before it has that, and
 * the age covers a number that another process has been given since. */
static bool is_abandoned(int directory, const char *name)
{
    const char *at = name;
    uint64_t process, time;
    struct stat status;
    if (!take(&at, NEW_FILE_PREFIX) || !take_decimal(&at, INT32_MAX, &process) || !process ||
        !take(&at, "-") || !take_hex(&at, UINT64_MAX, &time) || *at ||
        fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
        return false;
    const bool may_live = kill((pid_t)process, 0) == 0 || errno != ESRCH;
    if (may_live && status.st_mtime > (clock_wall() - ABANDONED_AFTER_MS) / 1000)
        return false;
    const int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    const bool is_free = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) == 0;
    if (fd >= 0)
        close(fd);
    return is_free;
}

static void remove_abandoned(const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (is_abandoned(dirfd(directory), entry->d_name))
            unlinkat(dirfd(directory), entry->d_name, 0);
    closedir(directory);
}

static void open_temporary(NewFile *file)
{
    AUTO_FREE char *directory = directory_of(file->path);
    remove_abandoned(directory);
    file->temporary = path_join(
        directory, label(NEW_FILE_PREFIX "%d-%" PRIx64, (int)getpid(), clock_steady_us()).text);
    struct stat old;
    const bool replaces = stat(file->path, &old) == 0;
    file->fd =
        open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
    if (file->fd >= 0)
        flock(file->fd, LOCK_EX | LOCK_NB);
    if (file->fd >= 0 && replaces) {
        (void)!fchown(file->fd, old.st_uid, old.st_gid); /* only root may, and only root need */
        fchmod(file->fd, old.st_mode & 0777);
    }
}

static void release(NewFile *file)
{
    free(file->path);
    free(file->temporary);
    *file = (NewFile){.fd = -1};
}

bool new_file_open(NewFile *file, const char *path, Error *error)
{
    *file = (NewFile){0};
    if (is_protected(path))
        return FAIL(error,
                    "%s is one of this command's inputs, and would be lost; write to another file",
                    path);
    if (is_stream(path)) {
        file->path = mem_copy_text(path);
        file->fd = is_standard_output(path) ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CLOEXEC);
    } else {
        char *target = realpath(path, NULL); /* replace what a link points at, not the link */
        file->path = target ? target : mem_copy_text(path);
        open_temporary(file);
    }
    if (file->fd >= 0)
        return true;
    cannot_write(path, error);
    release(file);
    return false;
}

bool new_file_write(NewFile *file, const void *bytes, size_t count, Error *error)
{
    return write_fully(file->fd, bytes, count) || cannot_write(file->path, error);
}

void sync_directory_of(const char *path)
{
    AUTO_FREE char *directory = directory_of(path);
    const int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

bool new_file_commit(NewFile *file, Error *error)
{
    if (file->temporary && (fsync(file->fd) != 0 || rename(file->temporary, file->path) != 0)) {
        cannot_write(file->path, error);
        new_file_abandon(file);
        return false;
    }
    if (file->temporary)
        sync_directory_of(file->path);
    close(file->fd);
    release(file);
    return true;
}

void new_file_abandon(NewFile *file)
{
    close(file->fd);
    if (file->temporary)
        unlink(file->temporary);
    release(file);
}

bool new_file_possible(const char *path, Error *error)
{
    if (!*path)
        return FAIL(error, "cannot write a file with an empty name");
    if (is_directory(path))
        return FAIL(error, "cannot write %s: %s", path, strerror(EISDIR));
    if (is_stream(path))
        return !strcmp(path, "-") || access(path, W_OK) == 0 || cannot_write(path, error);
    NewFile file;
    if (!new_file_open(&file, path, error))
        return false;
    const bool has_room = new_file_write(&file, "", 1, error);
    new_file_abandon(&file);
    return has_room;
}

bool new_file_finish(NewFile *file, const char *text, Error *error)
{
    if (new_file_write(file, text, strlen(text), error))
        return new_file_commit(file, error);
    new_file_abandon(file);
    return false;
}

bool file_write_text(const char *path, const char *text, Error *error)
{
    NewFile file;
    return new_file_open(&file, path, error) && new_file_finish(&file, text, error);
}
