/* Which SM wrote which stream. Only a log's start says so, and rotation has usually taken that. */
#pragma once

#include "analysis/log/name_resolver.h"
#include "io/log/logs.h"

/* Fills in the writers, and drops the entries that a better stream of the same SM also has. The
 * streams have been placed in time. */
void writers_identify(Logs *logs, const NameResolver *resolver);
/* "mgmt1 HCA-1", or a GUID, a host or a file's name. */
Label writer_name(const Logs *logs, const NameResolver *resolver, uint32_t index);
