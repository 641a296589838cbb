#include "fuzz.h"

#include "analysis/cabling/faults.h"
#include "io/plan/plan_files.h"
#include "report/reports.h"

static void fuzz_cabling(const char *path, size_t count)
{
    (void)count;
    CablingPlan plan = {0};
    Strings notes = {0};
    Error error;
    if (cabling_plan_read(path, NULL, &plan, &notes, &error)) {
        Cabling cabling = cabling_audit(fuzz_tree(), &plan);
        if (cabling.planned !=
            cabling.correct + cabling.wrong + cabling.missing + cabling.unverified)
            abort();
        cabling_free(&cabling);
        Document document =
            document_make(fuzz_tree(), &(AuditRequest){.areas = AREA_BIT(CABLING),
                                                       .inputs[AREA_CABLING] = &plan});
        document_add_facts(&document);
        report_audit(fuzz_output(), &document);
        document_free(&document);
    }
    strings_free(&notes);
    cabling_plan_free(&plan);
}

FUZZ_TARGET("cabling", fuzz_cabling)
