/* An area of checks. It owns its rules, its option and input file if it has one, and its result.
 * It adds findings for what it can prove, and says nothing about what is unknown. */
#pragma once

#include "analysis/findings/waivers.h"
#include "analysis/table/table.h"
#include "topo/model/names.h"
#include "topo/parts/counters.h"

#include <jansson.h>

/* Every area, in the order in which they run and are named. A file in analysis/checks/ defines
 * each `area_NAME`. */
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
    AREA(FAILOVER, failover) \
    AREA(BASELINE, baseline) \
    AREA(CABLING, cabling) \
    AREA(GUID2LID, guid2lid) \
    AREA(LOCAL, local) \
    AREA(HOST_PORTS, host_ports)
// clang-format on
#define AREA_NUMBER(NAME, name) AREA_##NAME,
typedef enum { ALL_AREAS(AREA_NUMBER) AREA_COUNT } Area;
#define AREA_BIT(NAME) (1U << AREA_##NAME)
typedef uint32_t Areas; /* a bit for each Area */

/* What the pointers refer to must outlive the audit. They may be NULL unless an area needs them. */
typedef struct {
    Areas areas;
    Areas required; /* to skip one of these makes the audit incomplete */
    Areas left_out; /* by the user's choice; the report says so */
    const void *inputs[AREA_COUNT];
    const char *site;     /* its name */
    const Strings *notes; /* about the input files and the source */
    const Thresholds *thresholds;
    double ber_limit; /* 0 for the default */
    const Waivers *waivers;
    const Selectors *job;  /* report only what limits these hosts */
    bool wants_growth;     /* judge counters by their growth between the fabric's two samples */
    bool keeps_old_errors; /* the baseline is no known good state, and excuses no error counter */
    bool is_terse;  /* for the text of a bare --check, which says little about an area that is sound
                     */
    bool is_strict; /* warnings fail too */
} AuditRequest;

/* Of an audit that was narrowed to some hosts. */
typedef struct {
    HostSet hosts;    /* those on the fabric */
    size_t elsewhere; /* causes that were left out */
    bool by_tables;   /* otherwise every shortest path counts as a route */
    bool has_holes;   /* at these hosts, or on their routes */
} JobScope;

typedef struct {
    const Fabric *fabric;
    AuditRequest request;
    Findings findings;         /* worst first */
    Placement placement;       /* under the LID plan, whether or not that is audited */
    void *results[AREA_COUNT]; /* NULL for an area that has none, or did not run */
    JobScope job;
    Areas checked, skipped; /* an area is skipped if the source does not hold it */
    Areas missing;          /* could not run, and the audit is incomplete for that */
    Strings remarks;        /* whole sentences */
    /* Any of these makes the audit incomplete. */
    Strings undecided; /* each follows "Could not tell: " */
    Strings lacking;   /* each follows "Incomplete, because " */
    size_t links_without_rate, expired_waivers;
    size_t ignored_plan_rows; /* they may be spare ports, so they only qualify the verdict */
    bool lmc_unknown;
    bool complete; /* nothing that the checked areas needed was unread */
} Audit;

/* What an area adds to every report besides findings: words, a JSON value, a table, or several. */
typedef struct {
    const char *title; /* of the lines */
    Strings lines;
    Strings
        background;  /* lines that text shows only with --verbose, or beside the area's findings */
    const char *key; /* of the value */
    json_t *value;
    const char *caption; /* of the table */
    Table table;
    bool precedes_findings, is_work_list;
    bool has_findings; /* of its area; the document sets this */
    bool is_answer;    /* its lines are whole sentences, which text shows without the title */
} AreaFact;

typedef ARRAY(const char *) Paths;

/* Returns NULL on failure. Each reader uses only some of the parameters; `parts` are those that
 * will be needed of a fabric in the file. */
#define READ_INPUT(name)                                                                           \
    void *name(const Paths *paths, const NameMap *names __attribute__((unused)),                   \
               Parts parts __attribute__((unused)), Strings *notes __attribute__((unused)),        \
               Error *error)

/* The option that names an area's input. */
typedef struct {
    const char *option, *argument, *help;
    const char *title; /* "Cabling plan" */
    bool may_repeat;
    bool starts_audit; /* otherwise the area joins whatever audit is made */
    Areas brings;      /* that run with it */
    Areas only_with;   /* if it does not start one */
    Parts also_reads;  /* on a live fabric; the area runs without them too */
    READ_INPUT((*read));
    void (*free)(void *input);
} AreaInput;

/* What asks for an area. */
typedef enum {
    AREA_USUALLY,     /* a bare --check, too */
    AREA_WITH_ALL,    /* its name, or --check=all */
    AREA_WITH_NAME,   /* its name only */
    AREA_WITH_INPUT,  /* an option of its own */
    AREA_WITH_EITHER, /* its name, or an option of its own */
} AreaUse;

/* Only `name`, `run` and `rules` are required. */
typedef struct {
    const char *name;
    AreaUse use;
    Parts needs;
    AreaInput input;
    bool shows_all;   /* its findings are a list of work to do, which is never shortened */
    bool is_unlisted; /* reports do not name it among those checked */
    /* For parts that devices need not support: a sentence if they hold nothing to judge, which
     * skips the area; otherwise empty. */
    Label (*why_empty)(const Fabric *fabric);
    size_t result_size; /* zeroed memory in Audit.results, for `run` to fill */
    void (*run)(const Fabric *fabric, Audit *audit);
    AreaFact (*summarize)(const Audit *audit);
    void (*free_result)(void *result);
    const Rule *const *rules; /* it ends with NULL */
} AreaKind;

#define RULES(...)                                                                                 \
    (const Rule *const[])                                                                          \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }
