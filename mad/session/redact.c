#include "mad/session/redact.h"

#include "mad/read/registers.h"
#include "mad/read/vendor.h"

#include <string.h>

#define KEY_BYTES 8
#define GUID_BYTES 8
#define GUIDS_MAX 8
#define SA_AT_KEY 36
#define SMP_AT_RESERVED 36
#define AT_SM_KEY 8      /* in SMInfo */
#define SMP_AT_PATHS 128 /* the routes there and back */

/* What an attribute holds. Offsets are in its data. */
typedef struct {
    MadClass mad_class;
    uint16_t attribute;
    uint8_t length;
    uint8_t guid_count, guids[GUIDS_MAX];
} Contents;

/* Every attribute that fabscan asks for. One that is missing here is blank in an anonymized
 * capture. ClassPortInfo ends before its GIDs. */
static const Contents attributes[] = {
    {MAD_SMP, ATTR_NODE_DESCRIPTION, .length = 64},
    {MAD_SMP, ATTR_NODE_INFO, 40, 3, {4, 12, 20}},
    {MAD_SMP, ATTR_SWITCH_INFO, .length = 20},
    {MAD_SMP, ATTR_GUID_INFO, 64, 8, {0, 8, 16, 24, 32, 40, 48, 56}},
    {MAD_SMP, ATTR_PORT_INFO, .length = 64},
    {MAD_SMP, ATTR_PKEY_TABLE, .length = 64},
    {MAD_SMP, ATTR_LANE_MAP, .length = 8},
    {MAD_SMP, ATTR_LINEAR_TABLE, .length = 64},
    {MAD_SMP, ATTR_MULTICAST_TABLE, .length = 64},
    {MAD_SMP, ATTR_SM_INFO, 21, 1, {0}},
    {MAD_SMP, ATTR_PORT_INFO_EXTENDED, .length = 22},
    {MAD_SMP, ATTR_GENERAL_INFO_SMP, .length = 48},
    {MAD_SMP, ATTR_ADAPTIVE_ROUTING, .length = 24},
    {MAD_SMP, ATTR_VENDOR_PORT_INFO, .length = 48},
    {MAD_SMP, ATTR_VIRTUALIZATION, .length = 8},
    {MAD_PMA, ATTR_CLASS_PORT_INFO, .length = 8},
    {MAD_PMA, PMA_COUNTERS, .length = 44},
    {MAD_PMA, PMA_COUNTERS_EXTENDED, .length = 192},
    {MAD_PMA, PMA_EXTENDED_SPEEDS, .length = 152},
    {MAD_SA, ATTR_PATH_RECORD, 58, 2, {16, 32}},
    {MAD_VENDOR, ATTR_CLASS_PORT_INFO, .length = 8},
    {MAD_VENDOR, ATTR_GENERAL_INFO, .length = 0x90},
    {MAD_VENDOR, ATTR_REGISTER, .length = 224},
};

void mad_erase_keys(uint8_t mad[MAD_BYTES])
{
    const MadClass mad_class = wire_class(mad);
    if (mad_class == MAD_CLASS_COUNT) {
        memset(mad + MAD_HEADER_BYTES, 0, MAD_BYTES - MAD_HEADER_BYTES);
        return;
    }
    memset(mad + (mad_class == MAD_SA ? SA_AT_KEY : MAD_HEADER_BYTES), 0, KEY_BYTES);
    if (class_layouts[mad_class].is_smp && wire_attribute(mad) == ATTR_PORT_INFO)
        memset(mad + MAD_DATA_OFFSET, 0, KEY_BYTES);
    if (class_layouts[mad_class].is_smp && wire_attribute(mad) == ATTR_SM_INFO)
        memset(mad + MAD_DATA_OFFSET + AT_SM_KEY, 0, KEY_BYTES);
}

static Contents contents_of(const uint8_t *mad, MadClass mad_class)
{
    const MadClass listed_as = mad_class == MAD_SMP_BY_LID ? MAD_SMP : mad_class;
    for (size_t i = 0; !wire_status(mad) && i < COUNT_OF(attributes); i++)
        if (attributes[i].mad_class == listed_as && attributes[i].attribute == wire_attribute(mad))
            return attributes[i];
    return (Contents){.length = 0};
}

static void put_text(uint8_t *field, size_t length, const char *text)
{
    memset(field, 0, length);
    memcpy(field, text, strnlen(text, length));
}

static void anonymize_description(uint8_t *data, Anonymizer *anonymizer)
{
    char description[PAYLOAD_BYTES + 1] = "";
    memcpy(description, data, PAYLOAD_BYTES);
    anonymize_name(anonymizer, description, sizeof description);
    put_text(data, PAYLOAD_BYTES, description);
}

static void anonymize_register(uint32_t id, uint8_t *data, Anonymizer *anonymizer)
{
    const size_t offset = register_serial_offset(id, data);
    if (!offset)
        return;
    char serial[sizeof(Module){0}.serial];
    decode_padded_text(data + offset, serial, sizeof serial);
    anonymize_serial(anonymizer, serial, sizeof serial);
    put_text(data + offset, PADDED_BYTES, serial);
}

void mad_anonymize(uint8_t mad[MAD_BYTES], Anonymizer *anonymizer)
{
    const MadClass mad_class = wire_class(mad);
    if (mad_class == MAD_CLASS_COUNT || !wire_is_response(mad))
        return;
    const Contents contents = contents_of(mad, mad_class);
    uint8_t *data = mad + class_layouts[mad_class].data_offset;
    /* Firmware may leave the bytes of an earlier MAD wherever nothing is defined. */
    const uint8_t *end = mad + (mad_class == MAD_SMP ? SMP_AT_PATHS : MAD_BYTES);
    memset(data + contents.length, 0, (size_t)(end - data) - contents.length);
    if (mad_class != MAD_SA && mad_class != MAD_VENDOR)
        memset(mad + SMP_AT_RESERVED, 0, MAD_DATA_OFFSET - SMP_AT_RESERVED);
    for (unsigned i = 0; i < contents.guid_count; i++) {
        uint8_t *guid = data + contents.guids[i];
        wire_put(guid, anonymize_guid(anonymizer, wire_get(guid, GUID_BYTES)), GUID_BYTES);
    }
    if (contents.mad_class == MAD_SMP && contents.attribute == ATTR_NODE_DESCRIPTION)
        anonymize_description(data, anonymizer);
    if (contents.mad_class == MAD_VENDOR && contents.attribute == ATTR_REGISTER)
        anonymize_register(wire_modifier(mad), data, anonymizer);
}
