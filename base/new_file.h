/* Writing files so that a crash or a full disk loses nothing. */
#pragma once

#include "base/error.h"

/* A file that replaces `path` only when complete. Devices, pipes and "-" are written directly. */
typedef struct {
    int fd;
    char *path;
    char *temporary; /* NULL when writing directly */
} NewFile;

/* Temporary files are named so, in the directory of their target. Those that a killed writer left
 * are removed by the next. */
#define NEW_FILE_PREFIX ".fabscan-tmp-"

bool new_file_open(NewFile *file, const char *path, Error *error);
bool new_file_write(NewFile *file, const void *bytes, size_t count, Error *error);
/* Each of these two ends the file's life. */
bool new_file_commit(NewFile *file, Error *error);
void new_file_abandon(NewFile *file);
/* So does this, which writes the text and commits, or else abandons. */
bool new_file_finish(NewFile *file, const char *text, Error *error);
/* Opens and finishes one. */
bool file_write_text(const char *path, const char *text, Error *error);
/* Whether `path` could be written now, so that a long scan is not wasted. */
bool new_file_possible(const char *path, Error *error);

/* From now on this process refuses to replace the open file, under any of its names. */
void file_protect(int fd);
/* The same by name, where "-" is standard input. */
void file_protect_path(const char *path);

/* Makes a rename survive a power cut. Not every file system can. */
void sync_directory_of(const char *path);
