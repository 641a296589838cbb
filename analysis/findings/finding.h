/* What the checks found, as data. A finding must not outlive its audit. */
#pragma once

#include "topo/model/hosts.h"

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_INFO, SEVERITY_COUNT } Severity;

const char *severity_name(Severity severity);

/* Findings that show one symptom at one place are one event; see causes.h. */
typedef enum {
    SYMPTOM_NONE,
    SYMPTOM_DOWN,
    SYMPTOM_SILENT,
    SYMPTOM_SLOW,
    SYMPTOM_MISPLACED,
    SYMPTOM_MISROUTED,
    SYMPTOM_ADAPTER_LOST,
    SYMPTOM_UNCONFIGURED, /* no SM has set the port up */
    SYMPTOM_NO_MASTER,
    SYMPTOM_SHARED, /* the check itself knows which of its findings belong together */
} Symptom;

typedef struct {
    Symptom symptom;
    uint64_t place;
    bool folds; /* a finding that this explains is counted in `follow`, and gets no row */
} CauseKey;

/* Each is defined beside the check that reports it, and listed by that check's area. */
typedef struct {
    const char *name;
    Severity severity;
    unsigned rank;         /* reports keep this order: causes before their symptoms */
    bool is_about_a_cable; /* so a waiver may name either end */
    bool is_fabric_wide;   /* so the host at its port is not at fault */
    bool is_hypothetical;  /* nothing is wrong yet */
    Symptom symptom;
    const char *meaning, *remedy;
} Rule;

/* How a finding concerns the hosts that a check was narrowed to. Reports keep this order. */
typedef enum { SCOPE_NONE, SCOPE_OWN, SCOPE_ROUTES, SCOPE_FABRIC, SCOPE_ELSEWHERE } Scope;

typedef struct Finding Finding;
/* Words a finding, whose port is `port`. It decides nothing. */
typedef void Describe(Text *text, const Fabric *fabric, const Port *port, const Finding *finding);
#define DESCRIBE(name)                                                                             \
    void name(Text *text, const Fabric *fabric __attribute__((unused)),                            \
              const Port *port __attribute__((unused)),                                            \
              const Finding *finding __attribute__((unused)))

struct Finding {
    const Rule *rule;
    Severity severity;
    const char *remedy;

    /* The subject is where it shows on the fabric, unless `absent` or `name` is set. */
    const Fabric *fabric;
    NodeId node;      /* NONE for the fabric as a whole */
    int port;         /* its number, or -1 */
    PortRef absent;   /* in the baseline or the planned fabric */
    const char *name; /* of a host, a chassis, or a device of this host */
    uint64_t guid;    /* of that; 0 if unknown */
    bool is_lost_switch;
    PortRef also[4]; /* further ports by which a waiver may name it */
    HostSet hosts;   /* whose own adapters or cables it is about, or that it cuts off */

    uint32_t lid;  /* 0 if none applies */
    uint32_t line; /* of the input file; 0 if none applies */
    bool has_host_pairs;
    uint64_t host_pairs;
    uint64_t count; /* these two are the rule's own */
    void *details;
    Describe *describe;
    char *message; /* for reports; nothing is read back from it */

    bool is_difference; /* from a baseline or a plan */
    bool is_group;      /* about many cables or hosts, of which the subject is one */
    ARRAY(CauseKey) keys;
    uint32_t caused_by; /* the index of the finding that explains it, or NONE */
    uint32_t follow;    /* how many were folded into this one */
    double sort_weight; /* among those of its rule, the greatest comes first */
    Scope scope;
    HostSet crossing; /* in SCOPE_ROUTES: those of the hosts whose routes pass there */
    bool waived;
    const struct Waiver *waiver; /* NULL if it is waived only with its cause, or not at all */
};

typedef struct {
    Finding *items;
    size_t count, capacity;
    const Fabric *fabric;
} Findings;

/* `subject` may be NULL. The result may be adjusted until the next finding is added. */
Finding *finding_add(Findings *findings, const Rule *rule, const Port *subject, Describe *describe);
/* Gives the finding a copy of a variable as its details, and returns it. */
#define WITH_DETAILS(finding, variable) finding_attach(finding, &(variable), sizeof(variable))
Finding *finding_attach(Finding *finding, const void *details, size_t size);
/* Findings with one `event` have one cause. */
void finding_share_cause(Finding *finding, uint64_t event);
void finding_free(Finding *finding);

/* Adds each finding's own hosts and its message, and sorts them: worst first, then by message. */
void findings_sort(Findings *findings);
void findings_free(Findings *findings);

/* Where it shows on the fabric: a port, port 0 for a whole node, or NULL. */
const Port *finding_port(const Finding *finding);

/* Whether its hosts are themselves unfit, rather than on a path that they share with others. */
bool finding_is_of_its_hosts(const Finding *finding);

typedef struct {
    size_t of[SEVERITY_COUNT];     /* rows */
    size_t causes[SEVERITY_COUNT]; /* those that no other explains */
    size_t waived;
} Tally;

Tally findings_tally(const Findings *findings);
