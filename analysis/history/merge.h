/* Makes one timeline of several witnesses' own, in which what two of them saw is told once. */
#pragma once

#include "topo/event/timeline.h"

/* Both are sorted. `more` is left empty. Of two events that are one, that of `timeline` stays, and
 * takes from the other the narrower time. */
void timeline_merge(Timeline *timeline, Timeline *more);
