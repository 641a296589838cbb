/* Changes in this host's devices. */
#pragma once

#include "topo/change/changes.h"
#include "topo/model/local.h"

void diff_local(const LocalState *before, const LocalState *after, Diff *diff);
