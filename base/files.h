/* Paths, kinds of file, and directories. */
#pragma once

#include "base/array.h"
#include "base/error.h"

/* Leaves the cause in errno. */
bool write_fully(int fd, const void *bytes, size_t count);
bool is_directory(const char *path);
/* "-", or another name for the file or pipe that standard output goes to. */
bool is_standard_output(const char *path);
/* That, a pipe or a device. These are written in place: renaming over one would destroy it. */
bool is_stream(const char *path);
bool file_exists(const char *path);
/* The caller frees the result. */
char *path_join(const char *directory, const char *name);
/* Every name but "." and "..", in natural order. */
bool list_directory(const char *path, Strings *names, Error *error);
