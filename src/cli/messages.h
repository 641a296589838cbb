/* Only the command prints messages and chooses exit statuses. */
#pragma once

#include "base/array.h"

typedef enum { EXIT_DONE, EXIT_FOUND, EXIT_USAGE, EXIT_UNKNOWN } ExitStatus;

void print_error(const char *message); /* on standard error, after the program's name */
void print_notes(Strings *notes);      /* and frees them */
