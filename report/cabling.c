#include "report/cabling.h"

#include "analysis/cabling/wording.h"
#include "analysis/cabling/work_list.h"

void report_cabling(Output *output, const Audit *audit)
{
    const Cabling *cabling = &audit->cabling;
    WorkList work = work_list_make(audit);
    const bool is_prose = output_form(output) == FORM_PROSE;
    if (is_prose)
        output_section(output);
    output_print(output, "Cables: %s.\n", cabling_label(cabling).text);
    output_member(
        output, "cabling",
        json_pack("{s:I, s:I, s:I, s:I, s:I, s:I}", "planned", (json_int_t)cabling->planned,
                  "correct", (json_int_t)cabling->correct, "wrong", (json_int_t)cabling->wrong,
                  "missing", (json_int_t)cabling->missing, "unverified",
                  (json_int_t)cabling->unverified, "unplanned", (json_int_t)cabling->unplanned));
    if (work.table.row_count || !is_prose)
        output_table(output, &work.table);
    work_list_free(&work);
}
