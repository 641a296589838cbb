#include "mad/read/registers.h"

#include "mad/read/vendor.h"

#include <math.h>
#include <string.h>

#define LOCAL_NUMBER_MAX 1023
#define BY_PORT_NUMBER 0x40 /* in a register's third byte */

enum {
    REGISTER_PMLP = 0x5002,
    REGISTER_PPCNT = 0x5008,
    REGISTER_PLIB = 0x500A,
    REGISTER_PDDR = 0x5031
};
/* In the attribute: the register follows a block number, and its contents follow its indices. */
enum { AT_REGISTER = 4, AT_CONTENTS = AT_REGISTER + 8 };
#define AT_SERIAL 0x3C /* in the module's page */

static uint16_t u16_at(const uint8_t *data, unsigned offset)
{
    return (uint16_t)wire_get(data + offset, 2);
}

/* For firmware that counts errors and gives no ratio. No errors may mean no such counter. */
static Ber ber_of_counts(double errors, double bits)
{
    if (errors < 1 || bits <= errors)
        return (Ber){0};
    const double magnitude = -floor(log10(errors / bits));
    return (Ber){(uint8_t)lround(errors / bits * pow(10, magnitude)), (uint8_t)magnitude};
}

static void decode_bit_errors(const uint8_t *group, unsigned lanes, Phy *phy)
{
    double errors[BER_COUNT] = {[BER_SYMBOL] = (double)wire_get(group + 0x10, 8)};
    for (size_t lane = 0; lane < MIN(lanes, MODULE_LANES_MAX); lane++)
        errors[BER_RAW] += (double)wire_get(group + 0x20 + 8 * lane, 8);
    for (BerKind kind = 0; kind < BER_COUNT; kind++) {
        const uint8_t *word = group + 0x60 + 4 * (size_t)kind;
        /* No ratio is 1 or more. */
        phy->ber[kind] = word[2] ? (Ber){word[3] & 0x0F, word[2]}
                                 : ber_of_counts(errors[kind], (double)wire_get(group + 0x08, 8));
    }
}

static void decode_fec_blocks(const uint8_t *group, unsigned lanes, Phy *phy)
{
    (void)lanes;
    const FecBlocks blocks = {.known = true,
                              .corrected = wire_get(group + 0x78, 8),
                              .uncorrectable = wire_get(group + 0x80, 8)};
    /* A link carries blocks even when idle, so a device that has seen none does not count them. */
    if (blocks.corrected || blocks.uncorrectable || wire_get(group + 0x88, 8))
        phy->blocks = blocks;
}

static void decode_operation(const uint8_t *page, unsigned lanes, Phy *phy)
{
    (void)lanes;
    /* Codes 4, 5 and 8 follow current mstflint: interleaved RS(544,514), the last two with
     * retransmission. Release 4.21 marks them as internal, and has another name for 8. */
    static const Fec modes[] = {
        [0] = FEC_NONE,        [1] = FEC_FIRE_CODE,   [2] = FEC_RS_528,      [3] = FEC_RS_271,
        [4] = FEC_RS_544,      [5] = FEC_RS_544_PLR,  [6] = FEC_RS_544,      [7] = FEC_RS_544,
        [8] = FEC_RS_544_PLR,  [9] = FEC_RS_272,      [10] = FEC_RS_272,     [11] = FEC_RS_544_PLR,
        [12] = FEC_RS_544_PLR, [13] = FEC_RS_271_PLR, [14] = FEC_RS_272_PLR, [15] = FEC_RS_272_PLR};
    const uint16_t code = u16_at(page, 0x1C);
    /* Firmware that lacks the field leaves it 0, which the standard attribute may show. */
    if (code || phy->fec <= FEC_NONE)
        phy->vendor_fec = (uint8_t)(code < COUNT_OF(modes) ? modes[code] : FEC_UNKNOWN);
}

enum { FORM_BACKPLANE = 4, FORMS_OF_CMIS = 1 << 5 | 1 << 6 | 1 << 7 | 1 << 8 | 1 << 10 };

static uint32_t decode_length_cm(uint8_t code, uint8_t form)
{
    static const uint32_t unit_cm[] = {10, 100, 1000, 10000};
    const bool is_cmis = form < 16 && (FORMS_OF_CMIS >> form & 1);
    return is_cmis ? (code & 0x3FU) * unit_cm[code >> 6] : code * 100U;
}

static uint8_t lanes_of_form(uint8_t form)
{
    /* QSFP has 4, SFP 1, SFP-DD and DSFP 2. QSFP-DD, OSFP and what is not known have the most. */
    static const uint8_t lanes[] = {4, 4, 1, 1, [5] = 2, [7] = 4, [10] = 2, 4};
    return form < COUNT_OF(lanes) && lanes[form] ? lanes[form] : MODULE_LANES_MAX;
}

typedef struct {
    uint8_t at, limits_at; /* the high limit comes first */
    uint8_t monitor;       /* its bit among the monitors that the module has */
    bool is_signed, is_by_lane;
    int32_t steps; /* to a unit */
} GaugeLayout;

/* Power comes in whole dBm. The request could ask for microwatts, but firmware that ignores that
 * would then be misread. */
static const GaugeLayout gauge_layouts[GAUGE_COUNT] = {
    [GAUGE_TEMPERATURE] = {0x4C, 0x80, 0x01, .is_signed = true, .steps = 256},
    [GAUGE_SUPPLY] = {0x4E, 0x84, 0x02, .steps = 10000},
    [GAUGE_RX_POWER] = {0x50, 0x88, 0x08, .is_signed = true, .is_by_lane = true, .steps = 1},
    [GAUGE_TX_POWER] = {0x60, 0x8C, 0x04, .is_signed = true, .is_by_lane = true, .steps = 1},
};

static int32_t thousandths(const uint8_t *page, unsigned offset, const GaugeLayout *layout)
{
    const uint16_t raw = u16_at(page, offset);
    return (layout->is_signed ? (int16_t)raw : raw) * 1000 / layout->steps;
}

/* Without a monitor, every lane reads as 0 dBm or as 0 microwatts. */
static bool shows_light(const uint8_t *page, const GaugeLayout *layout)
{
    for (unsigned lane = 0; lane < MODULE_LANES_MAX; lane++) {
        const int32_t power = thousandths(page, layout->at + 2 * lane, layout);
        if (power && power > NO_LIGHT)
            return true;
    }
    return false;
}

/* Not all firmware names the monitors. A temperature or supply of 0 is none, but 0 dBm may be. */
static bool has_gauge(const uint8_t *page, const GaugeLayout *layout)
{
    const uint8_t monitors = page[0x9E];
    if (monitors && !(monitors & layout->monitor))
        return false;
    return layout->is_by_lane ? monitors || shows_light(page, layout) : u16_at(page, layout->at);
}

static Measurement decode_gauge(const uint8_t *page, const GaugeLayout *layout, unsigned lanes)
{
    const unsigned count = layout->is_by_lane ? MIN(lanes, MODULE_LANES_MAX) : 1;
    if (!count || !has_gauge(page, layout))
        return (Measurement){0};
    Measurement measured = {.count = (uint8_t)count,
                            .low = thousandths(page, layout->limits_at + 2U, layout),
                            .high = thousandths(page, layout->limits_at, layout)};
    /* The lanes past the count are kept for register_decode_lanes. */
    for (unsigned lane = 0; lane < (layout->is_by_lane ? MODULE_LANES_MAX : 1); lane++)
        measured.value[lane] = thousandths(page, layout->at + 2 * lane, layout);
    return measured;
}

static void decode_module(const uint8_t *page, unsigned lanes, Phy *phy)
{
    static const Medium media[16] = {MEDIUM_UNKNOWN, MEDIUM_ACTIVE_CABLE, MEDIUM_TRANSCEIVER,
                                     MEDIUM_COPPER, MEDIUM_EMPTY};
    const uint8_t form = page[0x06];
    Module *module = &phy->module;
    module->medium = (uint8_t)(form == FORM_BACKPLANE ? MEDIUM_BACKPLANE : media[page[0x04] >> 4]);
    if (module->medium == MEDIUM_EMPTY || module->medium == MEDIUM_BACKPLANE)
        return;
    decode_padded_text(page + 0x14, module->vendor, sizeof module->vendor);
    decode_padded_text(page + 0x24, module->part, sizeof module->part);
    decode_padded_text(page + AT_SERIAL, module->serial, sizeof module->serial);
    module->length_cm = decode_length_cm(page[0x05], form);
    module->lanes = lanes_of_form(form);
    for (Gauge gauge = 0; module->medium != MEDIUM_COPPER && gauge < GAUGE_COUNT; gauge++)
        module->gauges[gauge] = decode_gauge(page, &gauge_layouts[gauge], lanes);
}

static const struct {
    uint16_t id;
    uint8_t selector_at, selector; /* the byte of the register that names the group or page */
    void (*decode)(const uint8_t *contents, unsigned lanes, Phy *phy);
} views[] = {
    [VIEW_BIT_ERRORS] = {REGISTER_PPCNT, 3, 0x16, decode_bit_errors},
    [VIEW_FEC_BLOCKS] = {REGISTER_PPCNT, 3, 0x12, decode_fec_blocks},
    [VIEW_OPERATION] = {REGISTER_PDDR, 7, 0, decode_operation},
    [VIEW_MODULE] = {REGISTER_PDDR, 7, 3, decode_module},
};

/* A switch that does not serve PLIB is asked by InfiniBand port number, which mstflint's
 * definitions allow. */
static bool address(uint16_t id, RegisterPort port, MadRequest *request)
{
    uint8_t *indices = request->payload + AT_REGISTER;
    memset(request->payload, 0, sizeof request->payload);
    request->attribute = ATTR_REGISTER;
    request->modifier = id;
    indices[1] = (uint8_t)port.number;
    indices[2] = (uint8_t)((port.is_local ? 0 : BY_PORT_NUMBER) | (port.number >> 8 & 3) << 4);
    /* Firmware that knows only eight bits would take these for its own processor, or all ports. */
    return indices[1] != 0 && indices[1] != ALL_PORTS && port.number <= LOCAL_NUMBER_MAX;
}

static bool is_about(const uint8_t *data, RegisterPort port)
{
    return data[AT_REGISTER + 1] == (uint8_t)port.number;
}

bool register_ask(RegisterView view, RegisterPort port, MadRequest *request)
{
    const bool is_valid = address(views[view].id, port, request);
    request->payload[AT_REGISTER + views[view].selector_at] = views[view].selector;
    return is_valid;
}

bool register_ask_numbering(unsigned local_number, MadRequest *request)
{
    return address(REGISTER_PLIB, (RegisterPort){(uint16_t)local_number, true}, request);
}

bool register_ask_lanes(RegisterPort port, MadRequest *request)
{
    return port.is_local && address(REGISTER_PMLP, port, request);
}

bool register_decode(RegisterView view, RegisterPort port, const uint8_t *data, unsigned lanes,
                     Phy *phy)
{
    if (!is_about(data, port) ||
        data[AT_REGISTER + views[view].selector_at] != views[view].selector)
        return false;
    views[view].decode(data + AT_CONTENTS, lanes, phy);
    return true;
}

bool register_decode_numbering(unsigned local_number, const uint8_t *data, unsigned *port_number)
{
    *port_number = u16_at(data, AT_REGISTER + 2) & 0x3FFU;
    return is_about(data, (RegisterPort){(uint16_t)local_number, true});
}

/* `map` has a word for each of the port's lanes, with the module's lane in the first byte here.
 * False unless they are distinct: firmware without a map leaves them all 0. */
static bool pick_lanes(const uint8_t *map, unsigned width, Measurement *power)
{
    const Measurement of_module = *power;
    unsigned seen = 0;
    for (size_t lane = 0; lane < power->count; lane++) {
        const unsigned source = map[4 * lane] & 0x0FU;
        if (lane >= width || source >= MODULE_LANES_MAX || (seen >> source & 1))
            return false;
        seen |= 1U << source;
        power->value[lane] = of_module.value[source];
    }
    return true;
}

bool register_decode_lanes(RegisterPort port, const uint8_t *data, Module *module)
{
    if (!is_about(data, port))
        return false;
    const uint8_t *head = data + AT_REGISTER, *rx_map = head + 4, *tx_map = head + 5;
    const bool has_rx_map = head[0] & 0x80;
    module->is_mapped =
        pick_lanes(has_rx_map ? rx_map : tx_map, head[3], &module->gauges[GAUGE_RX_POWER]) &&
        pick_lanes(tx_map, head[3], &module->gauges[GAUGE_TX_POWER]);
    return true;
}

size_t register_serial_offset(uint32_t id, const uint8_t *data)
{
    const bool is_module =
        id == views[VIEW_MODULE].id &&
        data[AT_REGISTER + views[VIEW_MODULE].selector_at] == views[VIEW_MODULE].selector;
    return is_module ? AT_CONTENTS + AT_SERIAL : 0;
}
