/* Pairs a fabric with an earlier state of itself: by GUID, or else as a replacement that has its
 * predecessor's name or place. LIDs play no part. */
#pragma once

#include "analysis/compare/pairing.h"

Pairing pair_by_guid(const Fabric *earlier, const Fabric *actual);
