/* Reads a log in one pass: OpenSM's own, or a syslog that holds some of its lines. */
#pragma once

#include "base/error.h"
#include "io/log/logs.h"

/* Whether one of the file's first lines is OpenSM's. */
bool log_recognise(const char *path);
/* The path is borrowed. A file that breaks off is kept as far as it goes, with a note. One that
 * has no line of OpenSM's is refused, unless `may_be_empty`: rotation leaves such files. */
bool log_read(Logs *logs, const char *path, bool may_be_empty, Strings *notes, Error *error);
