#include "topo/route/verify.h"

#include "topo/route/credit.h"

/* What leaving by a port leads to: the index of the next switch, or one of these. */
#define LEADS_TO_ENDPOINT (NONE - 3)
#define LEADS_NOWHERE (NONE - 2)
#define LEADS_TO_UNKNOWN (NONE - 1)
#define LEADS_TO_NO_ENTRY NONE

/* How a walk from a switch ends: the index of the switch where it breaks, or one of these. */
#define END_PENDING NONE
#define END_ON_PATH (NONE - 1)
#define END_ARRIVES (NONE - 2)
#define END_UNKNOWN (NONE - 3)

typedef struct {
    uint32_t next;   /* see LEADS_ */
    uint32_t end;    /* see END_ */
    uint32_t flow;   /* host ports whose packets for this LID pass here */
    uint32_t cables; /* from here to the destination */
    PortId out;      /* the exit port, if it exists */
} Step;

typedef struct {
    const Node *node;
    PortId first_port;
    uint32_t port_count;
    uint32_t hosts;      /* host ports with a LID that hang on it */
    PortId counted_for;  /* the destination for which its hosts were last counted as cut off */
    uint32_t break_here; /* the Break that this LID suffers here, or NONE */
} Switch;

typedef struct {
    const Fabric *fabric;
    RouteReport report;
    uint32_t count;
    Switch *switches;
    uint32_t *switch_of; /* by NodeId */
    uint32_t *leads_to;  /* by PortId */
    /* One block of every table, LID by LID, so that a walk reads memory in a row. */
    int16_t *entries;
    uint32_t block;
    Step *steps;
    uint32_t *path;
    uint32_t *order; /* every switch comes after the one that it forwards to */
    uint32_t ordered;
    Map breaks_by_cause;
    Dependencies dependencies;
} Verifier;

typedef struct {
    uint32_t lid;
    const Port *port;
    uint32_t home; /* the switch that it is or hangs on, or NONE */
    bool is_host;
    const int16_t *entries;
} Destination;

static uint32_t lead_of(const Verifier *verifier, const Node *node, unsigned number)
{
    const Egress leads_to = route_egress(verifier->fabric, node, number);
    switch (leads_to.kind) {
    case EGRESS_SWITCH:
        return verifier->switch_of[fabric_port(verifier->fabric, leads_to.arrival)->node];
    case EGRESS_ENDPOINT: return LEADS_TO_ENDPOINT;
    case EGRESS_DEAD: return LEADS_NOWHERE;
    case EGRESS_UNKNOWN: break;
    }
    return LEADS_TO_UNKNOWN;
}

static void prepare(Verifier *verifier)
{
    const Fabric *fabric = verifier->fabric;
    const uint32_t count = verifier->count = (uint32_t)fabric->switches.count;
    verifier->switches = NEW(Switch, count);
    verifier->switch_of = NEW(uint32_t, fabric->nodes.count);
    verifier->leads_to = NEW(uint32_t, fabric->ports.count);
    verifier->entries = NEW(int16_t, (size_t)count * LFT_BLOCK);
    verifier->block = NONE;
    verifier->steps = NEW(Step, count);
    verifier->path = NEW(uint32_t, count);
    verifier->order = NEW(uint32_t, count);
    verifier->report.load = NEW(uint32_t, fabric->ports.count);
    verifier->dependencies = dependencies_make(fabric);
    for (uint32_t index = 0; index < count; index++)
        verifier->switch_of[fabric->switches.items[index]] = index;
    for (uint32_t index = 0; index < count; index++) {
        const Node *node = fabric_node(fabric, fabric->switches.items[index]);
        Switch *current = &verifier->switches[index];
        *current = (Switch){node, node->first_port, node->port_count, 0, NONE, NONE};
        for (unsigned number = 0; number <= node->port_count; number++) {
            verifier->leads_to[node->first_port + number] = lead_of(verifier, node, number);
            current->hosts +=
                is_host_with_lid(fabric, port_peer(fabric, node_port(fabric, node, number)));
        }
    }
}

static const int16_t *entries_for(Verifier *verifier, uint32_t lid)
{
    const size_t count = verifier->count;
    if (verifier->block != lid / LFT_BLOCK) {
        verifier->block = lid / LFT_BLOCK;
        for (size_t index = 0; index < count; index++) {
            const Lft lft = verifier->switches[index].node->lft;
            for (uint32_t offset = 0; offset < LFT_BLOCK; offset++)
                verifier->entries[offset * count + index] =
                    (int16_t)lft_get(&lft, verifier->block * LFT_BLOCK + offset);
        }
    }
    return verifier->entries + lid % LFT_BLOCK * count;
}

static void read_steps(Verifier *verifier, const Destination *to)
{
    const bool counts_as_load = !port_on_switch(verifier->fabric, to->port);
    for (uint32_t index = 0; index < verifier->count; index++) {
        const Switch *current = &verifier->switches[index];
        const int entry = to->entries[index];
        Step step = {LEADS_TO_UNKNOWN, END_PENDING, current->hosts, 0, NONE};
        if ((uint32_t)entry <= current->port_count) {
            step.out = current->first_port + (uint32_t)entry;
            step.next = verifier->leads_to[step.out];
            verifier->report.load[step.out] += counts_as_load;
        } else if (entry != LFT_UNREAD) {
            step.next = entry == LFT_NO_ROUTE ? LEADS_TO_NO_ENTRY
                                              : lead_of(verifier, current->node, (unsigned)entry);
        }
        verifier->steps[index] = step;
    }
    if (to->is_host && to->home != NONE)
        verifier->steps[to->home].flow--; /* it does not send to itself */
}

/* Ends a walk at a switch that forwards to no other. */
static void end_here(Verifier *verifier, const Destination *to, uint32_t index)
{
    Step *step = &verifier->steps[index];
    step->end = step->next == LEADS_TO_UNKNOWN ? END_UNKNOWN : index;
    if (step->next == LEADS_TO_ENDPOINT) {
        const Port *out = fabric_port(verifier->fabric, step->out);
        const Port *arrival = out->number ? fabric_port(verifier->fabric, out->peer) : out;
        step->cables = out->number != 0;
        if (port_owns_lid(arrival, to->lid))
            step->end = END_ARRIVES;
        else if (!arrival->has_lid)
            step->end = END_UNKNOWN;
    }
    verifier->order[verifier->ordered++] = index;
}

/* A loop is named after its lowest switch, wherever the walk entered it. */
static uint32_t lowest_on_loop(const Step *steps, uint32_t start)
{
    uint32_t lowest = start;
    for (uint32_t at = steps[start].next; at != start; at = steps[at].next)
        lowest = MIN(lowest, at);
    return lowest;
}

static void walk_from(Verifier *verifier, const Destination *to, uint32_t at)
{
    Step *steps = verifier->steps;
    uint32_t depth = 0;
    for (; steps[at].end == END_PENDING && steps[at].next < verifier->count; at = steps[at].next) {
        steps[at].end = END_ON_PATH;
        verifier->path[depth++] = at;
    }
    if (steps[at].end == END_PENDING)
        end_here(verifier, to, at);
    const uint32_t end = steps[at].end == END_ON_PATH ? lowest_on_loop(steps, at) : steps[at].end;
    for (uint32_t cables = steps[at].cables; depth;) {
        const uint32_t index = verifier->path[--depth];
        steps[index].end = end;
        steps[index].cables = ++cables;
        verifier->order[verifier->ordered++] = index;
    }
}

/* Passes the flows downstream. Returns whether every walk arrived. */
static bool spread_flows(Verifier *verifier, const Destination *to)
{
    Step *steps = verifier->steps;
    bool all_arrive = true;
    for (uint32_t position = verifier->ordered; position--;) {
        const Step *step = &steps[verifier->order[position]];
        all_arrive &= step->end == END_ARRIVES;
        if (!step->flow || step->next >= verifier->count)
            continue;
        Step *next = &steps[step->next];
        next->flow += step->flow;
        if (to->is_host && step->end == END_ARRIVES && next->next < verifier->count)
            dependencies_add(&verifier->dependencies, step->out,
                             next->out - verifier->switches[step->next].first_port);
    }
    return all_arrive;
}

/* ftree and updn forbid paths that go down and up again, which leaves some switches without a
 * route to some others, and to whatever hangs on those. No host's traffic goes into such a gap. */
static bool is_gap_by_design(const Verifier *verifier, const Destination *to, uint32_t index)
{
    const Switch *current = &verifier->switches[index];
    const uint32_t flow = verifier->steps[index].flow;
    if (index == to->home)
        return false;
    if (!to->is_host)
        return flow == current->hosts;
    if (flow || to->home == NONE)
        return !flow;
    const Port *home = fabric_port(verifier->fabric, verifier->switches[to->home].first_port);
    return lft_get(&current->node->lft, home->lid) == LFT_NO_ROUTE;
}

static Break cause_at(const Verifier *verifier, const Destination *to, uint32_t index,
                      bool mostly_missing)
{
    const NodeId node = verifier->fabric->switches.items[index];
    const uint8_t entry = (uint8_t)to->entries[index];
    switch (verifier->steps[index].next) {
    case LEADS_TO_ENDPOINT: return (Break){.kind = BREAK_MISDELIVERED, node, entry};
    case LEADS_NOWHERE: return (Break){.kind = BREAK_DEAD_PORT, node, entry};
    case LEADS_TO_NO_ENTRY:
        return mostly_missing ? (Break){.kind = BREAK_UNROUTED, to->port->node, to->port->number}
                              : (Break){.kind = BREAK_NO_ENTRY, node, 0};
    default: return (Break){.kind = BREAK_LOOP, node, entry};
    }
}

static uint32_t note_break(Verifier *verifier, Break cause, uint32_t lid)
{
    const uint64_t key = (uint64_t)cause.node << 16 | (uint64_t)cause.port << 8 | cause.kind;
    const uint32_t index = map_number(&verifier->breaks_by_cause, key);
    cause.first_lid = lid;
    if (index >= verifier->report.breaks.count)
        ARRAY_PUSH(verifier->report.breaks, cause);
    Break *noted = &verifier->report.breaks.items[index];
    noted->lid_count += noted->last_lid != lid;
    noted->last_lid = lid;
    return index;
}

static void note_breaks(Verifier *verifier, const Destination *to)
{
    uint32_t missing = 0;
    for (uint32_t index = 0; index < verifier->count; index++)
        missing += verifier->steps[index].next == LEADS_TO_NO_ENTRY;
    const bool mostly_missing = missing > 1 && missing * 2 > verifier->count;
    for (uint32_t index = 0; index < verifier->count; index++) {
        const Step *step = &verifier->steps[index];
        verifier->switches[index].break_here = NONE;
        verifier->report.unknown += step->end == END_UNKNOWN;
        if (step->end != index)
            continue;
        if (step->next == LEADS_TO_NO_ENTRY && is_gap_by_design(verifier, to, index))
            verifier->report.gaps++;
        else
            verifier->switches[index].break_here =
                note_break(verifier, cause_at(verifier, to, index, mostly_missing), to->lid);
    }
}

/* With LMC, a pair is cut off if any of the destination's LIDs is, and counts once. */
static void count_pairs(Verifier *verifier, const Destination *to)
{
    RouteReport *report = &verifier->report;
    const PortId destination = port_id(verifier->fabric, to->port);
    const bool is_last_lid = !port_owns_lid(to->port, to->lid + 1);
    for (uint32_t index = 0; index < verifier->count; index++) {
        Switch *source = &verifier->switches[index];
        const uint32_t hosts = source->hosts - (index == to->home);
        const Step *step = &verifier->steps[index];
        if (!hosts || source->counted_for == destination ||
            (step->end == END_ARRIVES && !is_last_lid))
            continue;
        source->counted_for = destination;
        report->pairs += hosts;
        if (step->end == END_ARRIVES) {
            report->pairs_by_cables[MIN(step->cables + 1, HOPS_COUNTED - 1)] += hosts;
        } else if (step->end == END_UNKNOWN) {
            report->pairs_unknown += hosts;
        } else {
            report->pairs_broken += hosts;
            if (!report->unreachable.count || ARRAY_LAST(report->unreachable) != destination)
                ARRAY_PUSH(report->unreachable, destination);
            report->breaks.items[verifier->switches[step->end].break_here].host_pairs += hosts;
        }
    }
}

/* Two hosts back to back need no table: each has one way out. */
static void count_direct_pair(Verifier *verifier, const Destination *to)
{
    RouteReport *report = &verifier->report;
    const Port *source = port_peer(verifier->fabric, to->port);
    if (to->lid != to->port->lid || !is_host_with_lid(verifier->fabric, source))
        return;
    report->pairs++;
    if (link_is_active(verifier->fabric, source)) {
        report->pairs_by_cables[1]++;
        return;
    }
    const uint32_t index = note_break(
        verifier, (Break){.kind = BREAK_DEAD_PORT, source->node, source->number}, to->lid);
    report->breaks.items[index].host_pairs++;
    report->pairs_broken++;
}

static void verify_lid(Verifier *verifier, uint32_t lid, const Port *owner)
{
    const Fabric *fabric = verifier->fabric;
    const Node *home = port_on_switch(fabric, owner) ? port_node(fabric, owner)
                                                     : port_neighbour_switch(fabric, owner);
    const Destination to = {lid, owner, home ? verifier->switch_of[node_id(fabric, home)] : NONE,
                            is_host_with_lid(fabric, owner), entries_for(verifier, lid)};
    read_steps(verifier, &to);
    verifier->ordered = 0;
    for (uint32_t index = 0; index < verifier->count; index++)
        if (verifier->steps[index].end == END_PENDING)
            walk_from(verifier, &to, index);
    if (!spread_flows(verifier, &to))
        note_breaks(verifier, &to);
    if (to.is_host)
        count_pairs(verifier, &to);
    if (to.is_host && !home)
        count_direct_pair(verifier, &to);
    verifier->report.lids++;
}

static uint32_t count_hosts_without_lid(const Fabric *fabric)
{
    uint32_t count = 0;
    PORTS_EACH (port, fabric, fabric->endpoints)
        count += node_is_host(port_node(fabric, port)) && port->has_lid &&
                 (!port_lid_count(port) || fabric_lid_owner(fabric, port->lid) != port);
    return count;
}

RouteReport routes_verify(const Fabric *fabric)
{
    Verifier verifier = {.fabric = fabric};
    prepare(&verifier);
    for (uint32_t lid = 1; lid <= LID_MAX; lid++) {
        const Port *owner = fabric_lid_owner(fabric, lid);
        if (owner)
            verify_lid(&verifier, lid, owner);
    }
    verifier.report.hosts_without_lid = count_hosts_without_lid(fabric);
    verifier.report.credit_loop = dependencies_find_cycle(&verifier.dependencies, fabric);
    dependencies_free(&verifier.dependencies);
    map_free(&verifier.breaks_by_cause);
    free(verifier.switches);
    free(verifier.switch_of);
    free(verifier.leads_to);
    free(verifier.entries);
    free(verifier.steps);
    free(verifier.path);
    free(verifier.order);
    return verifier.report;
}

HostSet routes_unreachable_hosts(const Fabric *fabric, const RouteReport *report)
{
    HostSet hosts = {0};
    PORTS_EACH (port, fabric, report->unreachable)
        host_set_add(&hosts, fabric, port_node(fabric, port));
    host_set_normalize(&hosts);
    return hosts;
}

void route_report_free(RouteReport *report)
{
    ARRAY_FREE(report->breaks);
    ARRAY_FREE(report->unreachable);
    ARRAY_FREE(report->credit_loop);
    free(report->load);
    *report = (RouteReport){0};
}
