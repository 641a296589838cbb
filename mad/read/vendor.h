/* What the readers of NVIDIA's (Mellanox's) attributes share. docs/scanning.md names the sources of
 * the layouts. */
#pragma once

#include "mad/discover/attributes.h"

#define ATTR_CLASS_PORT_INFO 0x01 /* in every class but the SMPs' */

/* Whether its maker is one whose devices may be asked in the vendor's class. The numbers of vendor
 * attributes mean something else to anyone else. */
bool has_vendor_class(const NodeInfo *node);
/* Whether it also supports the vendor's SMPs: ConnectX-3, SwitchX and later. */
bool has_vendor_smps(const NodeInfo *node);

#define PADDED_BYTES 16
/* So many bytes that are padded with blanks or zeros, if they do not fill the field. */
void decode_padded_text(const uint8_t *data, char *text, size_t size);
