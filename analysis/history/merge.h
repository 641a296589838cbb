/* Makes one timeline from those of several sources. An event that two of them have is kept once. */
#pragma once

#include "topo/event/timeline.h"

/* Both are sorted. `more` is left empty. Of two events that are one, that of `timeline` stays, and
 * takes from the other the narrower time. */
void timeline_merge(Timeline *timeline, Timeline *more);
