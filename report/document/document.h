/* The report of an audit, as text, JSON, CSV, HTML and the browser all show it. */
#pragma once

#include "analysis/audit/audit.h"
#include "analysis/table/table.h"

typedef enum { VERDICT_OK, VERDICT_WARN, VERDICT_INCOMPLETE, VERDICT_FAIL } Verdict;

typedef struct {
    Audit audit;
    Verdict verdict;
    Tally tally;
    size_t unwaived; /* the findings before the first that is waived */
    Label headline;  /* "2 errors, 1 warning, and incomplete", in causes */
    char **effects;  /* by finding: "with 16 more lid-unassigned; hosts: cn[01-16]"; or NULL */
    ARRAY(AreaFact) facts; /* in the order of the areas */
    Strings not_checked;   /* why it is incomplete, apart from holes; then what it skipped */
    Strings remarks;       /* the notes about the input come first */
} Document;

/* Runs the audit. */
Document document_make(const Fabric *fabric, const AuditRequest *request);
/* Call it once the document is where it will stay, since tables point into it. */
void document_add_facts(Document *document);
void document_free(Document *document);
const char *verdict_name(Verdict verdict);

/* The findings that are not waived: the causes, and perhaps those that they explain. The caller
 * frees them. */
Indices document_findings(const Document *document, bool with_effects);
/* Among those, the end of the run from `first` that has one rule, severity and scope. */
size_t findings_end_of_group(const Findings *findings, const Indices *shown, size_t first);

/* The findings from `first` up to `end`. */
Table findings_table(const char *key, const Findings *findings, size_t first, size_t end);

/* The holes that affect `*needs`. */
Table holes_table(const Fabric *fabric, const Parts *needs);
Table rules_table(const Rules *rules);
