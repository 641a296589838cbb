/* The report of --check-local as text: one line, which Slurm can keep as a node's reason. */
#include "report/reports.h"

#include "analysis/checks/host_ports.h"

#define FAULTS_NAMED 3

void report_drain_reason(Output *output, const Document *document)
{
    const Audit *audit = &document->audit;
    Join faults = {.limit = FAULTS_NAMED, .separator = "; "};
    for (size_t i = 0; i < document->unwaived; i++)
        join_add(&faults, "%s: %s", audit->findings.items[i].rule->name,
                 audit->findings.items[i].message);
    Join notes = {0};
    if (document->tally.waived)
        join_add(&notes, "%zu waived", document->tally.waived);
    if (audit->expired_waivers)
        join_add(&notes, "%s expired", counted(audit->expired_waivers, "waiver").text);
    if (audit->request.site)
        join_add(&notes, "site %s", audit->request.site);
    AUTO(text_free) Text lacking = {0};
    ARRAY_EACH (char *const, lack, audit->lacking)
        text_add(&lacking, "; %s", *lack);
    output_print(output, "%s: %s%s%s\n", verdict_name(document->verdict),
                 faults.count ? join_label(&faults).text : host_ports_label(audit).text,
                 notes.count ? label(" (%s)", join_label(&notes).text).text : "",
                 text_of(&lacking));
}
