#include "fuzz.h"

#include "io/plan/cabling_file.h"
#include "report/reports.h"

static void fuzz_cabling(const char *path, size_t count)
{
    (void)count;
    CablingPlan plan = {0};
    Strings notes = {0};
    Error error;
    if (cabling_plan_read(path, NULL, &plan, &notes, &error)) {
        Audit audit =
            audit_run(fuzz_tree(), &(AuditRequest){.areas = AREA_BIT(CABLING), .cabling = &plan});
        const Cabling *cabling = &audit.cabling;
        if (cabling->planned !=
            cabling->correct + cabling->wrong + cabling->missing + cabling->unverified)
            abort();
        report_audit(fuzz_output(), fuzz_tree(), &audit, VERDICT_OK);
        audit_free(&audit);
    }
    strings_free(&notes);
    cabling_plan_free(&plan);
}

FUZZ_TARGET("cabling", fuzz_cabling)
