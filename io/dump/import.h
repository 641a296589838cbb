/* Turns any number of dumps, in any order, into one fabric. */
#pragma once

#include "base/input.h"
#include "topo/model/names.h"

typedef struct Import Import;

typedef enum { IMPORT_TAKEN, IMPORT_UNRELATED, IMPORT_FAILED } ImportResult;

/* Remarks that are not faults are added to `notes`. */
Import *import_begin(Strings *notes);
/* Both other results set the error. */
ImportResult import_file(Import *import, Input *input, Error *error);
/* For a file of a directory that could not be opened, or that import_file failed on: puts off the
 * error until it is known whether the file is needed. False if it is. */
bool import_defer_failure(Import *import, const char *path, bool was_read, const Error *error);
/* Fails with the first such error, unless a topology that holds more was read. */
bool import_settle_failures(Import *import, Error *error);
bool import_is_empty(const Import *import);
/* Each of these two ends the import. */
const Fabric *import_finish(Import *import, const NameMap *names, Error *error);
void import_abandon(Import *import);
