/* Runs the chosen areas of checks on a fabric. */
#pragma once

#include "analysis/findings/area.h"

const AreaKind *area_kind(Area area);
Areas areas_of_use(AreaUse use);
Parts areas_needs(Areas areas);
/* The areas that judge parts which only --with reads, as far as `held` has all that they need.
 * Whoever had such a part read wants it judged. */
Areas areas_of_extra_parts(Parts held);
/* "links, lids". */
Label areas_label(Areas areas);

typedef ARRAY(const Rule *) Rules;

/* By rank. The caller frees the array. */
Rules rules_all(void);
const Rule *rule_find(const char *name, Error *error);
Area rule_area(const Rule *rule);

Audit audit_run(const Fabric *fabric, const AuditRequest *request);
void audit_free(Audit *audit);

/* The warnings that the area would add, and that no finding of the audit explains. */
size_t audit_preview(const Audit *audit, Area area);
