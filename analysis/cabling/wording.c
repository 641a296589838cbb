#include "analysis/cabling/faults.h"

#include "analysis/compare/comparison.h"
#include "base/suggestion.h"
#include "topo/model/chassis.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"

#define SOCKETS_NAMED 8

typedef struct {
    const Cabling *cabling;
    const Fabric *fabric;
    const Pairing *pairing;
    const CablingFault *fault;
    const CableMatch *cable;
    size_t near; /* the cable's switch end */
    bool suggests_names;
} Wording;

static Wording wording_for(const Cabling *cabling, const CablingFault *fault, bool suggests_names)
{
    const CableMatch *cable = fault->difference->cable;
    return (Wording){cabling,
                     cabling->comparison.actual,
                     &cabling->comparison.pairing,
                     fault,
                     cable,
                     cable ? cable_switch_end(cabling, cable) : 0,
                     suggests_names};
}

static Label end_label(const Wording *words, size_t end)
{
    const PlannedPort *planned = planned_port(words->cabling, words->cable->expected[end]);
    return words->cable->sockets[end] && !planned->found.is_assumed
               ? actual_port_label(words->pairing, words->cable->sockets[end])
               : planned_end_label(planned->end);
}

static Label planned_cable_label(const Wording *words)
{
    return label("%s to %s", end_label(words, words->near).text,
                 end_label(words, !words->near).text);
}

/* Among the nodes that the plan does not name. A director's chips all have similar names. */
static Label nearest_label(const Wording *words, const char *name)
{
    AUTO_FREE ARRAY(const char *) spare = {0};
    ARRAY_EACH (const Node, node, words->fabric->nodes)
        if (words->suggests_names && !name_is_module(name) &&
            !mapped_node(&words->cabling->comparison.pairing.backward, node) &&
            !name_is_default(node->short_name))
            ARRAY_PUSH(spare, node->short_name);
    const char *nearest = text_closest(name, spare.items, spare.count);
    return nearest ? label(" (the nearest is '%s')", nearest) : (Label){""};
}

/* "; no node is called 'x' (the nearest is 'y')", or nothing if the end was found. */
static Label lookup_label(const Wording *words, size_t end)
{
    const PlannedPort *planned = planned_port(words->cabling, words->cable->expected[end]);
    const Label name = name_shortened(planned->end->name);
    switch (planned->found.result) {
    case LOOKUP_NO_PORT:
        return planned->end->port ? label("; %s has no port %u", name.text, planned->end->port)
                                  : label("; the plan gives no port of %s", name.text);
    case LOOKUP_SEVERAL:
        return label("; several nodes are called '%s', such as '%s'", name.text,
                     planned->found.node->whole_label);
    case LOOKUP_LOST:
        return label(
            "; the host no longer finds that adapter, and Linux has numbered the later ones down");
    case LOOKUP_NO_NODE: break;
    case LOOKUP_UNMAPPED:
    case LOOKUP_FOUND:
    case LOOKUP_FACTORY: return (Label){""};
    }
    if (planned->end->guid && name_is_default(name.text))
        return label("; no node has that GUID");
    return label("; no node is called '%s'%s", name.text, nearest_label(words, name.text).text);
}

static Label lookups_label(const Wording *words)
{
    return label("%s%s", lookup_label(words, 0).text, lookup_label(words, 1).text);
}

static Label doubt_label(const Wording *words)
{
    const Port *far = words->cable->actual[words->cable->sockets[0] != NULL];
    const char *name = far ? port_node(words->fabric, far)->short_name : NULL;
    switch (words->fault->doubt) {
    case DOUBT_FACTORY_NAME:
        return !name   ? label("a node on it has only a factory name")
               : *name ? label("the node there is still called '%s'", name)
                       : label("the node there has no name");
    case DOUBT_SHARED_NAME: return label("a name is ambiguous%s", lookups_label(words).text);
    case DOUBT_RATE: return label("the source does not give its rate");
    case DOUBT_FDR10: return label("it shows as QDR, as FDR10 does without the vendor's attribute");
    case DOUBT_PORT_LABEL:
        return label("nothing says which port the plan means; the cable found is %s",
                     actual_cable_label(words->pairing, words->cable->actual[words->near]).text);
    case DOUBT_UNREAD_NAME: return label("the name of the node there was not read");
    case DOUBT_NONE:
    case DOUBT_UNREAD: break;
    }
    return label("%s", words->cable->sockets[0] || words->cable->sockets[1]
                           ? "the far end does not answer, or was not read"
                           : "that part of the fabric was not read");
}

static bool is_one_switch(const CablingFault *fault)
{
    return fault->absent_name == fault->absent->name;
}

static size_t absent_end(const Wording *words)
{
    return port_node(words->cabling->comparison.expected, words->cable->expected[0]) !=
           words->fault->absent;
}

static Label absent_name_label(const Wording *words)
{
    return is_one_switch(words->fault)
               ? planned_node_label(
                     planned_port(words->cabling, words->cable->expected[absent_end(words)])->end)
               : label("%s", words->fault->absent_name);
}

/* "4 cables", and for a host also where they belong. */
static Label absent_cables_label(const Wording *words)
{
    const CablingFault *fault = words->fault;
    Join sockets = {.limit = SOCKETS_NAMED};
    ARRAY_EACH (const DifferenceId, id, fault->cables) {
        Wording one = *words;
        one.cable = words->cabling->comparison.differences.items[*id].cable;
        if (fault->absent->host != NONE)
            join_add(&sockets, "%s",
                     end_label(&one, cable_switch_end(words->cabling, one.cable)).text);
    }
    return label("%s%s%s", counted(fault->cables.count, "cable").text, sockets.count ? ", to " : "",
                 join_label(&sockets).text);
}

static const char *stand_in_name(const CablingFault *fault)
{
    return fault->absent->host != NONE && fault->stand_in->host != NONE
               ? node_first_word(fault->stand_in)
               : fault->stand_in->label;
}

static Label absent_label(const Wording *words)
{
    const CablingFault *fault = words->fault;
    const Label name = absent_name_label(words), cables = absent_cables_label(words);
    if (fault->kind == FAULT_UNVERIFIED)
        return label("%s, with %s: %s", name.text, cables.text, doubt_label(words).text);
    if (fault->stand_in)
        return label("no node is called '%s', and its cables lead to '%s'", name.text,
                     stand_in_name(fault));
    return label("%s is missing, with %s%s", name.text, cables.text,
                 is_one_switch(fault) ? lookup_label(words, absent_end(words)).text : "");
}

/* What the plug at `end` belongs to: "gpu004 mlx5_2", or "the cable of spine1:3". */
static Label plug_owner_label(const Wording *words, size_t end)
{
    const Port *fixed = words->cable->actual[!end];
    return label("%s%s", port_on_switch(words->fabric, fixed) ? "the cable of " : "",
                 actual_port_label(words->pairing, fixed).text);
}

static Label misplaced_label(const Wording *words)
{
    const CableMatch *cable = words->cable;
    const size_t moved = cable_moved_end(cable), lost = cable->sockets[0] != NULL;
    if (moved < 2)
        return label("%s is on %s, and belongs on %s", plug_owner_label(words, moved).text,
                     actual_port_label(words->pairing, cable->actual[moved]).text,
                     end_label(words, moved).text);
    if (cable->sockets[lost])
        return label("the cable %s should run from %s",
                     actual_cable_label(words->pairing, cable->actual[words->near]).text,
                     planned_cable_label(words).text);
    return label("%s has %s, and should have %s%s", end_label(words, !lost).text,
                 actual_port_label(words->pairing, cable->actual[lost]).text,
                 end_label(words, lost).text, lookup_label(words, lost).text);
}

static Label planned_rate_label(const Wording *words)
{
    return minimum_rate_label(planned_port(words->cabling, words->cable->expected[0])->cable->rate);
}

static Label cable_fault_label(const Wording *words)
{
    const Fabric *fabric = words->fabric;
    const Difference *difference = words->fault->difference;
    switch (words->fault->kind) {
    case FAULT_MISSING:
        return label("%s is not cabled to %s%s", end_label(words, words->near).text,
                     end_label(words, !words->near).text, lookups_label(words).text);
    case FAULT_MISPLACED: return misplaced_label(words);
    case FAULT_SWAPPED: return difference_label(&words->cabling->comparison, difference);
    case FAULT_RATE:
        return label("%s runs at %s, and is planned at %s",
                     actual_cable_label(words->pairing, words->cable->actual[words->near]).text,
                     rate_label(link_rate(fabric, difference->actual)).text,
                     planned_rate_label(words).text);
    case FAULT_UNPLANNED:
        return label("%s is in no plan",
                     actual_cable_label(words->pairing, difference->actual).text);
    case FAULT_UNVERIFIED: break;
    }
    return label("%s: %s", planned_cable_label(words).text, doubt_label(words).text);
}

Label fault_label(const Cabling *cabling, const CablingFault *fault, bool suggests_names)
{
    const Wording words = wording_for(cabling, fault, suggests_names);
    const Label text = fault->absent ? absent_label(&words) : cable_fault_label(&words);
    return fault->exchanged[0] ? label("%s; %s and %s may only have each other's names", text.text,
                                       fault->exchanged[0]->label, fault->exchanged[1]->label)
                               : text;
}

const char *fault_action(const Cabling *cabling, const CablingFault *fault)
{
    static const char *const actions[] = {
        [FAULT_MISSING] = "connect", [FAULT_MISPLACED] = "move",   [FAULT_SWAPPED] = "swap",
        [FAULT_RATE] = "replace",    [FAULT_UNPLANNED] = "remove", [FAULT_UNVERIFIED] = NULL};
    const CableMatch *cable = fault->difference->cable;
    const bool lacks_a_socket = fault->kind == FAULT_MISPLACED &&
                                (fault->absent || (cable_moved_end(cable) == 2 &&
                                                   !(cable->sockets[0] && cable->sockets[1])));
    return fault_is_lost_adapter(cabling, fault)
               ? "repair"
               : actions[lacks_a_socket ? FAULT_MISSING : fault->kind];
}

static Label move_job_label(const Wording *words)
{
    const CableMatch *cable = words->cable;
    const size_t moved = cable_moved_end(cable), lost = cable->sockets[0] != NULL;
    if (moved < 2)
        return label("%s from %s to %s%s", plug_owner_label(words, moved).text,
                     actual_port_label(words->pairing, cable->actual[moved]).text,
                     end_label(words, moved).text,
                     cable->sockets[moved] && cable->sockets[moved]->peer != NONE
                         ? ", once that is free"
                         : "");
    if (cable->sockets[lost])
        return label("both ends of the cable %s, to run from %s",
                     actual_cable_label(words->pairing, cable->actual[words->near]).text,
                     planned_cable_label(words).text);
    return label("%s in place of %s, or correct the name", planned_cable_label(words).text,
                 actual_port_label(words->pairing, cable->actual[lost]).text);
}

static Label cable_job_label(const Wording *words)
{
    const Difference *difference = words->fault->difference;
    switch (words->fault->kind) {
    case FAULT_MISPLACED: return move_job_label(words);
    case FAULT_SWAPPED: return swapped_ports_label(&words->cabling->comparison, difference);
    case FAULT_RATE: /* it names the sockets that the cable will be in by then */
        return label("the cable %s (%s, not %s)%s", planned_cable_label(words).text,
                     rate_label(link_rate(words->fabric, difference->actual)).text,
                     planned_rate_label(words).text,
                     words->cable->state == MATCH_MOVED ? ", if it is still slow there" : "");
    case FAULT_UNPLANNED:
        return label("the cable %s, or add it to the plan",
                     actual_cable_label(words->pairing, difference->actual).text);
    case FAULT_MISSING:
    case FAULT_UNVERIFIED: break;
    }
    if (fault_is_lost_adapter(words->cabling, words->fault))
        return label("the adapter on %s, which was %s, and move no cable",
                     end_label(words, words->near).text, end_label(words, !words->near).text);
    return planned_cable_label(words);
}

Label fault_job_label(const Cabling *cabling, const CablingFault *fault)
{
    const Wording words = wording_for(cabling, fault, false);
    if (fault->stand_in)
        return label("%s, with %s, in place of %s, or correct the name",
                     absent_name_label(&words).text, absent_cables_label(&words).text,
                     stand_in_name(fault));
    if (fault->absent)
        return label("%s, which is off or missing, with its %s", absent_name_label(&words).text,
                     absent_cables_label(&words).text);
    const Label text = cable_job_label(&words);
    return fault->exchanged[0]
               ? label("%s, unless %s and %s only have each other's names", text.text,
                       fault->exchanged[0]->label, fault->exchanged[1]->label)
               : text;
}

Label cabling_label(const Cabling *cabling)
{
    return label("%s planned: %s correct, %s wrong, %s missing, %s unverified; %s unplanned",
                 grouped_digits(cabling->planned).text, grouped_digits(cabling->correct).text,
                 grouped_digits(cabling->wrong).text, grouped_digits(cabling->missing).text,
                 grouped_digits(cabling->unverified).text, grouped_digits(cabling->unplanned).text);
}
