/* What the audit against partitions.conf shares with the partitions area. */
#pragma once

#include "analysis/findings/area.h"

/* Says which end ports keep their P_Key tables to themselves; those that failed to answer are
 * holes. It leaves the audit undecided if `is_needed`, or if no table at all was read. */
void note_unsupported_pkeys(const Fabric *fabric, bool is_needed, Audit *audit);
