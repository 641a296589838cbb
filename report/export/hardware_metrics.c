#include "report/export/metrics.h"

#include "topo/parts/firmware.h"
#include "topo/parts/phy.h"

#include <inttypes.h>

static SAMPLE(firmware_info)
{
    const Firmware *firmware = node_firmware(fabric, port_node(fabric, port));
    return version_is_known(firmware->version)
               ? label(",psid=\"%s\",version=\"%s\"} 1", backslash_quotes(firmware->psid).text,
                       version_label(firmware->version).text)
               : (Label){""};
}

static SAMPLE(uptime)
{
    const uint32_t seconds = node_firmware(fabric, port_node(fabric, port))->uptime_seconds;
    return seconds ? label("} %u", seconds) : (Label){""};
}

enum { ADAPTIVE_ROUTING, VIRTUALIZATION };

static SAMPLE(feature)
{
    const Firmware *firmware = node_firmware(fabric, port_node(fabric, port));
    const Feature state =
        argument == VIRTUALIZATION ? firmware->virtualization : firmware->adaptive_routing;
    return state == FEATURE_UNKNOWN ? (Label){""} : label("} %d", state == FEATURE_ON);
}

static const Metric firmware_metrics[] = {
    {"firmware_info", "1, with the node's firmware as labels.", firmware_info, 0, true},
    {"uptime_seconds", "How long the node's firmware has run.", uptime, 0, true},
    {"adaptive_routing", "1 if adaptive routing is on at the switch.", feature, ADAPTIVE_ROUTING,
     true},
    {"virtualization", "1 if virtualization is on at the adapter.", feature, VIRTUALIZATION, true},
};

static SAMPLE(fec_info)
{
    const Fec fec = phy_fec(port_phy(fabric, port));
    return fec ? label(",mode=\"%s\"} 1", fec_name(fec)) : (Label){""};
}

enum { CORRECTED, UNCORRECTABLE };

static SAMPLE(blocks)
{
    const FecBlocks *counts = &port_phy(fabric, port)->blocks;
    return counts->known ? label("} %" PRIu64,
                                 argument == CORRECTED ? counts->corrected : counts->uncorrectable)
                         : (Label){""};
}

static SAMPLE(ratio)
{
    const Ber ber = port_phy(fabric, port)->ber[argument];
    return ber_is_known(ber) ? label("} %g", ber_value(ber)) : (Label){""};
}

static SAMPLE(module_info)
{
    const Module *module = &port_phy(fabric, port)->module;
    return *module_label(module).text
               ? label(",vendor=\"%s\",part=\"%s\",serial=\"%s\"} 1",
                       backslash_quotes(module->vendor).text, backslash_quotes(module->part).text,
                       backslash_quotes(module->serial).text)
               : (Label){""};
}

static SAMPLE(reading)
{
    double value;
    return gauge_lowest(&port_phy(fabric, port)->module, argument, &value) ? label("} %g", value)
                                                                           : (Label){""};
}

static const Metric phy_metrics[] = {
    {"port_fec_info", "1, with the mode of error correction as a label.", .sample = fec_info},
    {"port_fec_corrected_total", "Blocks that FEC corrected.", blocks, .argument = CORRECTED},
    {"port_fec_uncorrectable_total", "Blocks that FEC could not correct.", blocks,
     .argument = UNCORRECTABLE},
    {"port_raw_ber", "Bit error ratio before correction.", ratio, .argument = BER_RAW},
    {"port_effective_ber", "Bit error ratio after FEC.", ratio, .argument = BER_EFFECTIVE},
    {"port_symbol_ber", "Bit error ratio after FEC and retransmission.", ratio,
     .argument = BER_SYMBOL},
    {"module_info", "1, with the module in the port as labels.", .sample = module_info},
    {"module_temperature_celsius", "The module's temperature.", reading,
     .argument = GAUGE_TEMPERATURE},
    {"module_supply_volts", "The module's supply.", reading, .argument = GAUGE_SUPPLY},
    {"module_rx_power_dbm", "Light received, on the weakest lane.", reading,
     .argument = GAUGE_RX_POWER},
    {"module_tx_power_dbm", "Light sent, on the weakest lane.", reading,
     .argument = GAUGE_TX_POWER},
};

void write_hardware_metrics(const Export *job)
{
    for (size_t i = 0; (job->fabric->parts & PART_FIRMWARE) && i < COUNT_OF(firmware_metrics); i++)
        write_metric(job, &firmware_metrics[i]);
    for (size_t i = 0; (job->fabric->parts & PART_PHY) && i < COUNT_OF(phy_metrics); i++)
        write_metric(job, &phy_metrics[i]);
}
