/* Takes the terminal over, and gives it back as it was. */
#pragma once

#include "base/error.h"

typedef struct Terminal Terminal;

/* While it is open, what libraries print is held back; closing passes it on to standard error. */
Terminal *terminal_open(Error *error);
void terminal_close(Terminal *terminal);
int terminal_input_fd(const Terminal *terminal);

/* Held while drawing or reading keys, and never while waiting for another thread. */
void terminal_lock(void);
void terminal_unlock(void);

/* Whether there is one whose cursor can be moved. */
bool terminal_is_possible(void);
/* For a process that is about to die: gives it back, if it is open. */
void terminal_abandon(void);
