/* Files for other tools. An exporter that refuses has written nothing. */
#pragma once

#include "report/document/document.h"
#include "topo/plan/guid2lid.h"

#include <stdio.h>

/* A file that went into the result. */
typedef struct {
    const char *role; /* "Baseline" */
    Label name;       /* printable */
} ExportInput;

typedef ARRAY(ExportInput) ExportInputs;

typedef struct {
    const Fabric *fabric;
    const Document *document; /* with the findings of `Exporter.checks` */
    FILE *out;
    const Guid2lid *old_guid2lid; /* may be NULL */
    Strings *notes;               /* for the user, beside the file */
    const ExportInputs *inputs;   /* may be NULL */
    bool trusts_unnamed; /* a draft takes adapters with factory names to be in their right places */
} Export;

typedef enum {
    EXPORT_WRITTEN,
    EXPORT_UNKNOWN,    /* the source does not hold enough */
    EXPORT_IMPOSSIBLE, /* what it holds cannot be put in this format */
} ExportResult;

typedef ExportResult ExportWriter(const Export *job, Error *error);
#define EXPORTER(name) ExportResult name(const Export *job, Error *error __attribute__((unused)))

typedef struct {
    const char *name;
    ExportWriter *write;
    Parts needs;
    Parts also_reads; /* from a live fabric */
    Areas checks;     /* whose findings it shows, with those of any audit that is asked for */

    bool states_verdict; /* so an incomplete audit shows in the exit status */
    bool needs_plan, needs_cabling_plan, takes_guid2lid;
    bool all_or_nothing; /* a part of it would do harm where it is used */
} Exporter;

extern const Exporter exporters_all[]; /* it ends with a row that has no name */

ExportWriter export_ibnetdiscover, export_lfts, export_guid2lid, export_lid_plan, export_cabling,
    export_html, export_dot, export_slurm, export_slurm_yaml, export_prometheus,
    export_prometheus_small, export_name_map;

/* With a backslash before each double quote and backslash. */
Label backslash_quotes(const char *text);
