#include "mad/read/vendor.h"

#include "base/parse.h"

#include <string.h>

enum { MAKER_MELLANOX = 0x0002C9, MAKER_VOLTAIRE = 0x0008F1, MAKER_BULL = 0x00119F };

bool has_vendor_class(const NodeInfo *node)
{
    return node->vendor_id == MAKER_MELLANOX || node->vendor_id == MAKER_VOLTAIRE ||
           node->vendor_id == MAKER_BULL;
}

bool has_vendor_smps(const NodeInfo *node)
{
    const uint16_t id = node->device_id;
    const bool is_connectx = id >= 0x1003 && id <= 0x10FF, is_bluefield = id >> 8 == 0xA2,
               is_switch_chip = id >= 0xC738 && id <= 0xDFFF;
    return has_vendor_class(node) &&
           (is_connectx || is_bluefield || is_switch_chip ||
            (node->vendor_id == MAKER_BULL && id >= 0x1B02 && id <= 0x1BFF));
}

void decode_padded_text(const uint8_t *data, char *text, size_t size)
{
    char raw[PADDED_BYTES + 1] = "";
    if (data[0] != 0xFF) /* as in a memory that was never written */
        memcpy(raw, data, PADDED_BYTES);
    text_copy_printable(text, size, trim(raw));
}
