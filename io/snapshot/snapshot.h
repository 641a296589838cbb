/* Snapshots: everything that a scan knows, in one file. docs/formats.md describes the format. */
#pragma once

#include "base/input.h"
#include "topo/model/names.h"

/* `omit` may name PART_ROUTES and the counters. */
bool snapshot_write(const Fabric *fabric, Parts omit, const char *path, Error *error);
/* Under pseudonyms, whose mapping is written beside it. */
bool snapshot_write_anonymized(const Fabric *fabric, Parts omit, const char *path, Error *error);
/* Looks at the first bytes without consuming them. */
bool snapshot_recognise(Input *input);
/* `names` and `notes` may be NULL. */
const Fabric *snapshot_read(Input *input, const NameMap *names, Strings *notes, Error *error);
const Fabric *snapshot_read_path(const char *path, const NameMap *names, Error *error);
/* Passes over all parts but the topology and these, which is faster. */
const Fabric *snapshot_read_parts(Input *input, Parts parts, const NameMap *names, Strings *notes,
                                  Error *error);
/* When its scan ended, from its first record alone; 0 if it was made from a dump. */
bool snapshot_read_time(Input *input, Millis *time, Error *error);
