/* Whether what was parsed is one whole dump: not cut off, not a partial listing, and not two in a
 * row. */
#pragma once

#include "io/dump/dump.h"

/* Complains of nodes never defined, of cables listed from one end, and of no cable at all.
 * `why_partial` is the likely cause, or NULL for "the file may be cut off". */
void parser_check_whole(DumpParser *parser, const char *why_partial);
/* These two say nothing of a file that is already complained of. The first is for formats that
 * list every port of a switch; the second for those that only a tool's discovery writes. */
void parser_check_every_port(DumpParser *parser);
void parser_check_connected(DumpParser *parser);
/* For formats whose lines end in the speed, where a cut can leave another speed's name. `longer`
 * gives the speed whose spelling begins with that of its argument, or SPEED_UNKNOWN. */
void parser_check_last_speed(DumpParser *parser, Speed (*longer)(Speed));
/* The line by which a second dump has begun that differs from the first; 0 if there is none. */
uint32_t parser_second_dump(const DumpParser *parser, const TopologyFormat *format);
