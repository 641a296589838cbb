/* A LID assignment that satisfies the plan, as OpenSM's guid2lid file, and what it changes. */
#include "report/export/export.h"

#include "topo/model/labels.h"
#include "topo/plan/lid_assignment.h"

static ExportResult check_ports(const Fabric *fabric, const Placement *placement, Error *error)
{
    const LidPlan *plan = placement->plan;
    ARRAY_EACH (const PortId, id, fabric->endpoints) {
        const Port *port = fabric_port(fabric, *id);
        const Label name = port_label(fabric, port);
        if (!port->guid || placement->class_of[*id] == CLASS_UNKNOWN)
            return FAIL_WITH(EXPORT_UNKNOWN, error,
                             "the source does not give the port GUID and name of %s", name.text);
        if (fabric_find_port(fabric, port->guid) != port)
            return FAIL_WITH(EXPORT_IMPOSSIBLE, error,
                             "%s shares its port GUID with another port; --check=links says which",
                             name.text);
        if (placement->class_of[*id] == CLASS_NONE && plan->unmatched == UNMATCHED_ERROR)
            return FAIL_WITH(EXPORT_IMPOSSIBLE, error,
                             "%s matches no class of %s, so no LID can satisfy the plan", name.text,
                             plan->file);
    }
    return EXPORT_WRITTEN;
}

/* OpenSM needs the empty line after each record, and has no comments. */
static void write_record(FILE *out, uint64_t guid, uint32_t first, uint32_t size)
{
    fprintf(out, "%s 0x%04x 0x%04x\n\n", guid_label(guid).text, first, first + size - 1);
}

static void write_records(const Export *job, const LidAssignment *assignment)
{
    ARRAY_EACH (const Port, port, job->fabric->ports) {
        const uint16_t lid = assignment->lids[port_id(job->fabric, port)];
        if (lid)
            write_record(job->out, port->guid, lid,
                         lid_assignment_block(assignment, job->fabric, port));
    }
    ARRAY_EACH (const AbsentPort, absent, assignment->absent)
        if (absent->lid)
            write_record(job->out, absent->record->guid, absent->lid, absent_port_block(absent));
}

/* A heading, with the lines that follow it. Frees those. */
static void note_list(const Export *job, Label heading, Text *lines)
{
    Text note = {0};
    text_add(&note, "%s%s", heading.text, text_of(lines));
    ARRAY_PUSH(*job->notes, text_release(&note));
    text_free(lines);
}

static void note_renumbered(const Export *job, const LidAssignment *assignment)
{
    const Fabric *fabric = job->fabric;
    Text lines = {0};
    size_t count = 0;
    ARRAY_EACH (const PortId, id, assignment->order) {
        const Port *port = fabric_port(fabric, *id);
        const uint32_t lid = assignment->lids[*id],
                       size = lid_assignment_block(assignment, fabric, port);
        if (lid == port->lid && (!port->has_lmc || size == port_lid_count(port)))
            continue;
        count++;
        text_add(&lines, "\n%s: %s -> %s", place_label(fabric, port).text,
                 port_lid_count(port) ? port_lids_label(port).text : "no LID",
                 lid_range_label(lid, lid + size - 1).text);
    }
    note_list(job,
              count ? label("this file would renumber %s of %s:", grouped_digits(count).text,
                            counted(assignment->order.count, "port").text)
                    : label("this file would renumber no port"),
              &lines);
}

static void note_absent(const Export *job, const LidAssignment *assignment)
{
    Text lines = {0};
    size_t kept = 0;
    ARRAY_EACH (const AbsentPort, absent, assignment->absent) {
        const Guid2lidEntry *record = absent->record;
        kept += absent->lid == record->first;
        if (absent->lid != record->first)
            text_add(
                &lines, "\n%s: %s -> %s", guid_label(record->guid).text,
                lid_range_label(record->first, record->last).text,
                absent->lid
                    ? lid_range_label(absent->lid, absent->lid + absent_port_block(absent) - 1).text
                    : "left out, for lack of room");
    }
    if (assignment->absent.count)
        note_list(job,
                  label("%s lists %s, and the LIDs of %s are kept%s", job->old_guid2lid->file,
                        counted(assignment->absent.count, "absent port").text,
                        grouped_digits(kept).text,
                        lines.length ? "; the others' are taken or reserved:" : ""),
                  &lines);
}

EXPORTER(export_guid2lid)
{
    const ExportResult result = check_ports(job->fabric, &job->document->audit.placement, error);
    if (result != EXPORT_WRITTEN)
        return result;
    LidAssignment assignment;
    const bool fitted = lid_assignment_make(
        &assignment, job->fabric, &job->document->audit.placement, job->old_guid2lid, error);
    if (fitted) {
        write_records(job, &assignment);
        note_renumbered(job, &assignment);
        note_absent(job, &assignment);
    }
    if (fitted && !job->old_guid2lid)
        strings_add(job->notes, "warning: a host that is switched off is not in this file, and "
                                "its LID may have gone to another. Pass the SM's present file "
                                "with --guid2lid OLD, so that absent ports keep theirs.");
    lid_assignment_free(&assignment);
    return fitted ? EXPORT_WRITTEN : EXPORT_IMPOSSIBLE;
}
