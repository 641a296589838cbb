/* Whether a sketch is one whole dump: not cut off, not a partial listing, and not two in a row. */
#pragma once

#include "io/dump/dump.h"

/* Complains of nodes never defined, of cables listed from one end, and of no cable at all.
 * `why_partial` is the likely cause, or NULL for "the file may be cut off". */
void sketch_check_whole(Sketch *sketch, const char *why_partial);
/* These two say nothing of a file that is already complained of. The first is for formats that
 * list every port of a switch; the second for those that only a tool's discovery writes. */
void sketch_check_every_port(Sketch *sketch);
void sketch_check_connected(Sketch *sketch);
/* For formats whose lines end in the speed, where a cut can leave another speed's name. `longer`
 * gives the speed whose spelling begins with that of its argument, or SPEED_UNKNOWN. */
void sketch_check_last_speed(Sketch *sketch, Speed (*longer)(Speed));
/* The line by which a second dump has begun that differs from the first; 0 if there is none. */
uint32_t sketch_second_dump(const Sketch *sketch, const TopologyFormat *format);
