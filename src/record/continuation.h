/* What a recorder takes over from the one before it. */
#pragma once

#include "io/journal/recording.h"
#include "mad/scan/scan.h"

/* The snapshot that was taken last, and its name; NULL if there is none that can be read. */
const Fabric *continuation_snapshot(const char *directory, const NameMap *names,
                                    StoredSnapshot *stored);
/* False if a discovery finds that the port is on another fabric than the recorded one. Every
 * difference between the two would be reported as an outage. */
bool continuation_check_fabric(Engine *engine, const Fabric *recorded, const char *directory,
                               Error *error);
