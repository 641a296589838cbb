#include "topo/shape/uplinks.h"

#include "topo/change/counterpart.h"
#include "topo/shape/load.h"

#define USUAL_ONE_IN 3 /* of the siblings, at least so many must agree */
#define ALIKE_MIN                                                                                  \
    2 /* siblings whose hosts have the same rate, and that then set the norm alone                 \
       */
#define MISPLACED_CABLES_MAX 2 /* in the sockets of one switch's uplinks */

typedef struct {
    const Fabric *fabric;
    const Tiers *tiers;
    uint32_t *uplinks;    /* by NodeId */
    uint32_t *shared;     /* by NodeId: of the uplinks in hand, how many go where it goes too. Zero
                             between uses */
    PortId *counted_for;  /* by NodeId: the last of those uplinks, plus one */
    uint32_t *host_rates; /* by NodeId: the commonest rate_code of its hosts, or 0 */
    Indices siblings;
    bool has_stray; /* no other switch goes everywhere that the one in hand goes */

    uint32_t *regular; /* by NodeId, for the switch in hand and its siblings: uplinks to where most
                          of them go */
} UplinkSearch;

static uint32_t commonest_host_rate(const Fabric *fabric, const Node *node)
{
    AUTO(vote_free) Vote vote = {0};
    NODE_PORTS_EACH (port, fabric, node)
        if (port->peer != NONE && node_is_host(port_neighbour(fabric, port)))
            vote_add(&vote, rate_code(link_rate(fabric, port)));
    return (uint32_t)vote.leader;
}

/* Slower hosts may be meant to have fewer uplinks. */
static void prefer_siblings_with_like_hosts(UplinkSearch *search, NodeId own)
{
    const uint32_t rate = search->host_rates[own];
    size_t alike = 0;
    ARRAY_EACH (const NodeId, other, search->siblings)
        alike += search->host_rates[*other] == rate;
    if (rate && search->tiers->of[own] == 1 && alike >= ALIKE_MIN)
        ARRAY_KEEP_IF(other, search->siblings, search->host_rates[*other] == rate);
}

static void find_siblings(UplinkSearch *search, const Node *node)
{
    const Fabric *fabric = search->fabric;
    const NodeId own = node_id(fabric, node);
    search->siblings.count = 0;
    NODE_PORTS_EACH (up, fabric, node) {
        if (!port_is_uplink(fabric, search->tiers, up))
            continue;
        NODE_PORTS_EACH (down, fabric, port_neighbour(fabric, up)) {
            const NodeId other = down->peer == NONE ? own : port_peer(fabric, down)->node;
            if (other == own || search->tiers->of[other] != search->tiers->of[own] ||
                search->counted_for[other] == port_id(fabric, up) + 1)
                continue;
            search->counted_for[other] = port_id(fabric, up) + 1;
            if (!search->shared[other]++)
                ARRAY_PUSH(search->siblings, other);
        }
    }
    size_t kept = 0;
    search->has_stray = true;
    ARRAY_EACH (const NodeId, other, search->siblings) {
        search->has_stray &= search->shared[*other] < search->uplinks[own];
        const bool is_sibling = search->shared[*other] * 2 > search->uplinks[own] &&
                                fabric_node(fabric, *other)->port_count == node->port_count;
        search->shared[*other] = 0;
        if (is_sibling)
            search->siblings.items[kept++] = *other;
    }
    search->siblings.count = kept;
    prefer_siblings_with_like_hosts(search, own);
}

/* An odd switch that hangs on a few leaves can pass for a spine, and must not set the norm. */
static void count_regular_uplinks(UplinkSearch *search, NodeId own)
{
    const Fabric *fabric = search->fabric;
    AUTO(map_free) Map users = {0}, seen = {0};
    ARRAY_PUSH(search->siblings, own);
    ARRAY_EACH (const NodeId, id, search->siblings)
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, *id))
            if (port_is_uplink(fabric, search->tiers, port) &&
                map_tally(&seen, (uint64_t)*id << 32 | port_peer(fabric, port)->node) == 1)
                map_tally(&users, port_peer(fabric, port)->node);
    ARRAY_EACH (const NodeId, id, search->siblings) {
        search->regular[*id] = 0;
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, *id))
            search->regular[*id] +=
                port_is_uplink(fabric, search->tiers, port) &&
                map_get(&users, port_peer(fabric, port)->node) * (size_t)2 > search->siblings.count;
    }
    search->siblings.count--;
}

static bool has_fewer_than_some(const UplinkSearch *search, NodeId own)
{
    ARRAY_EACH (const NodeId, other, search->siblings)
        if (search->uplinks[*other] > search->uplinks[own])
            return true;
    return false;
}

/* Keeps the siblings that have the commonest number of uplinks, and returns that; 0 if they do not
 * agree. */
static uint32_t keep_usual_siblings(UplinkSearch *search, uint32_t own)
{
    uint32_t with[PORT_NUMBER_MAX + 1] = {0}, usual = own;
    with[own]++;
    ARRAY_EACH (const NodeId, other, search->siblings)
        with[search->regular[*other]]++;
    for (uint32_t count = 0; count <= PORT_NUMBER_MAX; count++)
        usual = with[count] >= with[usual] ? count : usual;
    if (with[usual] < 2 || (size_t)with[usual] * USUAL_ONE_IN <= search->siblings.count)
        return 0;
    ARRAY_KEEP_IF(other, search->siblings, search->regular[*other] == usual);
    return usual;
}

static bool is_free(const Fabric *fabric, const Port *port)
{
    (void)fabric;
    return port->link == LINK_NONE;
}

static uint32_t cables_between(const Fabric *fabric, const Node *node, NodeId far)
{
    uint32_t count = 0;
    NODE_PORTS_EACH (port, fabric, node)
        count += port->peer != NONE && port_peer(fabric, port)->node == far;
    return count;
}

/* In Gb/s. */
typedef struct {
    double below, up;
} Bandwidth;

static Bandwidth bandwidth_of(const UplinkSearch *search, NodeId id)
{
    const Fabric *fabric = search->fabric;
    Bandwidth sum = {0};
    NODE_PORTS_EACH (port, fabric, fabric_node(fabric, id))
        if (port->peer != NONE && !node_is_aggregation(port_neighbour(fabric, port)))
            *(port_is_uplink(fabric, search->tiers, port) ? &sum.up : &sum.below) +=
                link_weight(fabric, port);
    return sum;
}

/* Whether it goes to every switch that the model goes to, with equally many cables to each. Faults
 * do not take cables away so evenly. */
static bool is_spread_like(const UplinkSearch *search, const Node *node, NodeId model)
{
    uint32_t each = 0, count = 0;
    NODE_PORTS_EACH (port, search->fabric, fabric_node(search->fabric, model)) {
        if (!port_is_uplink(search->fabric, search->tiers, port))
            continue;
        const uint32_t cables =
            cables_between(search->fabric, node, port_peer(search->fabric, port)->node);
        if (!cables || (each && cables != each))
            return false;
        each = cables;
        count++;
    }
    return count > search->uplinks[node_id(search->fabric, node)] + 1;
}

/* A switch for few or slow hosts gets few uplinks, as does one whose uplinks are faster. A blade
 * chassis has no room for more. */
static bool is_short_by_design(const UplinkSearch *search, const Node *node, uint32_t usual)
{
    const NodeId id = node_id(search->fabric, node);
    const uint32_t has = search->uplinks[id];
    const Bandwidth own = bandwidth_of(search, id);
    Bandwidth mean = {0};
    ARRAY_EACH (const NodeId, other, search->siblings) {
        const Bandwidth theirs = bandwidth_of(search, *other);
        mean.below += theirs.below / (double)search->siblings.count;
        mean.up += theirs.up / (double)search->siblings.count;
    }
    /* Both are sums of rounded quotients. */
    const double below = mean.below * (1 + 1e-9), up = mean.up * (1 - 1e-9);
    const bool is_served_as_well = own.below * up <= below * own.up;
    return (has * 2 <= usual && own.below * 2 <= below) ||
           (is_served_as_well && is_spread_like(search, node, search->siblings.items[0])) ||
           usual > has + node_count_ports(search->fabric, node, is_free) + MISPLACED_CABLES_MAX;
}

static const Port *uplink_at(const UplinkSearch *search, NodeId id, unsigned number)
{
    const Port *port = node_port(search->fabric, fabric_node(search->fabric, id), number);
    return port_is_uplink(search->fabric, search->tiers, port) ? port_peer(search->fabric, port)
                                                               : NULL;
}

/* How many siblings have an uplink at that port; and in `model`, one of most of them that agree on
 * where it goes. */
static uint32_t uplinks_at(const UplinkSearch *search, unsigned number, NodeId *model)
{
    AUTO(map_free) Map by_far = {0};
    uint32_t count = 0;
    *model = NONE;
    ARRAY_EACH (const NodeId, other, search->siblings) {
        const Port *far = uplink_at(search, *other, number);
        count += far != NULL;
        if (far && map_tally(&by_far, far->node) * (size_t)2 > search->siblings.count)
            *model = *other;
    }
    return count;
}

/* If two of the model's uplinks arrive at one port number, so should this switch's two. */
static const Port *far_port_for(const UplinkSearch *search, const Port *port, NodeId model)
{
    const Fabric *fabric = search->fabric;
    const Port *wanted = uplink_at(search, model, port->number);
    const Node *far = port_node(fabric, wanted);
    unsigned number = 0;
    NODE_PORTS_EACH (other, fabric, port_node(fabric, port)) {
        const Port *own = uplink_at(search, port->node, other->number),
                   *like = uplink_at(search, model, other->number);
        if (!own || !like || like->number != wanted->number)
            continue;
        if (number && number != own->number)
            return NULL;
        number = own->number;
    }
    const Port *guess = number && number <= far->port_count ? node_port(fabric, far, number) : NULL;
    return guess && guess->link == LINK_NONE ? guess : NULL;
}

static void locate_missing(const UplinkSearch *search, ShortSwitch *found)
{
    const Fabric *fabric = search->fabric;
    NODE_PORTS_EACH (port, fabric, found->node) {
        NodeId model;
        if (uplinks_at(search, port->number, &model) * (size_t)2 <= search->siblings.count ||
            (port_is_uplink(fabric, search->tiers, port) &&
             (model == NONE ||
              cables_between(fabric, fabric_node(fabric, model), port_peer(fabric, port)->node))))
            continue;
        const NodeId far = model == NONE ? NONE : uplink_at(search, model, port->number)->node;
        const bool lacks_it =
            far != NONE && cables_between(fabric, found->node, far) <
                               cables_between(fabric, fabric_node(fabric, model), far);
        if (lacks_it)
            ARRAY_PUSH(found->missing, (MissingUplink){port, fabric_node(fabric, far),
                                                       far_port_for(search, port, model)});
        else if (far == NONE && port->link == LINK_NONE)
            ARRAY_PUSH(found->missing, (MissingUplink){.port = port});
    }
    /* More gaps than missing cables mean that this switch is wired in another order. */
    if (found->missing.count > found->usual - found->has)
        found->missing.count = 0;
}

/* With its full number of uplinks, a switch stands out only if a few of them stray, as into another
 * pod, and none of its siblings' do. */
static bool breaks_a_clean_pattern(const UplinkSearch *search, uint32_t has, uint32_t usual)
{
    ARRAY_EACH (const NodeId, other, search->siblings)
        if (search->uplinks[*other] != usual)
            return false;
    return usual - has <= MISPLACED_CABLES_MAX;
}

/* Of two pods, a spine has one sibling. The other switches of its tier and size then say which of
 * the two has the usual number. Returns how many have that sibling's, or 0 if most do not. */
static uint32_t support_for_only_sibling(const UplinkSearch *search, const Node *node)
{
    const NodeId own = node_id(search->fabric, node), sibling = search->siblings.items[0];
    uint32_t others = 0, agreeing = 0;
    ARRAY_EACH (const NodeId, id, search->fabric->switches) {
        if (*id == own || search->tiers->of[*id] != search->tiers->of[own] ||
            fabric_node(search->fabric, *id)->port_count != node->port_count)
            continue;
        others++;
        agreeing += search->uplinks[*id] == search->uplinks[sibling];
    }
    return agreeing > 1 && agreeing * 2 > others ? agreeing : 0;
}

/* Leaves the siblings that set the norm. `usual` is 0 if there is none. */
static ShortSwitch compare_with_siblings(UplinkSearch *search, const Node *node)
{
    const NodeId own = node_id(search->fabric, node);
    if (search->siblings.count == 1) {
        const uint32_t agreeing = support_for_only_sibling(search, node);
        return (ShortSwitch){node, search->uplinks[own],
                             agreeing ? search->uplinks[search->siblings.items[0]] : 0,
                             .siblings = agreeing};
    }
    count_regular_uplinks(search, own);
    const uint32_t usual = keep_usual_siblings(search, search->regular[own]);
    return (ShortSwitch){node, search->regular[own], usual,
                         .siblings = (uint32_t)search->siblings.count};
}

static void examine(UplinkSearch *search, const Node *node, ShortSwitches *switches)
{
    const NodeId own = node_id(search->fabric, node);
    find_siblings(search, node);
    const bool has_fewer = has_fewer_than_some(search, own);
    if (!has_fewer && !search->has_stray)
        return;
    ShortSwitch found = compare_with_siblings(search, node);
    const uint32_t has = found.has, usual = found.usual;
    if (has + node_count_ports(search->fabric, node, far_end_is_unread) >= usual ||
        is_short_by_design(search, node, usual) ||
        (!has_fewer && !breaks_a_clean_pattern(search, has, usual)))
        return;
    locate_missing(search, &found);
    ARRAY_PUSH(*switches, found);
}

/* Gives each the switch above that most of them lack cables to, among those that it lacks. */
static void find_common_far_ends(const Fabric *fabric, ShortSwitches *switches)
{
    AUTO(map_free) Map seen = {0}, lacking = {0};
    ARRAY_EACH (const ShortSwitch, each, *switches)
        ARRAY_EACH (const MissingUplink, gap, each->missing)
            if (gap->far &&
                map_tally(&seen, (uint64_t)gap->port->node << 32 | node_id(fabric, gap->far)) == 1)
                map_tally(&lacking, node_id(fabric, gap->far));
    ARRAY_EACH (ShortSwitch, each, *switches) {
        ARRAY_EACH (const MissingUplink, gap, each->missing) {
            if (gap->far && map_get(&lacking, node_id(fabric, gap->far)) > each->lacking_alike) {
                each->lacking_alike = map_get(&lacking, node_id(fabric, gap->far));
                each->common_far = gap->far;
            }
        }
    }
}

ShortSwitches find_short_switches(const Fabric *fabric, const Tiers *tiers)
{
    const size_t count = fabric->nodes.count;
    UplinkSearch search = {fabric,
                           tiers,
                           NEW(uint32_t, count),
                           NEW(uint32_t, count),
                           NEW(PortId, count),
                           NEW(uint32_t, count),
                           .regular = NEW(uint32_t, count)};
    ShortSwitches switches = {0};
    ARRAY_EACH (const NodeId, id, fabric->switches) {
        search.host_rates[*id] = commonest_host_rate(fabric, fabric_node(fabric, *id));
        NODE_PORTS_EACH (port, fabric, fabric_node(fabric, *id))
            search.uplinks[*id] += port_is_uplink(fabric, tiers, port);
    }
    ARRAY_EACH (const NodeId, id, fabric->switches)
        if (search.uplinks[*id])
            examine(&search, fabric_node(fabric, *id), &switches);
    find_common_far_ends(fabric, &switches);
    free(search.host_rates);
    free(search.uplinks);
    free(search.shared);
    free(search.regular);
    free(search.counted_for);
    ARRAY_FREE(search.siblings);
    return switches;
}

void short_switches_free(ShortSwitches *switches)
{
    ARRAY_EACH (ShortSwitch, each, *switches)
        ARRAY_FREE(each->missing);
    ARRAY_FREE(*switches);
}
