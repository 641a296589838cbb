/* Only the command prints messages and chooses exit statuses. */
#pragma once

#include "base/array.h"
#include "base/text.h"

typedef enum { EXIT_DONE, EXIT_FOUND, EXIT_USAGE, EXIT_UNKNOWN } ExitStatus;

/* On standard error, after the program's name. */
void print_error(const char *format, ...) PRINTF_LIKE(1);
void print_notes(Strings *notes); /* and frees them */
/* Says where the mapping of an anonymized file is. */
void print_mapping_note(const char *path);
