/* The ncurses browser. It gets fabrics from a Source, and so knows nothing of adapters. */
#pragma once

#include "ui/state/source.h"

typedef enum { BROWSED, BROWSE_NO_TERMINAL, BROWSE_NO_FABRIC, BROWSE_NOT_SAVED } BrowseResult;

/* Whether there is a terminal that can show it. */
bool browser_is_possible(void);
/* For a process that is about to die: gives back the terminal, if the browser has it. */
void browser_abandon(void);
BrowseResult browse(const BrowserOptions *options, Error *error);
