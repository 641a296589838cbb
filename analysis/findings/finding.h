/* What the checks found, as data. Findings refer to one fabric and must not outlive it. */
#pragma once

#include "topo/model/fabric.h"
#include "topo/model/local.h"

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_INFO, SEVERITY_COUNT } Severity;

const char *severity_name(Severity severity);

/* Each is defined beside the check that reports it, and listed by that check's area. */
typedef struct {
    const char *name;
    Severity severity;
    unsigned rank; /* reports keep this order: causes before the symptoms that they bring about */
    bool is_about_a_cable; /* so a waiver may name either end */
    bool tells_of_silence; /* its findings name the silent nodes, so their holes need not */
    const char *meaning, *remedy;
} Rule;

typedef struct {
    const Rule *rule;
    Severity severity;
    NodeId node;  /* the subject; NONE for the fabric as a whole */
    int port;     /* its port number, or -1 */
    uint32_t lid; /* 0 if none applies */
    char *message;
    const char *remedy;
    const LocalDevice *device; /* the subject, for findings about this host */
    uint32_t line;             /* of the plan or cache; 0 if none applies */
    bool has_host_pairs, waived;
    uint64_t host_pairs;
    /* A subject that is gone, in the fabric that still had it. `node` and `port` are then where it
     * was plugged in. */
    const Fabric *former_fabric;
    const Port *former;
    const void *fault; /* of the cabling audit; may be NULL */
    const Fabric *planned_fabric;
    const char *planned_name; /* a subject that only a plan knows */
    uint32_t cause;     /* until findings_fold: the finding that explains it, counted from 1 */
    uint32_t follow;    /* how many were folded into this one */
    double sort_weight; /* among those of its rule, the greatest comes first */
} Finding;

typedef ARRAY(Finding) Findings;

/* `subject` may be NULL. The result may be adjusted until the next finding is added. */
Finding *finding_add(Findings *findings, const Rule *rule, const Port *subject, const char *format,
                     ...) PRINTF_LIKE(4);
/* Counts each finding under its cause instead of listing it, unless that would hide it: the cause
 * is waived, or less severe. */
void findings_fold(Findings *findings);
/* Worst first. */
void findings_sort(Findings *findings);
void findings_free(Findings *findings);
/* The subject's port, port 0 for a whole node, or NULL. */
const Port *finding_port(const Fabric *fabric, const Finding *finding);

typedef struct {
    size_t of[SEVERITY_COUNT];
    size_t waived;
} Tally;

Tally findings_tally(const Findings *findings);

/* "2 errors, 1 warning, 3 waived". */
Label tally_label(const Findings *findings);
