#include "topo/parts/phy.h"

#include "topo/change/changes.h"
#include "topo/model/anonymizer.h"
#include "topo/model/labels.h"

#include <string.h>

/* A ratio has one digit, and wanders. A change is a rise to ten times, and to within a hundredth of
 * the usual limit. */
#define BER_GROWTH 9.99
#define BER_OF_NOTE (BER_LIMIT_DEFAULT / 100)

Phy *phy_edit(Fabric *fabric, const Port *port)
{
    return (Phy *)part_edit(fabric, &part_phy) + port_id(fabric, port);
}

static void forget_phy(Fabric *fabric, NodeId node)
{
    if (part_data(fabric, PART_PHY))
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, node))
            *phy_edit(fabric, port) = (Phy){0};
}

/* What only a later release knows reads as unknown. */
static void code_choice(Codec *codec, uint8_t *value, unsigned count)
{
    codec_u8(codec, value);
    *value = *value < count ? *value : 0;
}

static void code_module(Codec *codec, Module *module)
{
    code_choice(codec, &module->medium, MEDIUM_COUNT);
    CODEC_TEXT(codec, module->vendor);
    CODEC_TEXT(codec, module->part);
    anonymize_serial(codec->anonymizer, module->serial, sizeof module->serial);
    CODEC_TEXT(codec, module->serial);
    codec_u32(codec, &module->length_cm);
    for (Measurement *each = module->gauges; each < module->gauges + GAUGE_COUNT; each++) {
        code_choice(codec, &each->count, MODULE_LANES_MAX + 1);
        for (unsigned lane = 0; lane < each->count; lane++)
            codec_i32(codec, &each->value[lane]);
        codec_i32(codec, &each->low);
        codec_i32(codec, &each->high);
    }
}

static void code_phy(Codec *codec, void *of_port)
{
    Phy *phy = of_port;
    code_choice(codec, &phy->fec, FEC_COUNT);
    code_choice(codec, &phy->vendor_fec, FEC_COUNT);
    codec_bool(codec, &phy->blocks.known);
    codec_bool(codec, &phy->blocks.saturated);
    codec_u64(codec, &phy->blocks.corrected);
    codec_u64(codec, &phy->blocks.uncorrectable);
    for (BerKind kind = 0; kind < BER_COUNT; kind++) {
        codec_u8(codec, &phy->ber[kind].coefficient);
        codec_u8(codec, &phy->ber[kind].magnitude);
    }
    code_module(codec, &phy->module);
    if (!codec_has_more(codec))
        return;
    codec_bool(codec, &phy->blocks.is_from_pma);
    codec_bool(codec, &phy->blocks.is_sampled);
    codec_u64(codec, &phy->blocks.growth);
}

static bool was_read(const void *of_port)
{
    const Phy *phy = of_port;
    return phy_is_known(phy) || phy->module.medium;
}

static Label describe_module_change(const Diff *diff, const Change *change)
{
    const Module *was = &port_phy(diff->before, change->was)->module,
                 *now = &port_phy(diff->after, change->subject.port)->module;
    const Label what = !*was->serial   ? label("%s was plugged in", module_label(now).text)
                       : !*now->serial ? label("%s was removed", module_label(was).text)
                                       : label("the module with serial %s was replaced by %s",
                                               was->serial, module_label(now).text);
    return label("%s: %s", cable_label(diff->after, change->subject.port).text, what.text);
}

static void diff_module(Diff *diff, const Port *port, const Module *was, const Module *now)
{
    const bool both_known = (*was->serial || was->medium == MEDIUM_EMPTY) &&
                            (*now->serial || now->medium == MEDIUM_EMPTY);
    if (both_known && strcmp(was->serial, now->serial) != 0)
        add_port_change(diff, CHANGE_MODULE, port, NULL,
                        value_text(*was->serial ? was->serial : NULL),
                        value_text(*now->serial ? now->serial : NULL))
            ->describe = describe_module_change;
}

static void diff_fec(Diff *diff, const Port *port, const Phy *was, const Phy *now)
{
    Fec before, after;
    if (fec_differs(was, now, &before, &after))
        add_port_change(diff, CHANGE_FEC, port, "FEC mode", value_text(fec_name(before)),
                        value_text(fec_name(after)));
}

static void diff_ber(Diff *diff, const Port *port, const Phy *was, const Phy *now)
{
    const BerKind kind = phy_residual_ber(now);
    const Ber before = was->ber[kind], after = now->ber[kind];
    if (ber_is_known(before) && ber_value(after) >= BER_OF_NOTE &&
        ber_value(after) >= BER_GROWTH * ber_value(before))
        add_port_change(diff, CHANGE_BER, port, label("%s BER", ber_name(kind)).text,
                        value_text(ber_label(before).text), value_text(ber_label(after).text));
}

static void diff_blocks(Diff *diff, const Port *port, const Phy *was, const Phy *now)
{
    const uint64_t growth = port_lost_blocks_since(diff->after, port, diff->before);
    if (growth)
        add_port_change(diff, CHANGE_ERRORS, port, "uncorrectable FEC blocks",
                        value_number(was->blocks.uncorrectable),
                        value_number(now->blocks.uncorrectable))
            ->weight = growth;
}

static void diff_phy(Diff *diff, const Port *old_port, const Port *port)
{
    const Phy *was = port_phy(diff->before, old_port), *now = port_phy(diff->after, port);
    diff_module(diff, port, &was->module, &now->module);
    diff_fec(diff, port, was, now);
    diff_ber(diff, port, was, now);
    diff_blocks(diff, port, was, now);
}

static void add_line(Strings *lines, Text *line)
{
    if (line->length)
        ARRAY_PUSH(*lines, text_release(line));
}

static void describe_link(const Phy *phy, Strings *lines)
{
    Text fec = {0}, ratios = {0};
    if (phy_fec(phy) || phy->blocks.known)
        text_add(&fec, "FEC %s", or_unknown(fec_name(phy_fec(phy))));
    if (phy->blocks.known)
        text_add(&fec, ": %s corrected, %s uncorrectable%s",
                 counted(phy->blocks.corrected, "block").text,
                 grouped_digits(phy->blocks.uncorrectable).text,
                 phy->blocks.saturated ? " (saturated)" : "");
    if (phy->blocks.is_sampled)
        text_add(&fec, ", %s of them while it was watched",
                 grouped_digits(phy->blocks.growth).text);
    add_line(lines, &fec);
    for (BerKind kind = 0; kind < BER_COUNT; kind++)
        if (ber_is_known(phy->ber[kind]))
            text_add(&ratios, "%s %s %s", ratios.length ? "," : "BER", ber_name(kind),
                     ber_label(phy->ber[kind]).text);
    add_line(lines, &ratios);
}

static void describe_module(const Module *module, Strings *lines)
{
    Text line = {0};
    if (*module_label(module).text)
        text_add(&line, "Module %s", module_label(module).text);
    if (module->medium > MEDIUM_EMPTY)
        text_add(&line, "%s %s", line.length ? "," : "Module:", medium_name(module->medium));
    if (module->length_cm)
        text_add(&line, "%s %g m", line.length ? "," : "Module:", module->length_cm / 100.0);
    add_line(lines, &line);
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        if (module->gauges[gauge].count)
            strings_add(lines, "Module %s", gauge_label(module, gauge).text);
}

static void describe_phy(const Fabric *fabric, const Port *port, Strings *lines)
{
    describe_link(port_phy(fabric, port), lines);
    describe_module(&port_phy(fabric, port)->module, lines);
}

const PartKind part_phy = {
    .bit = PART_PHY,
    .key = "phy",
    .noun = "bit errors and modules",
    .use = READ_WITH_NAME,
    .needs = PART_FIRMWARE,
    .hole = {"phy", "the bit errors or modules of ", PART_PHY, .number = 19},
    .size_per_port = sizeof(Phy),
    .forget = forget_phy,
    .tag = 28,
    .tag_count = 1,
    .is_stored = was_read,
    .code = code_phy,
    .diff_port = diff_phy,
    .describe = describe_phy,
};
