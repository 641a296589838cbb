/* The configuration files of infiniband-diags, which sites already have. Whatever those tools get
 * past must not stop fabscan, so a doubtful line is a warning. */
#pragma once

#include "base/error.h"
#include "io/dump/diags_files.h"

/* `named` is the user's file, or NULL for the usual one, if there is one. These fail only if a
 * named file cannot be read at all. */
bool site_read_names(const char *named, NameMap *map, Strings *warnings, Error *error);
bool site_read_thresholds(const char *named, Thresholds *thresholds, Strings *warnings,
                          Error *error);
bool site_read_config(const char *named, DiagsConfig *config, Strings *warnings, Error *error);
