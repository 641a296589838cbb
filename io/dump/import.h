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
bool import_is_empty(const Import *import);
/* Each of these two ends the import. */
const Fabric *import_finish(Import *import, const NameMap *names, Error *error);
void import_abandon(Import *import);
