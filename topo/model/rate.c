#include "topo/model/rate.h"

#include "base/parse.h"

#include <ctype.h>

static const struct {
    const char *name;
    double signal, data; /* Gb/s per lane */
} speeds[SPEED_COUNT] = {
    [SPEED_UNKNOWN] = {"", 0, 0},
    [SPEED_SDR] = {"SDR", 2.5, 2},
    [SPEED_DDR] = {"DDR", 5, 4},
    [SPEED_QDR] = {"QDR", 10, 8},
    [SPEED_FDR10] = {"FDR10", 10.3125, 10},
    [SPEED_FDR] = {"FDR", 14.0625, 13.64},
    [SPEED_EDR] = {"EDR", 25.78125, 25},
    [SPEED_HDR] = {"HDR", 53.125, 50},
    [SPEED_NDR] = {"NDR", 106.25, 100},
    [SPEED_XDR] = {"XDR", 212.5, 200},
};

bool rate_is_known(Rate rate)
{
    return rate.lanes && rate.speed;
}

uint32_t rate_code(Rate rate)
{
    return (uint32_t)rate.raw_width << 24 | (uint32_t)rate.raw_speed << 16 |
           (uint32_t)rate.lanes << 8 | rate.speed;
}

bool rate_equal(Rate a, Rate b)
{
    return rate_code(a) == rate_code(b);
}

bool rate_conflicts(Rate a, Rate b)
{
    return (a.lanes && b.lanes && a.lanes != b.lanes) || (a.speed && b.speed && a.speed != b.speed);
}

double rate_data_gbps(Rate rate)
{
    return rate.lanes * speeds[rate.speed].data;
}

double rate_signal_gbps(Rate rate)
{
    return rate.lanes * speeds[rate.speed].signal;
}

Label rate_width_label(Rate rate)
{
    if (rate.lanes)
        return label("%ux", rate.lanes);
    return rate.raw_width ? label("width(0x%x)", rate.raw_width) : (Label){""};
}

Label rate_speed_label(Rate rate)
{
    if (rate.speed || !rate.raw_speed)
        return label("%s", speeds[rate.speed].name);
    const unsigned field = rate.raw_speed & 0xF0U;
    return label("%s(0x%x)",
                 field == RAW_SPEED_EXT2  ? "ext2"
                 : field == RAW_SPEED_EXT ? "ext"
                                          : "speed",
                 rate.raw_speed & 0x0FU);
}

Label rate_label(Rate rate)
{
    const Label width = rate_width_label(rate), speed = rate_speed_label(rate);
    if (!*width.text && !*speed.text)
        return label("unknown");
    return label("%s%s", *width.text ? width.text : "?x", speed.text);
}

bool lanes_are_valid(uint64_t lanes)
{
    return lanes == 1 || lanes == 2 || lanes == 4 || lanes == 8 || lanes == 12;
}

uint8_t lanes_from_code(unsigned code)
{
    switch (code) {
    case 1: return 1;
    case 2: return 4;
    case 4: return 8;
    case 8: return 12;
    case 16: return 2;
    default: return 0;
    }
}

Speed speed_take_name(const char **cursor)
{
    for (Speed speed = SPEED_SDR; speed < SPEED_COUNT; speed++) {
        const char *at = *cursor;
        if (take(&at, speeds[speed].name) && !isalnum((unsigned char)*at)) {
            *cursor = at;
            return speed;
        }
    }
    return SPEED_UNKNOWN;
}

Speed speed_from_lane_gbps(double gbps)
{
    for (Speed speed = SPEED_SDR; speed < SPEED_COUNT; speed++) {
        const double lowest = speed < SPEED_FDR ? speeds[speed].signal : speeds[speed].data;
        if (gbps > lowest - 0.1 && gbps < speeds[speed].signal + 0.1)
            return speed;
    }
    return SPEED_UNKNOWN;
}

bool minimum_rate_is_given(MinimumRate minimum)
{
    return minimum.gbps || minimum.rate.lanes;
}

/* Up to FDR, cables are sold by their signalling rate, and the later ones signal faster than their
 * name. */
bool minimum_rate_is_met(MinimumRate minimum, Rate rate)
{
    if (minimum.gbps)
        return rate_signal_gbps(rate) >= minimum.gbps;
    return minimum.rate.speed ? rate_data_gbps(rate) >= rate_data_gbps(minimum.rate)
                              : rate.lanes >= minimum.rate.lanes;
}

Label minimum_rate_label(MinimumRate minimum)
{
    return minimum.gbps ? label("%u Gb/s", minimum.gbps) : rate_label(minimum.rate);
}
