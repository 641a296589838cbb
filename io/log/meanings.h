/* OpenSM's error numbers and traps, in an operator's words. */
#pragma once

/* `rest` is what follows "ERR NNNN: ", since some numbers serve twice. NULL if it is not known. */
const char *error_meaning(const char *code, const char *rest);
/* NULL for a trap that reports no fault. */
const char *trap_meaning(unsigned number);
