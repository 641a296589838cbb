/* --load: files, directories and standard input, each recognised by its content. */
#pragma once

#include "base/error.h"
#include "topo/model/names.h"

/* A recording's directory means its newest snapshot. `names` may be NULL. Remarks are added to
 * `notes`. */
const Fabric *load_paths(const char *const *paths, size_t count, const NameMap *names,
                         Strings *notes, Error *error);
/* The same, but of a snapshot only the topology and `parts` are read, which is faster. */
const Fabric *load_parts(const char *const *paths, size_t count, Parts parts, const NameMap *names,
                         Strings *notes, Error *error);
