/* The list of the physical layer: a row for each port with a link or a module. The worst link comes
 * first, and its two ends stand together. */
#include "analysis/list/list.h"

#include "topo/parts/phy.h"

static const Phy *row_phy(const Row *row)
{
    return port_phy(row->fabric, row->port);
}

static GETTER(get_fec)
{
    return cell_text(fec_name(phy_fec(row_phy(row))));
}

static GETTER(get_ber)
{
    const Ber ber = row_phy(row)->ber[argument];
    return ber_is_known(ber)
               ? cell_shown_as(row, cell_real_if(true, ber_value(ber)), ber_label(ber))
               : cell_text(NULL);
}

static GETTER(get_residual_ber)
{
    return get_ber(row, phy_residual_ber(row_phy(row)));
}

static GETTER(get_corrected)
{
    return cell_number_if(row_phy(row)->blocks.known, row_phy(row)->blocks.corrected);
}

static GETTER(get_uncorrectable)
{
    return cell_number_if(row_phy(row)->blocks.known, row_phy(row)->blocks.uncorrectable);
}

static GETTER(get_saturated)
{
    return row_phy(row)->blocks.known ? cell_bool(row_phy(row)->blocks.saturated) : cell_text(NULL);
}

static GETTER(get_medium)
{
    return cell_text(medium_name(row_phy(row)->module.medium));
}

/* The argument is the offset of a text in a Module. */
static GETTER(get_module_text)
{
    const char *text = (const char *)&row_phy(row)->module + argument;
    return cell_text(*text ? text : NULL);
}

static GETTER(get_serial)
{
    const char *serial = port_phy(row->fabric, row_end(row, argument))->module.serial;
    return cell_text(*serial ? serial : NULL);
}

static GETTER(get_length)
{
    const uint32_t length_cm = row_phy(row)->module.length_cm;
    return cell_real_if(length_cm, length_cm / 100.0);
}

static GETTER(get_gauge)
{
    double value;
    const bool known = gauge_lowest(&row_phy(row)->module, (Gauge)argument, &value);
    return known ? cell_shown_as(row, cell_real_if(true, value), label("%.0f", value))
                 : cell_text(NULL);
}

static GETTER(get_alarm)
{
    return cell_label(row, module_alarms(row->fabric, row->port));
}

/* What to pull and why comes first, since a narrow screen drops the last columns. */
static const Column columns[] = {
    PORT_COLUMNS,
    PEER_COLUMNS,
    {NULL, "BER", .get = get_residual_ber},
    {"serial", "SERIAL", .get = get_serial},
    {"peer_serial", NULL, get_serial, .argument = FAR},
    {"raw_ber", "RAW BER", get_ber, .argument = BER_RAW},
    {"effective_ber", NULL, get_ber, .argument = BER_EFFECTIVE},
    {"symbol_ber", NULL, get_ber, .argument = BER_SYMBOL},
    {"fec", "FEC", .get = get_fec},
    {"fec_corrected", NULL, .get = get_corrected},
    {"fec_uncorrectable", "LOST BLOCKS", .get = get_uncorrectable},
    {"fec_saturated", NULL, .get = get_saturated},
    {"medium", NULL, .get = get_medium},
    {"vendor", NULL, get_module_text, .argument = offsetof(Module, vendor)},
    {"part", "PART", get_module_text, .argument = offsetof(Module, part)},
    {"length_m", NULL, .get = get_length},
    {"temperature_c", "TEMP", get_gauge, .argument = GAUGE_TEMPERATURE},
    {"supply_v", NULL, get_gauge, .argument = GAUGE_SUPPLY},
    {"rx_power_dbm", "RX DBM", get_gauge, .argument = GAUGE_RX_POWER},
    {"tx_power_dbm", NULL, get_gauge, .argument = GAUGE_TX_POWER},
    {"alarm", "ALARM", .get = get_alarm},
};

/* What ranks a port, in falling order of weight. Unknown is -1, and so comes last. */
enum { OVER_LIMIT, HAS_ALARM, RESIDUAL_BER, UNCORRECTABLE, RAW_BER, SIGN_COUNT };

typedef struct Rank {
    double signs[SIGN_COUNT];
    size_t position;          /* by name */
    const struct Rank *worse; /* of the two ends of its link */
} Rank;

static Rank rank_of(const Fabric *fabric, const Port *port, size_t position)
{
    const Phy *phy = port_phy(fabric, port);
    const Ber residual = phy->ber[phy_residual_ber(phy)], raw = phy->ber[BER_RAW];
    const double ratio = ber_is_known(residual) ? ber_value(residual) : -1;
    return (Rank){.signs = {[OVER_LIMIT] = ratio > BER_LIMIT_DEFAULT ? ratio : 0,
                            [HAS_ALARM] = *module_alarms(fabric, port).text != '\0',
                            [RESIDUAL_BER] = ratio,
                            [UNCORRECTABLE] = (double)phy->blocks.uncorrectable,
                            [RAW_BER] = ber_is_known(raw) ? ber_value(raw) : -1},
                  .position = position};
}

static int compare_ranks(const Rank *a, const Rank *b)
{
    for (size_t sign = 0; sign < SIGN_COUNT; sign++)
        if (ORDER(b->signs[sign], a->signs[sign]))
            return ORDER(b->signs[sign], a->signs[sign]);
    return ORDER(a->position, b->position);
}

static int compare_ports(const void *left, const void *right, void *ranks)
{
    const Rank *a = (const Rank *)ranks + *(const PortId *)left,
               *b = (const Rank *)ranks + *(const PortId *)right;
    return a->worse != b->worse ? compare_ranks(a->worse, b->worse) : compare_ranks(a, b);
}

static bool has_row(const Fabric *fabric, const Port *port)
{
    return port_has_phy_link(fabric, port) || phy_is_known(port_phy(fabric, port));
}

static void order_rows(Table *table, const Fabric *fabric)
{
    AUTO_FREE Rank *ranks = NEW(Rank, fabric->ports.count);
    for (size_t i = 0; i < table->ids.count; i++)
        ranks[table->ids.items[i]] = rank_of(fabric, fabric_port(fabric, table->ids.items[i]), i);
    ARRAY_EACH (const PortId, id, table->ids) {
        const Port *peer = port_peer(fabric, fabric_port(fabric, *id));
        const Rank *own = &ranks[*id],
                   *other = peer && has_row(fabric, peer) ? &ranks[port_id(fabric, peer)] : own;
        ranks[*id].worse = compare_ranks(other, own) < 0 ? other : own;
    }
    ARRAY_SORT_WITH(table->ids, compare_ports, ranks);
}

const List list_phy = {.name = "phy",
                       .needs = PART_PHY,
                       TABLE_COLUMNS(columns),
                       .has_row = has_row,
                       .fill = order_rows};
