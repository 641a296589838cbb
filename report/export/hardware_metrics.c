#include "report/export/hardware_metrics.h"

#include "report/export/metrics.h"
#include "topo/parts/firmware.h"
#include "topo/parts/phy.h"

#include <inttypes.h>

/* The rest of a sample, from the comma before any labels of its own. Empty if it is unknown. */
typedef Label NodeSample(const Firmware *firmware);
typedef Label PortSample(const Phy *phy, unsigned argument);

static Label firmware_info(const Firmware *firmware)
{
    return version_is_known(firmware->version)
               ? label(",psid=\"%s\",version=\"%s\"} 1", backslash_quotes(firmware->psid).text,
                       version_label(firmware->version).text)
               : (Label){""};
}

static Label uptime(const Firmware *firmware)
{
    return firmware->uptime_seconds ? label("} %u", firmware->uptime_seconds) : (Label){""};
}

static Label feature(Feature state)
{
    return state == FEATURE_UNKNOWN ? (Label){""} : label("} %d", state == FEATURE_ON);
}

static Label adaptive_routing(const Firmware *firmware)
{
    return feature(firmware->adaptive_routing);
}

static Label virtualization(const Firmware *firmware)
{
    return feature(firmware->virtualization);
}

static const struct {
    const char *name, *help;
    NodeSample *sample;
} node_gauges[] = {
    {"firmware_info", "1, with the node's firmware as labels.", firmware_info},
    {"uptime_seconds", "How long the node's firmware has run.", uptime},
    {"adaptive_routing", "1 if adaptive routing is on at the switch.", adaptive_routing},
    {"virtualization", "1 if virtualization is on at the adapter.", virtualization},
};

static Label fec_info(const Phy *phy, unsigned unused)
{
    (void)unused;
    return phy_fec(phy) ? label(",mode=\"%s\"} 1", fec_name(phy_fec(phy))) : (Label){""};
}

static Label blocks(const Phy *phy, unsigned are_corrected)
{
    return phy->blocks.known ? label("} %" PRIu64, are_corrected ? phy->blocks.corrected
                                                                 : phy->blocks.uncorrectable)
                             : (Label){""};
}

static Label ratio(const Phy *phy, unsigned kind)
{
    return ber_is_known(phy->ber[kind]) ? label("} %g", ber_value(phy->ber[kind])) : (Label){""};
}

static Label module_info(const Phy *phy, unsigned unused)
{
    (void)unused;
    const Module *module = &phy->module;
    return *module_label(module).text
               ? label(",vendor=\"%s\",part=\"%s\",serial=\"%s\"} 1",
                       backslash_quotes(module->vendor).text, backslash_quotes(module->part).text,
                       backslash_quotes(module->serial).text)
               : (Label){""};
}

static Label reading(const Phy *phy, unsigned gauge)
{
    double value;
    return gauge_lowest(&phy->module, gauge, &value) ? label("} %g", value) : (Label){""};
}

static const struct {
    const char *name, *type, *help;
    PortSample *sample;
    unsigned argument;
} port_families[] = {
    {"port_fec_info", "gauge", "1, with the mode of error correction as a label.", fec_info, 0},
    {"port_fec_corrected_total", "counter", "Blocks that FEC corrected.", blocks, true},
    {"port_fec_uncorrectable_total", "counter", "Blocks that FEC could not correct.", blocks,
     false},
    {"port_raw_ber", "gauge", "Bit error ratio before correction.", ratio, BER_RAW},
    {"port_effective_ber", "gauge", "Bit error ratio after FEC.", ratio, BER_EFFECTIVE},
    {"port_symbol_ber", "gauge", "Bit error ratio after FEC and retransmission.", ratio,
     BER_SYMBOL},
    {"module_info", "gauge", "1, with the module in the port as labels.", module_info, 0},
    {"module_temperature_celsius", "gauge", "The module's temperature.", reading,
     GAUGE_TEMPERATURE},
    {"module_supply_volts", "gauge", "The module's supply.", reading, GAUGE_SUPPLY},
    {"module_rx_power_dbm", "gauge", "Light received, on the weakest lane.", reading,
     GAUGE_RX_POWER},
    {"module_tx_power_dbm", "gauge", "Light sent, on the weakest lane.", reading, GAUGE_TX_POWER},
};

static void write_firmware(const Export *job)
{
    for (size_t i = 0; i < COUNT_OF(node_gauges); i++) {
        write_family(job->out, node_gauges[i].name, "gauge", node_gauges[i].help);
        ARRAY_EACH (const Node, node, job->fabric->nodes) {
            const Label rest = node_gauges[i].sample(node_firmware(job->fabric, node));
            if (*rest.text && node_has_series(job->fabric, node)) {
                open_node_sample(job, node_gauges[i].name, node);
                fprintf(job->out, "%s\n", rest.text);
            }
        }
    }
}

static void write_phy(const Export *job)
{
    for (size_t i = 0; i < COUNT_OF(port_families); i++) {
        write_family(job->out, port_families[i].name, port_families[i].type, port_families[i].help);
        ARRAY_EACH (const Port, port, job->fabric->ports) {
            const Label rest =
                port_families[i].sample(port_phy(job->fabric, port), port_families[i].argument);
            if (*rest.text && has_series(job->fabric, port)) {
                open_port_sample(job, port_families[i].name, port);
                fprintf(job->out, "%s\n", rest.text);
            }
        }
    }
}

void write_hardware_metrics(const Export *job)
{
    if (job->fabric->parts & PART_FIRMWARE)
        write_firmware(job);
    if (job->fabric->parts & PART_PHY)
        write_phy(job);
}
