#include "topo/parts/firmware.h"

#include "topo/change/changes.h"

#include <string.h>

enum { TAG_NODE = 24, TAG_INTERNAL_PORT, TAG_AFTER_LAST };

const Firmware *node_firmware(const Fabric *fabric, const Node *node)
{
    static const Firmware unknown;
    const Firmware *all = part_data(fabric, PART_FIRMWARE);
    return all ? &all[node_id(fabric, node)] : &unknown;
}

Firmware *firmware_edit(Fabric *fabric, const Node *node)
{
    return (Firmware *)part_edit(fabric, &part_firmware) + node_id(fabric, node);
}

bool node_has_own_firmware(const Node *node)
{
    return !node_is_aggregation(node);
}

bool version_is_known(Version version)
{
    return version.major || version.minor || version.patch;
}

int version_order(Version a, Version b)
{
    return a.major != b.major   ? ORDER(a.major, b.major)
           : a.minor != b.minor ? ORDER(a.minor, b.minor)
                                : ORDER(a.patch, b.patch);
}

Label version_label(Version version)
{
    return version_is_known(version)
               ? label("%u.%u.%04u", version.major, version.minor, version.patch)
               : (Label){""};
}

Label uptime_label(uint32_t seconds)
{
    const uint32_t minutes = seconds / 60, hours = minutes / 60, days = hours / 24;
    return days      ? label("%u d %u h", days, hours % 24)
           : hours   ? label("%u h %u min", hours, minutes % 60)
           : minutes ? label("%u min", minutes)
                     : label("%u s", seconds);
}

const char *feature_name(Feature feature)
{
    return feature == FEATURE_ON ? "on" : feature == FEATURE_OFF ? "off" : NULL;
}

static const char *seal_firmware(Fabric *fabric)
{
    ARRAY_EACH (const Node, node, fabric->nodes) {
        const Firmware *firmware = node_firmware(fabric, node);
        if (firmware->adaptive_routing > FEATURE_ON || firmware->virtualization > FEATURE_ON ||
            firmware->no_version >= NO_VERSION_COUNT)
            return "a node's firmware";
    }
    return NULL;
}

static void forget_firmware(Fabric *fabric, NodeId id)
{
    Node *node = &fabric->nodes.items[id];
    if (!part_data(fabric, PART_FIRMWARE))
        return;
    *firmware_edit(fabric, node) = (Firmware){.no_version = NO_VERSION_SILENT};
    node->is_marked_aggregation = false;
    for (unsigned number = 1; number <= node->port_count; number++)
        fabric->ports.items[node->first_port + number].is_marked_internal = false;
}

static void code_firmware(Codec *codec, Firmware *firmware, bool *is_aggregation)
{
    codec_u32(codec, &firmware->version.major);
    codec_u32(codec, &firmware->version.minor);
    codec_u32(codec, &firmware->version.patch);
    codec_u8(codec, &firmware->no_version);
    CODEC_TEXT(codec, firmware->psid);
    codec_u32(codec, &firmware->uptime_seconds);
    codec_u8(codec, &firmware->adaptive_routing);
    codec_u8(codec, &firmware->virtualization);
    codec_bool(codec, is_aggregation);
}

static void write_firmware(const Fabric *fabric, ChunkWriter *writer)
{
    if (!part_data(fabric, PART_FIRMWARE))
        return;
    ARRAY_EACH (const Node, node, fabric->nodes) {
        Firmware firmware = *node_firmware(fabric, node);
        bool is_aggregation = node->is_marked_aggregation;
        write_place(chunk_codec(writer), fabric, node->first_port);
        code_firmware(chunk_codec(writer), &firmware, &is_aggregation);
        chunk_write(writer, TAG_NODE);
        NODE_PORTS_EACH (port, fabric, node) {
            if (port->is_marked_internal) {
                write_place(chunk_codec(writer), fabric, port_id(fabric, port));
                chunk_write(writer, TAG_INTERNAL_PORT);
            }
        }
    }
}

static const char *read_chunk(Fabric *fabric, Codec *codec)
{
    const PortId id = read_place(codec, fabric);
    if (id == NONE)
        return DAMAGE_NO_SUCH_PORT;
    Port *port = &fabric->ports.items[id];
    Node *node = &fabric->nodes.items[port->node];
    if (codec->tag == TAG_INTERNAL_PORT)
        port->is_marked_internal = true;
    else
        code_firmware(codec, firmware_edit(fabric, node), &node->is_marked_aggregation);
    return NULL;
}

/* NULL and empty texts are unknown, and differ from nothing. */
static void diff_text(Diff *diff, const Node *node, const char *what, const char *was,
                      const char *now)
{
    if (was && now && *was && *now && strcmp(was, now) != 0)
        add_node_change(diff, CHANGE_FIRMWARE, node, what, value_text(was), value_text(now));
}

/* Its uptime fell, or is well short of the time between the scans; clocks differ a little. */
static bool has_restarted(const Diff *diff, const Firmware *was, const Firmware *now)
{
    const Millis first = diff->before->scan.finished, second = diff->after->scan.started;
    return was->uptime_seconds && now->uptime_seconds && first && second > first &&
           (now->uptime_seconds < was->uptime_seconds ||
            now->uptime_seconds < ((uint64_t)second - (uint64_t)first) / 2000);
}

static Label describe_restart(const Diff *diff, const Change *change)
{
    return label("%s restarted, and has been up for %s",
                 port_node(diff->after, change->subject.port)->label,
                 uptime_label((uint32_t)change->after.number).text);
}

static void diff_firmware(Diff *diff, const Node *old, const Node *node)
{
    const Firmware *was = node_firmware(diff->before, old), *now = node_firmware(diff->after, node);
    diff_text(diff, node, "firmware", version_label(was->version).text,
              version_label(now->version).text);
    diff_text(diff, node, "PSID", was->psid, now->psid);
    diff_text(diff, node, "adaptive routing", feature_name(was->adaptive_routing),
              feature_name(now->adaptive_routing));
    diff_text(diff, node, "virtualization", feature_name(was->virtualization),
              feature_name(now->virtualization));
    if (has_restarted(diff, was, now))
        add_node_change(diff, CHANGE_RESTART, node, NULL, value_number(was->uptime_seconds),
                        value_number(now->uptime_seconds))
            ->describe = describe_restart;
}

static void describe_firmware(const Fabric *fabric, const Port *port, Strings *lines)
{
    const Node *node = port_node(fabric, port);
    if (port->is_marked_internal)
        strings_add(lines, "The device marks this port as internal");
    if (port->number || !node_has_own_firmware(node))
        return;
    const Firmware *firmware = node_firmware(fabric, node);
    Text line = {0};
    text_add(&line, "Firmware %s",
             version_is_known(firmware->version) ? version_label(firmware->version).text
                                                 : "unknown");
    if (*firmware->psid)
        text_add(&line, ", PSID %s", firmware->psid);
    if (firmware->uptime_seconds)
        text_add(&line, ", up %s", uptime_label(firmware->uptime_seconds).text);
    if (firmware->adaptive_routing)
        text_add(&line, ", adaptive routing %s", feature_name(firmware->adaptive_routing));
    if (firmware->virtualization)
        text_add(&line, ", virtualization %s", feature_name(firmware->virtualization));
    ARRAY_PUSH(*lines, text_release(&line));
}

const PartKind part_firmware = {
    .bit = PART_FIRMWARE,
    .key = "firmware",
    .noun = "firmware versions",
    .use = READ_WITH_ALL,
    .hole = {"firmware", "the firmware of ", PART_FIRMWARE | PART_PHY, .number = 18},
    .size_per_node = sizeof(Firmware),
    .seal = seal_firmware,
    .forget = forget_firmware,
    .tag = TAG_NODE,
    .tag_count = TAG_AFTER_LAST - TAG_NODE,
    .write = write_firmware,
    .read = read_chunk,
    .diff_node = diff_firmware,
    .describe = describe_firmware,
};
