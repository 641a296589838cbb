#include "analysis/compare/cables.h"

#include "topo/change/counterpart.h"
#include "topo/model/chassis.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"

#define CHAIN_MAX 32

typedef struct {
    Matching result;
    const Fabric *fabric;

    bool *is_claimed;     /* by PortId: a planned cable accounts for what is there */
    uint32_t *planned_at; /* by PortId: the cable that is planned there, or NONE */
    bool has_unplaced;    /* some planned cable has no end that can be found */
} Matcher;

/* `end` says which of the planned ends the port stands for. */
static void claim(Matcher *matcher, CableMatch *cable, size_t end, const Port *port,
                  CableState state)
{
    cable->state = state;
    cable->actual[end] = port;
    cable->actual[!end] = port_peer(matcher->fabric, port);
    matcher->is_claimed[port_id(matcher->fabric, port)] = matcher->is_claimed[port->peer] = true;
}

static bool is_unclaimed(const Matcher *matcher, const Port *port)
{
    return port && port_has_cable(matcher->fabric, port) &&
           !matcher->is_claimed[port_id(matcher->fabric, port)];
}

/* Two spellings of one name pass the reader, and meet only here. */
static bool is_repeat(Matcher *matcher, const CableMatch *cable)
{
    const CablingPlan *plan = matcher->result.plan;
    for (size_t end = 0; end < 2; end++) {
        const Port *port = cable->ends[end].port;
        const uint32_t index = port ? matcher->planned_at[port_id(matcher->fabric, port)] : NONE;
        if (index >= matcher->result.cables.count)
            continue;
        const CableMatch *known = &matcher->result.cables.items[index];
        const Port *far = cable->ends[!end].port;
        if (!far || far != known->ends[known->ends[0].port == port].port)
            strings_add(&matcher->result.conflicts,
                        "what belongs on %s, which is planned both at %s and at %s.",
                        port_label(matcher->fabric, port).text,
                        planned_source_label(plan, known->planned).text,
                        planned_source_label(plan, cable->planned).text);
        return true;
    }
    return false;
}

static void find_ends(Matcher *matcher)
{
    ARRAY_EACH (const PlannedCable, planned, matcher->result.plan->cables) {
        CableMatch cable = {planned,
                            .ends = {planned_end_find(matcher->fabric, &planned->ends[0]),
                                     planned_end_find(matcher->fabric, &planned->ends[1])}};
        if (is_repeat(matcher, &cable))
            continue;
        for (const FoundEnd *end = cable.ends; end < cable.ends + 2; end++) {
            if (end->node)
                matcher->result.is_named[node_id(matcher->fabric, end->node)] = true;
            if (end->port)
                matcher->planned_at[port_id(matcher->fabric, end->port)] =
                    (uint32_t)matcher->result.cables.count;
        }
        ARRAY_PUSH(matcher->result.cables, cable);
    }
}

/* A source without the vendor's attribute shows FDR10 as QDR. */
static bool may_be_fdr10(const Fabric *fabric, const Port *port)
{
    const unsigned enabled = port->speeds_enabled | port_peer(fabric, port)->speeds_enabled;
    return link_rate(fabric, port).speed == SPEED_QDR && !(enabled >> SPEED_FDR10 & 1);
}

CableState cable_rate_state(const Fabric *fabric, MinimumRate planned, const Port *port)
{
    const Rate rate = link_rate(fabric, port),
               at_best = {.lanes = rate.lanes, .speed = SPEED_FDR10};
    const bool can_tell = planned.gbps || planned.rate.speed ? rate_is_known(rate) : rate.lanes;
    if (!minimum_rate_is_given(planned) || (can_tell && minimum_rate_is_met(planned, rate)))
        return CABLE_CORRECT;
    return !can_tell || (may_be_fdr10(fabric, port) && minimum_rate_is_met(planned, at_best))
               ? CABLE_UNVERIFIED
               : CABLE_SLOW;
}

static void match_correct(Matcher *matcher, CableMatch *cable)
{
    const Fabric *fabric = matcher->fabric;
    const Port *port = cable->ends[0].port;
    if (!port || !cable->ends[1].port || port_peer(fabric, port) != cable->ends[1].port)
        return;
    cable->doubt = rate_is_known(link_rate(fabric, port)) ? DOUBT_FDR10 : DOUBT_RATE;
    claim(matcher, cable, 0, port,
          link_is_internal(fabric, port) ? CABLE_IGNORED
                                         : cable_rate_state(fabric, cable->planned->rate, port));
}

/* What is at one end may well be the other, and nothing can prove it. */
static void match_doubtful(Matcher *matcher, CableMatch *cable, size_t end)
{
    const Fabric *fabric = matcher->fabric;
    const Port *port = cable->ends[end].port;
    const FoundEnd *other = &cable->ends[!end];
    const PlannedEnd *planned = &cable->planned->ends[!end];
    if (far_end_is_unread(fabric, port) &&
        (!other->port || other->port->link == LINK_UNKNOWN || other->port->link == LINK_SILENT)) {
        cable->state = CABLE_UNVERIFIED;
        cable->doubt = DOUBT_UNREAD;
    }
    if (!is_unclaimed(matcher, port) || other->result == LOOKUP_FOUND ||
        other->result == LOOKUP_NO_PORT)
        return;
    const Node *far = port_neighbour(fabric, port);
    const bool is_nameless =
        name_is_default(far->short_name) && !matcher->result.is_named[node_id(fabric, far)];
    const bool is_namesake =
        other->result == LOOKUP_SEVERAL && planned_name_covers(planned->name, far);
    if ((is_nameless || is_namesake) &&
        (port_peer(fabric, port)->number == planned->port ||
         (far->type != NODE_SWITCH && planned->port <= ADAPTER_PORTS_MAX))) {
        cable->doubt = is_namesake          ? DOUBT_NAMESAKES
                       : node_has_name(far) ? DOUBT_FACTORY_NAME
                                            : DOUBT_UNREAD_NAME;
        claim(matcher, cable, end, port, CABLE_UNVERIFIED);
    }
}

/* The likelier ways in which a cable can be misplaced come first. */
typedef enum { ON_ITS_HOST, RIGHT_NODES_ONE_END, ONE_END, RIGHT_NODES } Way;

/* The port at this planned end of the cable that the planned one has become, or NULL. */
static const Port *misplaced_at(const Matcher *matcher, const CableMatch *cable, size_t end,
                                Way way)
{
    const Fabric *fabric = matcher->fabric;
    const FoundEnd *own = &cable->ends[end], *other = &cable->ends[!end];
    if (way == RIGHT_NODES && own->port && other->port) {
        NODE_PORTS_EACH (port, fabric, own->node)
            if (is_unclaimed(matcher, port) && port_neighbour(fabric, port) == other->node)
                return port;
    }
    if (way == RIGHT_NODES || !is_unclaimed(matcher, own->port))
        return NULL;
    const Node *far = port_neighbour(fabric, own->port);
    const bool fits = way == ON_ITS_HOST           ? own->node->type != NODE_SWITCH
                      : way == RIGHT_NODES_ONE_END ? far == other->node
                                                   : !other->node || far->type == other->node->type;
    return fits ? own->port : NULL;
}

static void match_misplaced(Matcher *matcher, CableMatch *cable, Way way)
{
    for (size_t end = 0; end < 2 && cable->state == CABLE_PENDING; end++) {
        const Port *port = misplaced_at(matcher, cable, end, way);
        if (port)
            claim(matcher, cable, end, port, CABLE_MISPLACED);
    }
}

/* The cable that has taken what is at this port by the port at its other end, or NULL. */
static CableMatch *rival_for(const Matcher *matcher, const Port *port)
{
    const uint32_t index = port && port->peer != NONE ? matcher->planned_at[port->peer] : NONE;
    CableMatch *rival = index == NONE ? NULL : &matcher->result.cables.items[index];
    return rival && rival->state == CABLE_MISPLACED &&
                   (rival->actual[0] == port || rival->actual[1] == port)
               ? rival
               : NULL;
}

/* A misplaced cable touches two planned ones. If the first to take it has another at its other end,
 * it can give way, and so on down a chain. */
static void match_by_giving_way(Matcher *matcher, CableMatch *cable, size_t end)
{
    struct {
        CableMatch *cable;
        size_t end;
    } chain[CHAIN_MAX] = {{cable, end}};
    for (size_t length = 1; length < CHAIN_MAX; length++) {
        const Port *wanted = chain[length - 1].cable->ends[chain[length - 1].end].port;
        CableMatch *rival = rival_for(matcher, wanted);
        if (!rival || !port_on_switch(matcher->fabric, wanted) ||
            !port_neighbour_switch(matcher->fabric, wanted))
            return;
        chain[length].cable = rival;
        chain[length].end = rival->ends[0].port == port_peer(matcher->fabric, wanted);
        if (!misplaced_at(matcher, rival, chain[length].end, ONE_END))
            continue;
        for (size_t i = 0; i <= length; i++)
            claim(matcher, chain[i].cable, chain[i].end, chain[i].cable->ends[chain[i].end].port,
                  CABLE_MISPLACED);
        return;
    }
}

static void match_rest(Matcher *matcher, CableMatch *cable, bool may_hide_nodes)
{
    bool is_proven = false, is_nameless = false, has_namesakes = false;
    for (const FoundEnd *end = cable->ends; end < cable->ends + 2; end++) {
        is_proven |=
            (end->result == LOOKUP_NO_PORT && end->node->port_count_known) ||
            (end->port && (end->port->link == LINK_NONE || end->port->link == LINK_CABLED));
        is_nameless |= end->result == LOOKUP_FACTORY;
        has_namesakes |= end->result == LOOKUP_SEVERAL;
    }
    cable->state = is_proven || !(may_hide_nodes || is_nameless || has_namesakes)
                       ? CABLE_MISSING
                       : CABLE_UNVERIFIED;
    cable->doubt = has_namesakes ? DOUBT_NAMESAKES
                   : is_nameless ? DOUBT_FACTORY_NAME
                                 : DOUBT_UNREAD;
    matcher->has_unplaced |= cable->state == CABLE_UNVERIFIED && (is_nameless || has_namesakes);
}

static void find_unplanned(Matcher *matcher)
{
    const Fabric *fabric = matcher->fabric;
    const bool *is_named = matcher->result.is_named;
    ARRAY_EACH (const PortId, id, fabric->links) {
        const Port *port = fabric_port(fabric, *id);
        const bool may_be_unplaced = matcher->has_unplaced && !is_named[port->node] &&
                                     !is_named[port_peer(fabric, port)->node];
        if (!is_unclaimed(matcher, port) || may_be_unplaced)
            continue;
        if (matcher->result.plan->is_partial)
            matcher->result.unlisted++;
        else
            ARRAY_PUSH(matcher->result.unplanned, *id);
    }
}

#define PENDING_EACH(cable, matcher)                                                               \
    ARRAY_EACH (CableMatch, cable, (matcher).result.cables)                                        \
        if (cable->state == CABLE_PENDING)

Matching matching_make(const Fabric *fabric, const CablingPlan *plan)
{
    Matcher matcher = {{fabric, plan, .is_named = NEW(bool, fabric->nodes.count)},
                       fabric,

                       NEW(bool, fabric->ports.count),
                       .planned_at = indices_all_none(fabric->ports.count)};
    const bool may_hide_nodes = fabric_may_hide_nodes(fabric);
    find_ends(&matcher);
    PENDING_EACH (cable, matcher)
        match_correct(&matcher, cable);
    for (size_t end = 0; end < 2; end++)
        PENDING_EACH (cable, matcher)
            match_doubtful(&matcher, cable, end);
    for (Way way = 0; way <= ONE_END; way++)
        PENDING_EACH (cable, matcher)
            match_misplaced(&matcher, cable, way);
    for (size_t end = 0; end < 2; end++)
        PENDING_EACH (cable, matcher)
            match_by_giving_way(&matcher, cable, end);
    PENDING_EACH (cable, matcher)
        match_misplaced(&matcher, cable, RIGHT_NODES);
    PENDING_EACH (cable, matcher)
        match_rest(&matcher, cable, may_hide_nodes);
    find_unplanned(&matcher);

    free(matcher.is_claimed);
    free(matcher.planned_at);
    return matcher.result;
}

void matching_free(Matching *matching)
{
    ARRAY_FREE(matching->cables);
    ARRAY_FREE(matching->unplanned);
    strings_free(&matching->conflicts);
    free(matching->is_named);
    matching->is_named = NULL;
}
