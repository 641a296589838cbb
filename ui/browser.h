/* The ncurses browser. It gets fabrics from a Source, and so knows nothing of adapters. */
#pragma once

#include "ui/state/source.h"

typedef enum { BROWSED, BROWSE_NO_TERMINAL, BROWSE_NO_FABRIC, BROWSE_NOT_SAVED } BrowseResult;

BrowseResult browse(const BrowserOptions *options, Error *error);
