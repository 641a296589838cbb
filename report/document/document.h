/* What an audit left out, in the same words for every report. */
#pragma once

#include "analysis/audit/audit.h"

/* Whole sentences: first why it is incomplete, apart from holes, then what it skipped without
 * harm. The caller frees them. */
Strings audit_omissions(const Fabric *fabric, const Audit *audit);
size_t audit_unrated_links(const Fabric *fabric, const Audit *audit);
