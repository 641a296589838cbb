/* Link widths and speeds. */
#pragma once

#include "base/text.h"

/* Slowest first. Snapshots store these numbers. */
typedef enum {
    SPEED_UNKNOWN,
    SPEED_SDR,
    SPEED_DDR,
    SPEED_QDR,
    SPEED_FDR10,
    SPEED_FDR,
    SPEED_EDR,
    SPEED_HDR,
    SPEED_NDR,
    SPEED_XDR,
    SPEED_COUNT,
} Speed;

/* Which PortInfo field an unknown speed code came from, in the high half of `raw_speed`. */
enum { RAW_SPEED_BASE = 0x10, RAW_SPEED_EXT = 0x20, RAW_SPEED_EXT2 = 0x30 };

typedef struct {
    uint8_t lanes; /* 0: unknown */
    uint8_t speed; /* a Speed */
    /* What the port said when it made no sense to us; otherwise 0. */
    uint8_t raw_width, raw_speed;
} Rate;

bool rate_is_known(Rate rate);
bool rate_equal(Rate a, Rate b);
uint32_t rate_code(Rate rate); /* a key for maps, which equal rates share */
/* Whether two readings of a link contradict each other. Unknown contradicts nothing. */
bool rate_conflicts(Rate a, Rate b);
double rate_data_gbps(Rate rate);
double rate_signal_gbps(Rate rate);

/* "4xHDR", "4x", "HDR". Unknown codes are shown raw; the last two are empty if nothing is known. */
Label rate_label(Rate rate);
Label rate_width_label(Rate rate);
Label rate_speed_label(Rate rate);

bool lanes_are_valid(uint64_t lanes);
/* The width code of PortInfo and of verbs. */
uint8_t lanes_from_code(unsigned code);
/* Reads "HDR" or "FDR10" at the cursor. */
Speed speed_take_name(const char **cursor);
/* From Gb/s per lane, whether given as signalling or as data rate. */
Speed speed_from_lane_gbps(double gbps);

/* The least that a link must run at: a rate, a width, a number of Gb/s, or nothing. */
typedef struct {
    Rate rate;
    uint16_t gbps;
} MinimumRate;

bool minimum_rate_is_given(MinimumRate minimum);
bool minimum_rate_is_met(MinimumRate minimum, Rate rate);
Label minimum_rate_label(MinimumRate minimum);
