/* Where a MAD holds what must not leave the site. */
#pragma once

#include "mad/engine/wire.h"
#include "topo/model/anonymizer.h"

/* The M_Key, SM_Key, VS_Key and the like, wherever they travel. */
void mad_erase_keys(uint8_t mad[MAD_BYTES]);
/* Replaces the names, GUIDs and serial numbers in a reply, and erases all of it that is not known
 * to be free of them. */
void mad_anonymize(uint8_t mad[MAD_BYTES], Anonymizer *anonymizer);
