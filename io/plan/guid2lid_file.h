/* Reads OpenSM's guid2lid file as it was meant, and notes where OpenSM would read it otherwise. */
#pragma once

#include "base/error.h"
#include "topo/plan/guid2lid.h"

/* The caller frees the cache in either case. */
bool guid2lid_read(const char *path, Guid2lid *guid2lid, Error *error);
void guid2lid_free(Guid2lid *guid2lid);
