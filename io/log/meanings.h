/* OpenSM's error numbers and traps, in an operator's words. */
#pragma once

#include <stdbool.h>

/* `rest` is what follows "ERR NNNN: ", since some numbers serve twice. NULL if it is not known. */
const char *error_meaning(const char *code, const char *rest);
/* NULL for a trap that is routine, or not known. */
const char *trap_meaning(unsigned number);
bool trap_is_routine(unsigned number);
