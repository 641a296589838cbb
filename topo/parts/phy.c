#include "topo/parts/phy.h"

#include <math.h>
#include <string.h>

#include "topo/change/counterpart.h"
#include "topo/model/part.h"

#define MAGNITUDE_OF_NO_ERRORS 255 /* devices say 15e-255 */

static const struct {
    const char *name, *unit;
    bool is_by_lane;
} gauges[GAUGE_COUNT] = {
    [GAUGE_TEMPERATURE] = {"temperature", "C", false},
    [GAUGE_SUPPLY] = {"supply", "V", false},
    [GAUGE_RX_POWER] = {"receive power", "dBm", true},
    [GAUGE_TX_POWER] = {"transmit power", "dBm", true},
};

bool port_is_physical(const Fabric *fabric, const Port *port)
{
    const Node *far = port_neighbour(fabric, port);
    return port->number && !port->is_marked_internal &&
           !node_is_aggregation(port_node(fabric, port)) && !(far && node_is_aggregation(far));
}

bool port_has_phy_link(const Fabric *fabric, const Port *port)
{
    return port->link >= LINK_CABLED && port_is_physical(fabric, port);
}

const Phy *port_phy(const Fabric *fabric, const Port *port)
{
    static const Phy unknown;
    const Phy *all = part_data(fabric, PART_PHY);
    return all && port ? &all[port_id(fabric, port)] : &unknown;
}

static bool module_is_known(const Module *module)
{
    bool known = module->medium > MEDIUM_EMPTY || *module->vendor || *module->part ||
                 *module->serial || module->length_cm;
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        known |= module->gauges[gauge].count > 0;
    return known;
}

bool phy_is_known(const Phy *phy)
{
    bool known = phy_fec(phy) || phy->blocks.known || module_is_known(&phy->module);
    for (BerKind kind = 0; kind < BER_COUNT; kind++)
        known |= ber_is_known(phy->ber[kind]);
    return known;
}

Fec fec_from_code(unsigned code)
{
    static const Fec modes[] = {FEC_NONE,   FEC_FIRE_CODE,         FEC_RS_528,    FEC_RS_271,
                                FEC_RS_544, [13] = FEC_RS_544_PLR, FEC_RS_271_PLR};
    return code < COUNT_OF(modes) ? modes[code] : FEC_UNKNOWN;
}

bool fec_is_reed_solomon(Fec fec)
{
    return fec != FEC_UNKNOWN && fec != FEC_NONE && fec != FEC_FIRE_CODE;
}

Fec phy_fec(const Phy *phy)
{
    return phy->vendor_fec ? phy->vendor_fec : phy->fec;
}

/* Not all firmware names retransmission. */
static Fec without_retransmission(Fec fec)
{
    return fec == FEC_RS_544_PLR   ? FEC_RS_544
           : fec == FEC_RS_271_PLR ? FEC_RS_271
           : fec == FEC_RS_272_PLR ? FEC_RS_272
                                   : fec;
}

bool fec_differs(const Phy *a, const Phy *b, Fec *of_a, Fec *of_b)
{
    const bool both_by_vendor = a->vendor_fec && b->vendor_fec;
    *of_a = both_by_vendor ? a->vendor_fec : a->fec;
    *of_b = both_by_vendor ? b->vendor_fec : b->fec;
    return *of_a && *of_b && without_retransmission(*of_a) != without_retransmission(*of_b);
}

bool phy_retransmits(const Phy *phy)
{
    return phy_fec(phy) != without_retransmission(phy_fec(phy));
}

bool fec_blocks_growth(const FecBlocks *before, const FecBlocks *now, uint64_t *growth)
{
    const bool is_stuck = before->saturated && before->uncorrectable >= UINT32_MAX;
    const bool follows = before->known && now->known && before->is_from_pma == now->is_from_pma &&
                         !is_stuck && now->corrected >= before->corrected &&
                         now->uncorrectable >= before->uncorrectable;
    *growth = follows ? now->uncorrectable - before->uncorrectable : 0;
    return follows;
}

static bool module_was_replaced(const Phy *was, const Phy *now)
{
    return *was->module.serial && *now->module.serial &&
           strcmp(was->module.serial, now->module.serial) != 0;
}

uint64_t port_lost_blocks_since(const Fabric *fabric, const Port *port, const Fabric *older)
{
    const Port *was = port_counterpart(fabric, port, older), *peer = port_peer(fabric, port);
    uint64_t growth;
    if (!was ||
        !fec_blocks_growth(&port_phy(older, was)->blocks, &port_phy(fabric, port)->blocks, &growth))
        return 0;
    const Port *old_peer = port_peer(older, was);
    const bool is_replaced =
        (peer && old_peer && port_counterpart(fabric, peer, older) != old_peer) ||
        module_was_replaced(port_phy(older, was), port_phy(fabric, port)) ||
        module_was_replaced(port_phy(older, old_peer), port_phy(fabric, peer));
    return is_replaced ? 0 : growth;
}

const char *fec_name(Fec fec)
{
    static const char *const names[FEC_COUNT] = {
        [FEC_NONE] = "none",
        [FEC_FIRE_CODE] = "Fire code",
        [FEC_RS_528] = "RS(528,514)",
        [FEC_RS_271] = "RS(271,257)",
        [FEC_RS_544] = "RS(544,514)",
        [FEC_RS_272] = "RS(272,258)",
        [FEC_RS_544_PLR] = "RS(544,514)+PLR",
        [FEC_RS_271_PLR] = "RS(271,257)+PLR",
        [FEC_RS_272_PLR] = "RS(272,258)+PLR",
    };
    return names[fec];
}

const char *medium_name(Medium medium)
{
    static const char *const names[MEDIUM_COUNT] = {
        [MEDIUM_EMPTY] = "empty",
        [MEDIUM_COPPER] = "copper",
        [MEDIUM_ACTIVE_CABLE] = "active cable",
        [MEDIUM_TRANSCEIVER] = "transceiver",
        [MEDIUM_BACKPLANE] = "backplane",
    };
    return names[medium];
}

const char *ber_name(BerKind kind)
{
    static const char *const names[BER_COUNT] = {
        [BER_RAW] = "raw", [BER_EFFECTIVE] = "effective", [BER_SYMBOL] = "symbol"};
    return names[kind];
}

bool ber_is_known(Ber ber)
{
    return ber.coefficient || ber.magnitude;
}

/* By way of its digits, so that it equals a limit that was typed with the same ones. */
double ber_value(Ber ber)
{
    return !ber.coefficient || ber.magnitude == MAGNITUDE_OF_NO_ERRORS
               ? 0
               : strtod(label("%ue-%u", ber.coefficient, ber.magnitude).text, NULL);
}

Label ber_label(Ber ber)
{
    if (!ber_is_known(ber))
        return label("unknown");
    if (!ber.coefficient || ber.magnitude == MAGNITUDE_OF_NO_ERRORS)
        return label("0");
    return ber.coefficient < 10 ? label("%ue-%u", ber.coefficient, ber.magnitude)
                                : label("%ge%d", ber.coefficient / 10.0, 1 - ber.magnitude);
}

BerKind phy_residual_ber(const Phy *phy)
{
    const Ber effective = phy->ber[BER_EFFECTIVE], symbol = phy->ber[BER_SYMBOL];
    return ber_is_known(symbol) &&
                   (phy_retransmits(phy) || ber_value(symbol) >= ber_value(effective))
               ? BER_SYMBOL
               : BER_EFFECTIVE;
}

Label module_label(const Module *module)
{
    const Label make =
        label("%s%s%s", module->vendor, *module->vendor && *module->part ? " " : "", module->part);
    return *module->serial
               ? label("%s%sserial %s", make.text, *make.text ? ", " : "", module->serial)
               : make;
}

bool ports_share_module(const Fabric *fabric, const Port *a, const Port *b)
{
    const char *serial = port_phy(fabric, a)->module.serial;
    return a != b && a->peer != port_id(fabric, b) && *serial &&
           !strcmp(serial, port_phy(fabric, b)->module.serial);
}

bool gauge_lowest(const Module *module, Gauge gauge, double *value)
{
    const Measurement *measured = &module->gauges[gauge];
    *value = INFINITY;
    for (unsigned lane = 0; lane < measured->count; lane++)
        *value = fmin(*value, measured->value[lane] / 1000.0);
    return measured->count;
}

bool gauge_has_limits(const Module *module, Gauge gauge)
{
    const Measurement *measured = &module->gauges[gauge];
    return measured->count && measured->low < measured->high;
}

Label gauge_label(const Module *module, Gauge gauge)
{
    const Measurement *measured = &module->gauges[gauge];
    Join values = {.separator = " "};
    for (unsigned lane = 0; lane < measured->count; lane++)
        join_add(&values, "%g", measured->value[lane] / 1000.0);
    const Label text =
        label("%s %s %s", gauges[gauge].name, join_label(&values).text, gauges[gauge].unit);
    return gauge_has_limits(module, gauge) ? label("%s (limits %g to %g)", text.text,
                                                   measured->low / 1000.0, measured->high / 1000.0)
                                           : text;
}

/* Light means nothing at a port without a link. And no link runs on a dark lane, so that lane
 * is not this link's, or is not measured. */
static bool lane_is_in_use(const Port *port, const Module *module, Gauge gauge, unsigned lane)
{
    const Measurement *received = &module->gauges[GAUGE_RX_POWER];
    return port->link >= LINK_CABLED && module->gauges[gauge].value[lane] > NO_LIGHT &&
           (lane >= received->count || received->value[lane] > NO_LIGHT);
}

GaugeAlarm gauge_alarm(const Fabric *fabric, const Port *port, Gauge gauge)
{
    const Module *module = &port_phy(fabric, port)->module;
    const Measurement *measured = &module->gauges[gauge];
    int64_t worst_excess = 0;
    unsigned worst = 0;
    for (unsigned lane = 0; gauge_has_limits(module, gauge) && lane < measured->count; lane++) {
        const int64_t value = measured->value[lane];
        const int64_t excess = MAX(value - measured->high, measured->low - value);
        if (excess > worst_excess &&
            (!gauges[gauge].is_by_lane || lane_is_in_use(port, module, gauge, lane))) {
            worst_excess = excess;
            worst = lane;
        }
    }
    return (GaugeAlarm){.is_raised = worst_excess > 0, .lane = worst};
}

/* "temperature 81.5 C, above its limit of 80 C". */
static Label alarm_label(const Module *module, Gauge gauge, unsigned lane)
{
    const Measurement *measured = &module->gauges[gauge];
    const bool is_high = measured->value[lane] > measured->high;
    return label("%s %g %s%s, %s its limit of %g %s", gauges[gauge].name,
                 measured->value[lane] / 1000.0, gauges[gauge].unit,
                 gauges[gauge].is_by_lane ? label(" on lane %u", lane).text : "",
                 is_high ? "above" : "below", (is_high ? measured->high : measured->low) / 1000.0,
                 gauges[gauge].unit);
}

Label module_alarms(const Fabric *fabric, const Port *port)
{
    Join all = {.separator = "; "};
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        const GaugeAlarm alarm = gauge_alarm(fabric, port, gauge);
        if (alarm.is_raised)
            join_add(&all, "%s",
                     alarm_label(&port_phy(fabric, port)->module, gauge, alarm.lane).text);
    }
    return join_label(&all);
}
