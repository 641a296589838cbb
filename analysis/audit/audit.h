/* Runs the chosen areas of checks on a fabric. */
#pragma once

#include "analysis/findings/area.h"

/* Every area, in the order in which they run and are named. Each file defines its `area_NAME`. */
// clang-format off
#define ALL_AREAS(AREA) \
    AREA(PLAN, plan) \
    AREA(LINKS, links) \
    AREA(LIDS, lids) \
    AREA(SM, sm) \
    AREA(ROUTES, routes) \
    AREA(COUNTERS, counters) \
    AREA(TOPOLOGY, topology) \
    AREA(PARTITIONS, partitions) \
    AREA(PARTITION_PLAN, partition_plan) \
    AREA(MULTICAST, multicast) \
    AREA(FIRMWARE, firmware) \
    AREA(PHY, phy) \
    AREA(BASELINE, baseline) \
    AREA(CABLING, cabling) \
    AREA(GUID2LID, guid2lid) \
    AREA(LOCAL, local)
// clang-format on

#define AREA_NUMBER(NAME, name) AREA_##NAME,
typedef enum { ALL_AREAS(AREA_NUMBER) AREA_COUNT } Area;

#define AREA_BIT(NAME) (1U << AREA_##NAME)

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

typedef enum { VERDICT_OK, VERDICT_WARN, VERDICT_INCOMPLETE, VERDICT_FAIL } Verdict;

Verdict verdict_of(const Audit *audit, bool complete, bool strict);
const char *verdict_name(Verdict verdict);
