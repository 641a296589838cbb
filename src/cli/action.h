/* An action: one file in actions/ with its options and its steps, and one line in actions.h. */
#pragma once

#include "mad/scan/scan.h"
#include "src/cli/inputs.h"
#include "src/cli/messages.h"

enum {
    ACTION_SCANS = 1 << 0,   /* it needs the fabric */
    ACTION_REPORTS = 1 << 1, /* it adds to the report on standard output */
    ACTION_AUDITS = 1 << 2,  /* its report is that of the audit */
    ACTION_SAVES = 1 << 3,
    ACTION_EXPORTS = 1 << 4,           /* it writes its own format to standard output */
    ACTION_IN_BROWSER = 1 << 5,        /* the browser can show it instead */
    ACTION_QUERIES = 1 << 6,           /* --match, --where and the like choose its rows */
    ACTION_TAKES_AUDIT_FILES = 1 << 7, /* --baseline and --sm-files */
    ACTION_OF_ALL_PORTS = 1 << 8,      /* a site's choice of a source does not concern it */
    ACTION_IS_OFFLINE =
        1 << 9, /* the default site, which is that of the live fabric, does not either */
    ACTION_MAKES_SITE = 1 << 10,        /* it reads a site only if --site names one */
    ACTION_MATCHES = 1 << 11,           /* --match chooses its hosts */
    ACTION_TAKES_WINDOW = 1 << 12,      /* --since and --until */
    ACTION_NEEDS_ONLY_CABLES = 1 << 13, /* of the baseline, which then loads faster */
};
typedef unsigned Traits;

#define NO_USE_FOR_AUDIT_FILES                                                                     \
    "--baseline or --sm-files needs --check, --show, --trace, --list hosts, --export or the "      \
    "browser; --diff OLD lists every change"

/* The other actions that were asked for. */
typedef struct {
    Traits any;           /* that at least one of them has */
    Traits all;           /* that each of them has */
    Traits besides_audit; /* that at least one has which is not the audit */
} OtherActions;

/* What the actions need of a live fabric. A scan reads no more than that. */
typedef struct {
    Parts usual;   /* given: what a snapshot would hold */
    bool is_alone; /* given: there is no other action */
    Parts whole;
    Parts for_checks; /* of the tables, only the blocks with LIDs that ports own */
    ScanRequest request;
} ScanNeeds;

/* What an action takes from a site file, besides the options that concern it. */
typedef struct {
    Areas inputs;
    bool audits_all; /* the topology, and every audit whose file is named */
} SiteUse;

#define SITE_USE(name)                                                                             \
    SiteUse name(const Options *options __attribute__((unused)),                                   \
                 const void *state __attribute__((unused)))
SITE_USE(site_use_all);
SITE_USE(site_use_plan); /* for the classes of ports */
SITE_USE(site_use_map);  /* that, and the baseline */

/* What the actions share while they run. */
typedef struct {
    const Options *options;
    OtherActions others; /* than the one in hand */
    void *state;         /* of that action */
    Inputs *inputs;
    Traits traits;        /* of all actions together */
    const Fabric *fabric; /* from `prepare` on. Without ACTION_SCANS or --load, it has no nodes */
    Output output;
    Parts needed;  /* holes in these make the result incomplete */
    Parts missing; /* needed, and not in the source at all */
    Parts holes_shown;
    Strings remarks;
    bool site_is_shown;
    bool found, incomplete; /* for exit status 1 and 3 */
} Run;

/* The steps come in this order, and any may be NULL. */
typedef struct {
    const Option *options; /* it ends with a row that has no name */
    const char *stray;     /* the error if only rows that do not ask for it are given */
    Traits traits;
    const char *own_export; /* the format of --export that it writes itself, or NULL */
    size_t state_size;      /* zeroed memory, which the rows' fields are in */

    SITE_USE((*site_use));
    bool (*validate)(const Run *run, Error *error); /* of the run, only the first three are set */
    /* Reads its own files, before the fabric is touched. */
    bool (*read_inputs)(const Run *run, Error *error);
    /* In place of all steps below, for every action. It says what went wrong, and returns the exit
     * status. */
    int (*take_over)(const Run *run);
    void (*add_needs)(const Run *run, ScanNeeds *needs);
    Parts needs; /* what it always needs in full */
    /* Whatever can fail is done before the report starts, so that no report is left incomplete. */
    ExitStatus (*prepare)(Run *run, Error *error);
    void (*run)(Run *run);
    void (*free)(void *state);
} Action;

/* Something that limits the result. It goes to standard error, and into JSON. */
void run_remark(Run *run, Label remark);
/* What is asked for by name and is not in the source is a hole. */
void run_require(Run *run, Parts parts);
/* Names the first few holes on standard error, each after `prefix`. */
void run_say_holes(const Run *run, const Fabric *fabric, Parts needs, const char *prefix);

/* Fails if --anonymize is given and `path` is no regular file. */
bool check_anonymize_path(const Options *options, const char *path, Error *error);
