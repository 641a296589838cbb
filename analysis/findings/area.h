/* An area of checks. Each adds findings for what it can prove, and says nothing about what is
 * unknown. */
#pragma once

#include "analysis/cabling/faults.h"
#include "analysis/findings/waivers.h"
#include "topo/parts/counters.h"
#include "topo/plan/guid2lid.h"
#include "topo/plan/lid_plan.h"
#include "topo/route/verify.h"

typedef uint32_t Areas; /* a bit for each Area of audit.h */

/* Pointers may be NULL unless an area that is asked for needs them. */
typedef struct {
    Areas areas;
    Areas required; /* to skip one of these makes the audit incomplete */
    Areas left_out; /* by the user's choice; the report says so */
    const Thresholds *thresholds;
    double ber_limit; /* 0 for the default */
    const Waivers *waivers;
    const Fabric
        *baseline;     /* it must outlive the audit. Counters are judged by their growth since */
    bool wants_growth; /* or by their growth between the fabric's two samples */
    const CablingPlan *cabling;
    const LidPlan *plan;
    const Guid2lid *guid2lid;
    const struct PartitionPlan *partition_plan;
} AuditRequest;

typedef struct {
    Findings findings;      /* worst first */
    Areas checked, skipped; /* an area is skipped if the source does not hold it */
    Areas missing;          /* could not run, and the audit is incomplete for that */
    Areas left_out;
    Strings remarks;   /* whole sentences that close the report */
    Strings undecided; /* sentences to follow "Could not tell: "; any makes the audit incomplete */
    bool lmc_unknown;
    Placement placement;
    RouteReport routes;
    Cabling cabling;
    bool complete; /* nothing that the checked areas needed was unread */
} Audit;

/* What asks for an area. */
typedef enum {
    AREA_USUALLY,    /* a bare --check, too */
    AREA_WITH_ALL,   /* its name, or --check=all */
    AREA_WITH_NAME,  /* its name only */
    AREA_WITH_INPUT, /* an option of its own, mostly with a file */
} AreaUse;

typedef struct {
    const char *name;
    AreaUse use;
    Parts needs;
    bool shows_all;   /* its findings are a list of work to do, which is never cut short */
    bool is_unlisted; /* reports do not name it among those checked */
    /* For parts that devices need not support: a sentence if they hold nothing to judge, which
     * skips the area; otherwise empty. May be NULL. */
    Label (*why_empty)(const Fabric *fabric);
    void (*run)(const Fabric *fabric, const AuditRequest *request, Audit *audit);
    const Rule *const *rules; /* it ends with NULL */
} AreaKind;

#define RULES(...)                                                                                 \
    (const Rule *const[])                                                                          \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }
