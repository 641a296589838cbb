/* The report of --explain. */
#include "report/reports.h"

#include "report/document/document.h"

void report_explanation(Output *output, const Rule *rule)
{
    if (output_form(output) != FORM_PROSE || !rule) {
        AUTO_FREE Rules rules = rule ? (Rules){0} : rules_all();
        if (rule)
            ARRAY_PUSH(rules, rule);
        const Table table = rules_table(&rules);
        output_table(output, &table);
        return;
    }
    output_section(output);
    output_print(output, "%s (%s, area %s)\n\n", rule->name, severity_name(rule->severity),
                 area_kind(rule_area(rule))->name);
    output_paragraph(output, rule->meaning);
    output_print(output, "\n");
    output_paragraph(output, label("What to do: %s", rule->remedy).text);
}
