#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_standard_output(const char *path)
{
    struct stat named, output;
    return !strcmp(path, "-") || (stat(path, &named) == 0 && !S_ISCHR(named.st_mode) &&
                                  fstat(STDOUT_FILENO, &output) == 0 &&
                                  named.st_dev == output.st_dev && named.st_ino == output.st_ino);
}

bool is_stream(const char *path)
{
    struct stat status;
    return is_standard_output(path) ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

bool write_fully(int fd, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        const ssize_t written = write(fd, (const char *)bytes + done, count - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

char *path_join(const char *directory, const char *name)
{
    Text path = {0};
    const size_t length = strlen(directory);
    text_add(&path, "%s%s%s", directory, length && directory[length - 1] == '/' ? "" : "/", name);
    return text_release(&path);
}

bool list_directory(const char *path, Strings *names, Error *error)
{
    DIR *directory = opendir(path);
    if (!directory)
        return FAIL(error, "%s: %s", path, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            ARRAY_PUSH(*names, mem_copy_text(entry->d_name));
    closedir(directory);
    ARRAY_SORT(*names, text_compare_natural);
    return true;
}
