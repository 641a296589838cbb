#include "analysis/cabling/faults.h"

#include "analysis/cabling/absentees.h"
#include "analysis/cabling/exchanged.h"
#include "topo/model/chassis.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"

#include <ctype.h>
#include <string.h>

#define SUGGESTIONS_MAX 200 /* each looks at every name */

typedef struct {
    Cabling result;
    const Fabric *fabric;
    Matching matching;
    Absentees absentees;
    NodeId *exchanged; /* by NodeId: the switch that seems to have its name, or NONE */
    ARRAY(const char *) spare_names; /* of nodes that the plan does not name */
    unsigned suggestions;
    uint32_t *moving_from; /* by PortId: the cable with one wrong end, which is there */
} Finder;

Spot spot_of_port(const Fabric *fabric, const Port *port)
{
    return (Spot){port_node(fabric, port)->name, port_node(fabric, port)->label, port->number};
}

static Spot spot_of_end(const Finder *finder, const CableMatch *cable, size_t end)
{
    const PlannedEnd *planned = &cable->planned->ends[end];
    const char *semicolon = strchr(planned->name, ';');
    return cable->ends[end].port
               ? spot_of_port(finder->fabric, cable->ends[end].port)
               : (Spot){planned->name, semicolon ? semicolon + 1 : planned->name, planned->port};
}

static Label end_label(const Finder *finder, const CableMatch *cable, size_t end)
{
    return cable->ends[end].port ? port_label(finder->fabric, cable->ends[end].port)
                                 : planned_end_label(&cable->planned->ends[end]);
}

/* The end at which a crew looks for the cable: a switch's, and one that is there. */
static size_t switch_end(const CableMatch *cable)
{
    int merit[2];
    for (size_t end = 0; end < 2; end++) {
        const Node *node = cable->ends[end].node;
        merit[end] = node ? (node->type == NODE_SWITCH) * 3
                          : (cable->planned->ends[end].port > ADAPTER_PORTS_MAX) + 1;
    }
    return merit[1] > merit[0];
}

/* "; no node is called 'x' (the nearest is 'y')", or nothing if the end was found. */
static Label lookup_label(Finder *finder, const CableMatch *cable, size_t end)
{
    const PlannedEnd *planned = &cable->planned->ends[end];
    const Label name = name_shortened(planned->name);
    switch (cable->ends[end].result) {
    case LOOKUP_NO_PORT:
        return planned->port ? label("; %s has no port %u", name.text, planned->port)
                             : label("; the plan gives no port of %s", name.text);
    case LOOKUP_SEVERAL:
        return label("; several nodes are called '%s', such as '%s'", name.text,
                     cable->ends[end].node->whole_label);
    case LOOKUP_NO_NODE: break;
    case LOOKUP_FOUND:
    case LOOKUP_FACTORY: return (Label){""};
    }
    if (planned->guid && name_is_default(name.text))
        return label("; no node has that GUID");
    /* A director's chips differ by a digit or two from those of every other. */
    const char *nearest =
        !name_is_module(name.text) && finder->suggestions++ < SUGGESTIONS_MAX
            ? text_closest(name.text, finder->spare_names.items, finder->spare_names.count)
            : NULL;
    return label("; no node is called '%s'%s", name.text,
                 nearest ? label(" (the nearest is '%s')", nearest).text : "");
}

static Label lookups_label(Finder *finder, const CableMatch *cable)
{
    const Label first = lookup_label(finder, cable, 0);
    return label("%s%s", first.text, lookup_label(finder, cable, 1).text);
}

/* `which` is 1 for the second cable of a swap. */
static void involve(CablingFault *fault, size_t which, const CableMatch *cable)
{
    fault->planned[which] = cable->planned;
    for (size_t end = 0; end < 2; end++) {
        const PlannedEnd *planned = &cable->planned->ends[end];
        fault->ports[2 * which + end] = cable->ends[end].port;
        if (cable->ends[end].port)
            continue;
        ARRAY_PUSH(fault->names, mem_copy_text(planned->name));
        ARRAY_PUSH(fault->names, mem_copy_text(planned_end_label(planned).text));
    }
}

static CablingFault *add_fault(Finder *finder, CablingFaultKind kind, const CableMatch *cable,
                               const Port *subject, Label message)
{
    const Port *peer = subject && !port_on_switch(finder->fabric, subject)
                           ? port_peer(finder->fabric, subject)
                           : NULL;
    CablingFault fault = {kind, peer ? peer : subject, .cables = 1,
                          .message = mem_copy_text(message.text)};
    if (cable) {
        involve(&fault, 0, cable);
        fault.doubt = cable->doubt;
        fault.at = spot_of_end(finder, cable, switch_end(cable));
        fault.planned_name = subject ? NULL : fault.at.name;
    }
    ARRAY_PUSH(finder->result.faults, fault);
    return &ARRAY_LAST(finder->result.faults);
}

static void set_job(CablingFault *fault, const char *action, Spot at, Spot to, Label rest)
{
    fault->action = action;
    fault->at = at;
    fault->to = to;
    fault->job = mem_copy_text(label("%s %s", action, rest.text).text);
}

/* The job that was set last puts the cable where it is planned. */
static void handle_plugs(Finder *finder, const CableMatch *cable)
{
    for (size_t end = 0; end < 2; end++)
        if (cable->actual[end] != cable->ends[end].port)
            ARRAY_LAST(finder->result.faults).plugs[end] =
                (PlugMove){cable->actual[end], cable->ends[end].port};
}

static const Port *subject_of(const CableMatch *cable)
{
    const size_t end = switch_end(cable);
    return cable->ends[end].port ? cable->ends[end].port : cable->ends[!end].port;
}

static void add_connect(Finder *finder, CablingFaultKind kind, const CableMatch *cable,
                        Label message, Label aside)
{
    const size_t end = switch_end(cable);
    set_job(add_fault(finder, kind, cable, subject_of(cable), message), "connect",
            spot_of_end(finder, cable, end), spot_of_end(finder, cable, !end),
            label("%s to %s%s", end_label(finder, cable, end).text,
                  end_label(finder, cable, !end).text, aside.text));
    handle_plugs(finder, cable);
}

static void report_missing(Finder *finder, const CableMatch *cable)
{
    const size_t end = switch_end(cable);
    add_connect(finder, FAULT_MISSING, cable,
                label("%s is not cabled to %s%s", end_label(finder, cable, end).text,
                      end_label(finder, cable, !end).text, lookups_label(finder, cable).text),
                (Label){""});
}

/* The job for a misplaced cable names the sockets that it will be in by then. */
static void report_slow(Finder *finder, const CableMatch *cable)
{
    const size_t end = switch_end(cable);
    const bool is_misplaced = cable->state == CABLE_MISPLACED;
    const Label link = cable_label(finder->fabric, cable->actual[end]),
                rate = rate_label(link_rate(finder->fabric, cable->actual[end])),
                planned = minimum_rate_label(cable->planned->rate),
                place = is_misplaced ? label("%s to %s", end_label(finder, cable, end).text,
                                             end_label(finder, cable, !end).text)
                                     : link;
    CablingFault *fault =
        add_fault(finder, FAULT_RATE, cable, cable->actual[end],
                  label("%s runs at %s, and is planned at %s", link.text, rate.text, planned.text));
    set_job(fault, "replace", spot_of_end(finder, cable, end), spot_of_end(finder, cable, !end),
            label("the cable %s (%s, not %s)%s", place.text, rate.text, planned.text,
                  is_misplaced ? ", if it is still slow there" : ""));
    fault->comes_last = is_misplaced;
}

static Label doubt_label(Finder *finder, const CableMatch *cable)
{
    const Port *far = cable->actual[cable->ends[0].port != NULL];
    switch (cable->doubt) {
    case DOUBT_FACTORY_NAME:
        if (far && !*port_node(finder->fabric, far)->short_name)
            return label("the node there has no name");
        return far ? label("the node there is still called '%s'",
                           port_node(finder->fabric, far)->short_name)
                   : label("the plan gives only a factory name");
    case DOUBT_NAMESAKES: return label("%s", lookups_label(finder, cable).text + strlen("; "));
    case DOUBT_RATE: return label("the source does not give its rate");
    case DOUBT_FDR10: return label("it shows as QDR, as FDR10 does without the vendor's attribute");
    case DOUBT_UNREAD_NAME: return label("the name of the node there was not read");
    case DOUBT_UNREAD: break;
    }
    return label("%s", subject_of(cable) ? "the far end does not answer, or was not read"
                                         : "that part of the fabric was not read");
}

static void report_unverified(Finder *finder, const CableMatch *cable)
{
    const size_t end = switch_end(cable);
    add_fault(finder, FAULT_UNVERIFIED, cable, subject_of(cable),
              label("%s to %s: %s", end_label(finder, cable, end).text,
                    end_label(finder, cable, !end).text, doubt_label(finder, cable).text));
}

/* The one end that is in the wrong socket while the right one exists; or 2. */
static size_t moving_end(const CableMatch *cable)
{
    for (size_t end = 0; end < 2 && cable->state == CABLE_MISPLACED; end++)
        if (cable->ends[end].port && cable->actual[!end] == cable->ends[!end].port)
            return end;
    return 2;
}

static void report_swap(Finder *finder, const CableMatch *one, const CableMatch *other)
{
    const Fabric *fabric = finder->fabric;
    const Port *first = one->actual[moving_end(one)], *second = other->actual[moving_end(other)];
    const int order =
        text_natural_order(port_node(fabric, first)->label, port_node(fabric, second)->label);
    if (order > 0 || (!order && first > second))
        return; /* the other one reports it */
    const Label ports =
        label("%s and %s", port_label(fabric, first).text, port_label(fabric, second).text);
    CablingFault *fault =
        add_fault(finder, FAULT_SWAPPED, one, first,
                  label("%s are swapped: the first has %s, and the second %s", ports.text,
                        port_label(fabric, port_peer(fabric, first)).text,
                        port_label(fabric, port_peer(fabric, second)).text));
    involve(fault, 1, other);
    fault->cables = 2;
    set_job(fault, "swap", spot_of_port(fabric, first), spot_of_port(fabric, second), ports);
}

static void report_move(Finder *finder, const CableMatch *cable, size_t end)
{
    const Fabric *fabric = finder->fabric;
    const Port *from = cable->actual[end], *to = cable->ends[end].port,
               *fixed = cable->actual[!end];
    const uint32_t occupant = finder->moving_from[port_id(fabric, to)];
    const CableMatch *other = occupant == NONE ? NULL : &finder->matching.cables.items[occupant];
    if (other && other->ends[moving_end(other)].port == from) {
        report_swap(finder, cable, other);
        return;
    }
    const Label what = port_on_switch(fabric, fixed)
                           ? label("the cable of %s", port_label(fabric, fixed).text)
                           : port_label(fabric, fixed);
    set_job(add_fault(finder, FAULT_MISPLACED, cable, from,
                      label("%s is on %s, and belongs on %s", what.text,
                            port_label(fabric, from).text, port_label(fabric, to).text)),
            "move", spot_of_port(fabric, from), spot_of_port(fabric, to),
            label("%s from %s to %s%s", what.text, port_label(fabric, from).text,
                  port_label(fabric, to).text, to->peer != NONE ? ", once that is free" : ""));
    handle_plugs(finder, cable);
}

static void report_misplaced(Finder *finder, const CableMatch *cable)
{
    const Fabric *fabric = finder->fabric;
    const size_t end = switch_end(cable), lost = cable->ends[0].port != NULL;
    if (moving_end(cable) < 2) {
        report_move(finder, cable, moving_end(cable));
    } else if (cable->ends[lost].port) {
        const Label now = cable_label(fabric, cable->actual[end]),
                    planned = label("%s to %s", end_label(finder, cable, end).text,
                                    end_label(finder, cable, !end).text);
        set_job(add_fault(finder, FAULT_MISPLACED, cable, cable->actual[end],
                          label("the cable %s should run from %s", now.text, planned.text)),
                "move", spot_of_port(fabric, cable->actual[end]), spot_of_end(finder, cable, end),
                label("both ends of the cable %s, to run from %s", now.text, planned.text));
        handle_plugs(finder, cable);
    } else {
        const Label stranger = port_label(fabric, cable->actual[lost]);
        add_connect(finder, FAULT_MISPLACED, cable,
                    label("%s has %s, and should have %s%s", end_label(finder, cable, !lost).text,
                          stranger.text, end_label(finder, cable, lost).text,
                          lookup_label(finder, cable, lost).text),
                    label(" in place of %s, or correct the name", stranger.text));
    }
}

static Label sockets_label(const Fabric *fabric, const Absentee *absentee)
{
    Label list = {""};
    for (size_t i = 0; i < MIN(absentee->anchored, ABSENTEE_SOCKETS_KEPT); i++)
        list = label("%s%s%s", list.text, i ? ", " : "",
                     port_label(fabric, absentee->sockets[i]).text);
    return label("%s%s", list.text,
                 absentee->anchored < absentee->cables || absentee->anchored > ABSENTEE_SOCKETS_KEPT
                     ? " and more"
                     : "");
}

static bool has_a_taken_socket(const Absentee *absentee)
{
    for (size_t i = 0; i < MIN(absentee->anchored, ABSENTEE_SOCKETS_KEPT); i++)
        if (absentee->sockets[i]->peer != NONE)
            return true;
    return false;
}

static void report_absent_host(Finder *finder, const Absentee *host)
{
    const Label cables = counted(host->cables, "cable"),
                sockets = sockets_label(finder->fabric, host);
    CablingFault *fault =
        add_fault(finder, FAULT_MISSING, NULL, NULL,
                  label("%s is missing, with %s, to %s", host->name, cables.text, sockets.text));
    set_job(fault, "connect", spot_of_port(finder->fabric, host->sockets[0]),
            (Spot){host->name, host->name, 0},
            label("%s, which is off or missing, with its %s, to %s", host->name, cables.text,
                  sockets.text));
}

static void report_absent_switch(Finder *finder, const Absentee *absentee)
{
    const CableMatch *cable = absentee->first;
    const PlannedEnd *planned = &cable->planned->ends[absentee->end];
    const bool is_one = absentee->kind == ABSENT_SWITCH;
    const Label name = is_one ? planned_node_label(planned) : label("%s", absentee->name),
                cables = counted(absentee->cables, "cable");
    const Node *stand_in =
        absentee->stand_in &&
                !finder->matching.is_named[node_id(finder->fabric, absentee->stand_in)]
            ? absentee->stand_in
            : NULL;
    const Spot spot = {absentee->name, spot_of_end(finder, cable, absentee->end).order, 0};
    CablingFault *fault;
    if (absentee_is_in_doubt(absentee)) {
        const CableMatch *doubt = absentee->doubt ? absentee->doubt : cable;
        fault =
            add_fault(finder, FAULT_UNVERIFIED, NULL, NULL,
                      label("%s, with %s: %s", name.text, counted(absentee->doubted, "cable").text,
                            doubt_label(finder, doubt).text));
        fault->at = spot;
        fault->doubt = doubt->doubt;
    } else if (stand_in) {
        fault = add_fault(finder, FAULT_MISPLACED, NULL, NULL,
                          label("no node is called '%s', and its cables lead to '%s'", name.text,
                                stand_in->label));
        set_job(fault, "connect", spot, (Spot){0},
                label("%s, with %s, in place of %s, or correct the name", name.text, cables.text,
                      stand_in->label));
    } else {
        fault = add_fault(finder, FAULT_MISSING, NULL, NULL,
                          label("%s is missing, with %s%s", name.text, cables.text,
                                is_one ? lookup_label(finder, cable, absentee->end).text : ""));
        set_job(fault, "connect", spot, (Spot){0},
                label("%s, which is off or missing, with its %s", name.text, cables.text));
    }
    fault->guid = is_one ? planned->guid : 0;
}

static void report_absentee(Finder *finder, const Absentee *absentee)
{
    if (absentee->kind == ABSENT_HOST)
        report_absent_host(finder, absentee);
    else
        report_absent_switch(finder, absentee);
    CablingFault *fault = &ARRAY_LAST(finder->result.faults);
    fault->planned_name = absentee->name;
    fault->planned[0] = absentee->first->planned;
    fault->cables = absentee->cables;
    fault->comes_last = absentee->kind == ABSENT_HOST && has_a_taken_socket(absentee);
}

static void extend(char **text, Label more)
{
    char *longer = mem_copy_text(label("%s%s", *text, more.text).text);
    free(*text);
    *text = longer;
}

static void suggest_renaming(const Finder *finder, CablingFault *fault)
{
    if (fault->kind != FAULT_SWAPPED && fault->kind != FAULT_MISPLACED)
        return;
    for (size_t i = 0; i < COUNT_OF(fault->ports); i++) {
        const NodeId one = fault->ports[i] ? fault->ports[i]->node : NONE,
                     other = one == NONE ? NONE : finder->exchanged[one];
        if (other == NONE)
            continue;
        const char *a = fabric_node(finder->fabric, one)->label,
                   *b = fabric_node(finder->fabric, other)->label;
        const Label pair =
            text_natural_order(a, b) < 0 ? label("%s and %s", a, b) : label("%s and %s", b, a);
        extend(&fault->message, label("; %s may only have each other's names", pair.text));
        extend(&fault->job, label(", unless %s only have each other's names", pair.text));
        fault->may_be_misnamed = true;
        return;
    }
}

static void report_cable(Finder *finder, CableMatch *cable)
{
    Cabling *result = &finder->result;
    void (*report)(Finder *, const CableMatch *) = NULL;
    const bool covered = absentees_cover(&finder->absentees, cable);
    switch (cable->state) {
    case CABLE_PENDING:
    case CABLE_IGNORED: return;
    case CABLE_CORRECT: result->correct++; break;
    case CABLE_SLOW: result->wrong++, report = report_slow; break;
    case CABLE_MISPLACED: result->wrong++, report = report_misplaced; break;
    case CABLE_MISSING: result->missing++, report = report_missing; break;
    case CABLE_UNVERIFIED: result->unverified++, report = report_unverified; break;
    }
    result->planned++;
    if (!report || covered)
        return;
    report(finder, cable);
    if (cable->state == CABLE_MISPLACED &&
        cable_rate_state(finder->fabric, cable->planned->rate, cable->actual[0]) == CABLE_SLOW)
        report_slow(finder, cable);
}

static void report_unplanned(Finder *finder, const Port *port)
{
    const Fabric *fabric = finder->fabric;
    const Label cable = cable_label(fabric, port);
    set_job(add_fault(finder, FAULT_UNPLANNED, NULL, port, label("%s is in no plan", cable.text)),
            "remove", spot_of_port(fabric, port), spot_of_port(fabric, port_peer(fabric, port)),
            label("the cable %s, or add it to the plan", cable.text));
    ARRAY_LAST(finder->result.faults).plugs[0].from = port;
    ARRAY_LAST(finder->result.faults).plugs[1].from = port_peer(fabric, port);
}

/* A plan may write in capitals what the fabric does not. */
static Label sort_name(const Spot *spot)
{
    Label name;
    TEXT_COPY(name.text, spot->order);
    for (char *at = name.text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return name;
}

static int compare_faults(const void *left, const void *right, void *context)
{
    (void)context;
    const CablingFault *a = left, *b = right;
    const int by_name = text_natural_order(sort_name(&a->at).text, sort_name(&b->at).text);
    return by_name                    ? by_name
           : a->at.port != b->at.port ? ORDER(a->at.port, b->at.port)
           : a->kind != b->kind       ? ORDER(b->kind, a->kind)
                                      : strcmp(a->message, b->message);
}

Cabling cabling_audit(const Fabric *fabric, const CablingPlan *plan)
{
    Finder finder = {{.plan = plan, .fabric = fabric},
                     fabric,
                     matching_make(fabric, plan),
                     .moving_from = indices_all_none(fabric->ports.count)};
    Matching *matching = &finder.matching;
    ARRAY_EACH (const Node, node, fabric->nodes)
        if (!matching->is_named[node_id(fabric, node)] && !name_is_default(node->short_name))
            ARRAY_PUSH(finder.spare_names, node->short_name);
    ARRAY_EACH (const CableMatch, cable, matching->cables)
        if (moving_end(cable) < 2)
            finder.moving_from[port_id(fabric, cable->actual[moving_end(cable)])] =
                (uint32_t)(cable - matching->cables.items);
    finder.absentees = absentees_find(matching, &finder.result.names);
    finder.exchanged = exchanged_names_find(matching);
    ARRAY_EACH (const Absentee, absentee, finder.absentees.list)
        if (absentee_is_reported(absentee))
            report_absentee(&finder, absentee);
    ARRAY_EACH (CableMatch, cable, matching->cables)
        report_cable(&finder, cable);
    ARRAY_EACH (const PortId, id, matching->unplanned)
        report_unplanned(&finder, fabric_port(fabric, *id));
    ARRAY_EACH (CablingFault, fault, finder.result.faults)
        suggest_renaming(&finder, fault);
    ARRAY_SORT(finder.result.faults, compare_faults, NULL);
    finder.result.unplanned = matching->unplanned.count;
    finder.result.unlisted = matching->unlisted;
    finder.result.conflicts = matching->conflicts;
    matching->conflicts = (Strings){0};
    matching_free(matching);
    absentees_free(&finder.absentees);
    ARRAY_FREE(finder.spare_names);
    free(finder.exchanged);
    free(finder.moving_from);
    return finder.result;
}

void cabling_free(Cabling *cabling)
{
    ARRAY_EACH (CablingFault, fault, cabling->faults) {
        free(fault->message);
        free(fault->job);
        strings_free(&fault->names);
    }
    ARRAY_FREE(cabling->faults);
    strings_free(&cabling->conflicts);
    strings_free(&cabling->names);
}

Label cabling_label(const Cabling *cabling)
{
    return label("%s planned: %s correct, %s wrong, %s missing, %s unverified; %s unplanned",
                 grouped_digits(cabling->planned).text, grouped_digits(cabling->correct).text,
                 grouped_digits(cabling->wrong).text, grouped_digits(cabling->missing).text,
                 grouped_digits(cabling->unverified).text, grouped_digits(cabling->unplanned).text);
}
