#include "models.h"

#include "topo/model/hosts.h"
#include "topo/model/labels.h"
#include "topo/parts/counters.h"
#include "topo/parts/sms.h"

#include <string.h>

uint32_t random_below(Random *random, uint32_t bound)
{
    random->state = hash_mix(random->state);
    return (uint32_t)(random->state % MAX(bound, 1));
}

bool random_chance(Random *random, unsigned percent)
{
    return random_below(random, 100) < percent;
}

static void give_lid(Model *model, Port *port, uint8_t lmc)
{
    const uint32_t size = 1U << lmc;
    port->lid = (uint16_t)((model->last_lid + size) / size * size);
    port->lmc = lmc;
    port->has_lid = port->has_lmc = port->has_sm_lid = true;
    model->last_lid = port->lid + size - 1;
}

NodeId model_node(Model *model, NodeType type, uint8_t port_count, const char *description)
{
    const uint64_t guid = 0x0002c90000000000U + (model->builder.drafts.count + 1) * 0x100;
    const NodeId id = builder_add_node(&model->builder, type, guid, port_count);
    Node *node = builder_node(&model->builder, id);
    node->port_count_known = node->has_description = true;
    node->system_guid = guid;
    node->vendor_id = 0x2C9;
    node->device_id = type == NODE_SWITCH ? 0xD2F0 : 0x101B;
    TEXT_COPY(node->description, description);
    if (type != NODE_SWITCH)
        return id;
    builder_port(&model->builder, id, 0)->guid = guid;
    give_lid(model, builder_port(&model->builder, id, 0), 0);
    for (unsigned number = 1; number <= port_count; number++)
        builder_describe_port(
            &model->builder, id, (uint8_t)number,
            &(Port){.link = LINK_NONE, .state = STATE_DOWN, .phys_state = PHYS_POLLING});
    return id;
}

static uint8_t free_port(const Model *model, NodeId id, unsigned after)
{
    for (unsigned number = after + 1; number <= builder_node(&model->builder, id)->port_count;
         number++)
        if (builder_port(&model->builder, id, (uint8_t)number)->peer == NONE)
            return (uint8_t)number;
    return 0;
}

static void bring_up(Model *model, NodeId id, uint8_t number, Rate rate)
{
    const Node *node = builder_node(&model->builder, id);
    Port port = {.state = STATE_ACTIVE,
                 .phys_state = PHYS_LINK_UP,
                 .mtu_code = 5,
                 .vls_code = 3,
                 .rate = rate,
                 .widths_enabled = (uint16_t)(1U << rate.lanes),
                 .speeds_enabled = (uint16_t)(1U << rate.speed)};
    if (node->type != NODE_SWITCH) {
        port.guid = node->guid + number;
        give_lid(model, &port, model->lmc);
    }
    builder_describe_port(&model->builder, id, number, &port);
}

uint8_t model_cable(Model *model, NodeId a, NodeId b, Rate rate)
{
    const uint8_t a_port = free_port(model, a, 0),
                  b_port = free_port(model, b, a == b ? a_port : 0);
    if (!a_port || !b_port)
        return 0;
    builder_link(&model->builder, a, a_port, b, b_port);
    bring_up(model, a, a_port, rate);
    bring_up(model, b, b_port, rate);
    return a_port;
}

NodeId model_host(Model *model, NodeId leaf, const char *description)
{
    const NodeId host = model_node(model, NODE_CA, 1, description);
    model_cable(model, leaf, host, RATE_4X_HDR);
    return host;
}

/* Routes every LID that is or hangs on `home`, taking turns among equally short ways. */
static void route_towards(Fabric *fabric, const Node *home, uint32_t *distance, NodeId *queue)
{
    memset(distance, 0xFF, fabric->nodes.count * sizeof *distance);
    size_t count = 0;
    distance[queue[count++] = node_id(fabric, home)] = 0;
    for (size_t next = 0; next < count; next++) {
        Node *node = &fabric->nodes.items[queue[next]];
        uint8_t closer[PORT_NUMBER_MAX];
        unsigned ways = 0;
        NODE_PORTS_EACH (port, fabric, node) {
            const NodeId far =
                port_neighbour_switch(fabric, port) ? port_peer(fabric, port)->node : queue[next];
            if (distance[far] == NONE)
                distance[queue[count++] = far] = distance[queue[next]] + 1;
            else if (distance[far] < distance[queue[next]])
                closer[ways++] = port->number;
        }
        for (unsigned number = 0; number <= home->port_count; number++) {
            const Port *end = number ? port_peer(fabric, node_port(fabric, home, number))
                                     : node_port(fabric, home, 0);
            for (uint32_t lid = end ? end->lid : 0; end && port_owns_lid(end, lid); lid++)
                lft_set(&node->lft, lid, ways ? closer[lid % ways] : (int)number);
        }
    }
}

Fabric *model_finish(Model *model, NodeId origin)
{
    builder_set_origin(&model->builder, origin,
                       builder_node(&model->builder, origin)->type != NODE_SWITCH);
    Fabric *fabric = builder_finish(&model->builder, NULL);
    fabric_group_nodes(fabric);
    fabric->parts =
        PART_TOPOLOGY | PART_SWITCH_INFO | PART_SMS | PART_ROUTES | PART_ERRORS | PART_TRAFFIC;

    ARRAY_EACH (Port, port, fabric->ports) {
        port->sm_lid = port->has_sm_lid ? fabric_port(fabric, fabric->origin)->lid : 0;
        fabric_edit_counters(fabric)[port_id(fabric, port)].known =
            port->number && port_is_present(fabric, port) ? (1U << COUNTER_COUNT) - 1 : 0;
    }
    fabric->ports.items[fabric->origin].is_sm = true;
    ARRAY_PUSH(*fabric_edit_sms(fabric), (Sm){fabric->origin, SM_MASTER, 15, 1000});
    ARRAY_EACH (const NodeId, id, fabric->switches) {
        Lft *lft = &fabric->nodes.items[*id].lft;
        lft->ends_at_size = true;
        lft_grow(lft, model->last_lid + 1);
        lft_settle(lft);
    }
    uint32_t *distance = NEW(uint32_t, fabric->nodes.count),
             *queue = NEW(NodeId, fabric->nodes.count);
    ARRAY_EACH (const NodeId, id, fabric->switches)
        route_towards(fabric, fabric_node(fabric, *id), distance, queue);
    free(distance);
    free(queue);
    return fabric;
}

static Rate random_rate(Random *random)
{
    static const uint8_t lanes[] = {1, 2, 4, 4, 4, 8, 12};
    return (Rate){.lanes = lanes[random_below(random, COUNT_OF(lanes))],
                  .speed = (uint8_t)(SPEED_SDR + random_below(random, SPEED_COUNT - 1))};
}

Fabric *model_random(Random *random)
{
    Model model = {.lmc = (uint8_t)(random_chance(random, 30) ? random_below(random, 3) : 0)};
    const uint32_t switches = 1 + random_below(random, 12);
    for (NodeId id = 0; id < switches; id++) {
        model_node(&model, NODE_SWITCH, (uint8_t)(14 + random_below(random, 12)),
                   label("sw%u", id).text);
        if (id)
            model_cable(&model, id, random_below(random, id), random_rate(random));
    }
    const NodeId first_host = model_host(&model, switches - 1, "cn0 HCA-1");
    for (uint32_t extra = random_below(random, switches * 2 + 1); extra; extra--)
        model_cable(&model, random_below(random, switches), random_below(random, switches),
                    random_rate(random));
    for (uint32_t host = random_below(random, 24); host; host--) {
        const NodeId leaf = random_below(random, switches);
        if (!free_port(&model, leaf, 0))
            continue;
        model.last_lid += random_chance(random, 20) ? random_below(random, 100) : 0;
        const NodeId id = model_node(&model, random_chance(random, 10) ? NODE_ROUTER : NODE_CA, 2,
                                     label("cn%u HCA-1", host).text);
        model_cable(&model, leaf, id, random_rate(random));
        if (random_chance(random, 25))
            model_cable(&model, random_below(random, switches), id, random_rate(random));
    }
    return model_finish(&model, random_chance(random, 15) ? 0 : first_host);
}

Fabric *model_tree(unsigned leaves, unsigned spines, unsigned hosts_per_leaf)
{
    Model model = {0};
    for (unsigned spine = 0; spine < spines; spine++)
        model_node(&model, NODE_SWITCH, (uint8_t)(leaves + 2), label("spine%u", spine + 1).text);
    for (unsigned n = 0; n < leaves; n++) {
        const NodeId leaf = model_node(&model, NODE_SWITCH, (uint8_t)(hosts_per_leaf + spines + 2),
                                       label("leaf%u", n + 1).text);
        for (unsigned host = 0; host < hosts_per_leaf; host++)
            model_host(&model, leaf, label("cn%u", n * hosts_per_leaf + host + 1).text);
        for (NodeId spine = 0; spine < spines; spine++)
            model_cable(&model, leaf, spine, RATE_4X_HDR);
    }
    return model_finish(&model, spines + 1);
}

Node *model_named(const Fabric *fabric, const char *description)
{
    ARRAY_EACH (Node, node, fabric->nodes)
        if (!strcmp(node->description, description))
            return node;
    abort();
}

static const char *port_difference(const Port *a, const Port *b)
{
    if (a->peer != b->peer || a->link != b->link)
        return "cable";
    if (a->guid != b->guid || a->lid != b->lid || a->lmc != b->lmc)
        return "address";
    return rate_equal(a->rate, b->rate) ? NULL : "rate";
}

static const char *node_difference(const Node *a, const Node *b, Parts parts)
{
    if (a->guid != b->guid || a->type != b->type || a->port_count != b->port_count ||
        strcmp(a->description, b->description) != 0)
        return "identity";
    for (uint32_t lid = 1; (parts & PART_ROUTES) && lid <= MAX(a->lft.size, b->lft.size); lid++)
        if (lft_get(&a->lft, lid) != lft_get(&b->lft, lid))
            return "table";
    return NULL;
}

static const char *reading_difference(const Fabric *truth, const Fabric *found, PortId id,
                                      Parts parts)
{
    const Port *a = fabric_port(truth, id), *b = fabric_port(found, id);
    if ((parts & PART_SMS) &&
        (a->state != b->state || a->phys_state != b->phys_state || a->mtu_code != b->mtu_code ||
         a->vls_code != b->vls_code || a->sm_lid != b->sm_lid || a->is_sm != b->is_sm))
        return "state";
    const Counters *first = port_counters(truth, a), *second = port_counters(found, b);
    const bool same =
        first && second ? !memcmp(first, second, offsetof(Counters, own)) : first == second;
    return (parts & PART_TRAFFIC) && !same ? "counters" : NULL;
}

Label fabric_difference(const Fabric *truth, const Fabric *found, Parts parts)
{
    if (truth->nodes.count != found->nodes.count)
        return label("%zu nodes instead of %zu", found->nodes.count, truth->nodes.count);
    for (NodeId id = 0; id < truth->nodes.count; id++) {
        const char *what = node_difference(fabric_node(truth, id), fabric_node(found, id), parts);
        if (what)
            return label("the %s of %s", what, fabric_node(truth, id)->label);
    }
    for (PortId id = 0; id < truth->ports.count; id++) {
        const char *what = port_difference(fabric_port(truth, id), fabric_port(found, id));
        if (what || (what = reading_difference(truth, found, id, parts)))
            return label("the %s of %s", what, port_label(truth, fabric_port(truth, id)).text);
    }
    if ((parts & PART_SMS) &&
        (fabric_sms(truth)->count != fabric_sms(found)->count ||
         (fabric_sms(truth)->count &&
          fabric_sms(truth)->items[0].priority != fabric_sms(found)->items[0].priority)))
        return label("the subnet managers");
    return (Label){""};
}
