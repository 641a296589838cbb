#include "io/snapshot/layout.h"

#include "topo/model/anonymizer.h"

static void code_guid(Codec *codec, uint64_t *guid)
{
    *guid = anonymize_guid(codec->anonymizer, *guid);
    codec_u64(codec, guid);
}

void code_scan(Codec *codec, ScanInfo *scan, Parts *parts, Place *origin)
{
    Parts first_parts = *parts & FIRST_PARTS, later_parts = *parts & ~FIRST_PARTS;
    codec_u32(codec, &first_parts);
    codec_i64(codec, &scan->started);
    codec_i64(codec, &scan->finished);
    anonymize_name(codec->anonymizer, scan->host, sizeof scan->host);
    anonymize_name(codec->anonymizer, scan->device, sizeof scan->device);
    CODEC_TEXT(codec, scan->host);
    CODEC_TEXT(codec, scan->device);
    codec_u8(codec, &scan->device_port);
    codec_u64(codec, &scan->queries);
    code_place(codec, origin);
    if (codec_has_more(codec))
        codec_u32(codec, &later_parts);
    if (codec_has_more(codec))
        CODEC_TEXT(codec, scan->generated);
    *parts = first_parts | later_parts;
}

void code_node(Codec *codec, Node *node)
{
    code_guid(codec, &node->guid);
    code_guid(codec, &node->system_guid);
    codec_u32(codec, &node->vendor_id);
    codec_u16(codec, &node->device_id);
    codec_u8(codec, &node->type);
    codec_u8(codec, &node->port_count);
    codec_bool(codec, &node->port_count_known);
    codec_bool(codec, &node->has_description);
    codec_bool(codec, &node->has_switch_info);
    codec_bool(codec, &node->enhanced_port0);
    codec_bool(codec, &node->port_state_changed);
    codec_raw_text(codec, node->description, sizeof node->description);
    codec_optional_text(codec, &node->alias);
}

void code_port(Codec *codec, Port *port, Place *peer)
{
    code_guid(codec, &port->guid);
    codec_u8(codec, &port->link);
    code_place(codec, peer);
    codec_u8(codec, &port->state);
    codec_u8(codec, &port->phys_state);
    codec_u8(codec, &port->mtu_code);
    codec_u8(codec, &port->vls_code);
    code_rate(codec, &port->rate);
    codec_u16(codec, &port->widths_enabled);
    codec_u16(codec, &port->speeds_enabled);
    port->speeds_enabled &= (1U << SPEED_COUNT) - 1;
    codec_bool(codec, &port->has_lid);
    codec_bool(codec, &port->has_lmc);
    codec_bool(codec, &port->has_sm_lid);
    codec_bool(codec, &port->is_sm);
    codec_u8(codec, &port->lmc);
    codec_u16(codec, &port->lid);
    codec_u16(codec, &port->sm_lid);
}

void code_port_attributes(Codec *codec, PortAttributes *attributes)
{
    codec_u32(codec, &attributes->known);
    for (uint32_t left = attributes->known, unknown = 0; left; left &= left - 1) {
        const int which = __builtin_ctz(left);
        codec_u32(codec, which < PORT_ATTRIBUTE_COUNT ? &attributes->value[which] : &unknown);
    }
    attributes->known &= (1U << PORT_ATTRIBUTE_COUNT) - 1;
}

void code_hole(Codec *codec, StoredHole *hole)
{
    codec_u8(codec, &hole->kind);
    codec_u8(codec, &hole->cause);
    code_place(codec, &hole->place);
    codec_optional_text(codec, &hole->note);
    if (!codec_has_more(codec))
        return;
    codec_u32(codec, &hole->affects);
    codec_optional_text(codec, &hole->wording);
}

void code_panel_label(Codec *codec, Port *port)
{
    CODEC_TEXT(codec, port->panel_label);
}
