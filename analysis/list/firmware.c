/* The list of firmware: a row for each node that has its own, whether or not it reported it. */
#include "analysis/list/list.h"

#include "topo/model/labels.h"
#include "topo/model/names.h"
#include "topo/parts/firmware.h"

static const Node *row_node(const Row *row)
{
    return port_node(row->fabric, row->port);
}

static const Firmware *row_firmware(const Row *row)
{
    return node_firmware(row->fabric, row_node(row));
}

static GETTER(get_type)
{
    return cell_text(node_type_name(row_node(row)->type));
}

static GETTER(get_psid)
{
    return cell_label(row, label("%s", row_firmware(row)->psid));
}

static GETTER(get_version)
{
    static const char *const reasons[NO_VERSION_COUNT] = {[NO_VERSION_NOT_ASKED] = "not asked",
                                                          [NO_VERSION_UNSUPPORTED] = "unsupported",
                                                          [NO_VERSION_SILENT] = "no answer"};
    const Firmware *firmware = row_firmware(row);
    return version_is_known(firmware->version)
               ? cell_label(row, version_label(firmware->version))
               : (Cell){CELL_NULL, .shown = reasons[firmware->no_version]};
}

static GETTER(get_uptime)
{
    const uint32_t seconds = row_firmware(row)->uptime_seconds;
    return seconds ? cell_shown_as(row, cell_number(seconds), uptime_label(seconds))
                   : cell_text(NULL);
}

static Cell cell_feature(Row *row, Feature feature)
{
    return feature == FEATURE_UNKNOWN ? cell_text(NULL)
                                      : cell_shown_as(row, cell_bool(feature == FEATURE_ON),
                                                      label("%s", feature_name(feature)));
}

static GETTER(get_adaptive_routing)
{
    return cell_feature(row, row_firmware(row)->adaptive_routing);
}

static GETTER(get_virtualization)
{
    return cell_feature(row, row_firmware(row)->virtualization);
}

static const Column columns[] = {
    {"name", "NAME", .get = get_name},
    {"guid", NULL, .get = get_guid},
    {"type", NULL, .get = get_type},
    {"device_id", "DEVICE", .get = get_device_id},
    {"psid", "PSID", .get = get_psid},
    {"version", "VERSION", .get = get_version},
    {"uptime_seconds", "UP", .get = get_uptime},
    {"adaptive_routing", "ADAPTIVE", .get = get_adaptive_routing},
    {"virtualization", "VIRTUAL", .get = get_virtualization},
};

static void add_nodes(Table *table, const Fabric *fabric)
{
    AUTO_FREE Indices nodes = nodes_by_name(fabric);
    NODES_EACH (node, fabric, nodes)
        if (node_has_own_firmware(node))
            ARRAY_PUSH(table->ids, node->first_port);
    table->row_count = table->ids.count;
}

/* A model's silence passes for a lack of support only while others tell their version. */
static bool is_unread(const Fabric *fabric)
{
    bool has_silence = false;
    ARRAY_EACH (const Node, node, fabric->nodes) {
        if (version_is_known(node_firmware(fabric, node)->version))
            return false;
        has_silence |= node_firmware(fabric, node)->no_version == NO_VERSION_SILENT;
    }
    return has_silence;
}

const List list_firmware = {.name = "firmware",
                            .needs = PART_FIRMWARE,
                            TABLE_COLUMNS(columns),
                            .fill = add_nodes,
                            .is_unread = is_unread};
