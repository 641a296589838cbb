#include "fake.h"

#include "topo/route/trace.h"

#include <string.h>

#define LATENCY_US 200

static const Port *follow_path(Fake *fake, const uint8_t *mad)
{
    const Fabric *fabric = fake->truth;
    const Port *at = fabric_port(fabric, fabric->origin);
    if (mad[7] > PATH_HOPS_MAX || mad[6] || read_field(mad + 32, 4) != UINT32_MAX)
        fake->violation = "a malformed directed route";
    for (unsigned hop = 1; at && hop <= MIN(mad[7], PATH_HOPS_MAX); hop++) {
        const Node *node = port_node(fabric, at);
        const uint8_t number = mad[128 + hop];
        if (hop == 1 && node->type != NODE_SWITCH && number != at->number)
            fake->violation = "a first hop that is not the opened port";
        if (fake->quirks[at->node].mute || (hop > 1 && node->type != NODE_SWITCH) ||
            number > node->port_count)
            return NULL;
        at = port_peer(fabric, node_port(fabric, node, number));
    }
    return at;
}

static bool arrives(const Fabric *fabric, const Port *from, uint32_t lid)
{
    Trace trace = trace_route(fabric, port_id(fabric, from), lid);
    const bool arrived = trace.fate == FATE_ARRIVES;
    trace_free(&trace);
    return arrived;
}

static const Port *follow_lid(Fake *fake, uint16_t lid)
{
    const Fabric *fabric = fake->truth;
    const Port *origin = fabric_port(fabric, fabric->origin),
               *owner = fabric_lid_owner(fabric, lid);
    const bool reached =
        owner && arrives(fabric, origin, lid) && arrives(fabric, owner, origin->lid);
    fake->pma_sent++;
    fake->pma_lost += !reached;
    return reached ? owner : NULL;
}

static bool make_reply(Fake *fake, const Port *arrival, uint8_t *mad)
{
    const Quirks *quirks = arrival ? &fake->quirks[arrival->node] : NULL;
    const uint16_t attribute = (uint16_t)read_field(mad + 16, 2);
    const bool is_smp = mad[1] == CLASS_DIRECTED || mad[1] == CLASS_SUBNET;
    if (!quirks)
        return fake->tamper && fake->tamper(fake, NULL, mad);
    if (quirks->mute || (is_smp && (quirks->ignores == attribute ||
                                    (quirks->m_key && quirks->m_key != read_field(mad + 24, 8)))))
        return false;
    agent_answer(fake->truth, arrival, fake->features, mad);
    ARRAY_EACH (const AddedModel, model, fake->models)
        if (!model->answer(model->context, arrival, mad))
            return false;
    const bool busy = random_chance(&fake->random, fake->mischief.busy);
    if (busy || (is_smp && quirks->refuses == attribute)) {
        mad[5] = busy ? STATUS_BUSY : STATUS_UNSUPPORTED;
        memset(mad + MAD_DATA_OFFSET, 0xA5, 64);
    }
    return !fake->tamper || fake->tamper(fake, arrival, mad);
}

static void deliver(Fake *fake, uint64_t due, Received kind, bool ends_try, NodeId charged_to,
                    const uint8_t *mad)
{
    ARRAY_PUSH(fake->deliveries, (Delivery){due, kind, ends_try, charged_to, {0}});
    memcpy(ARRAY_LAST(fake->deliveries).mad, mad,
           kind == RECEIVED_TIMEOUT ? MAD_HEADER_BYTES : MAD_BYTES);
    write_field(ARRAY_LAST(fake->deliveries).mad + 8, 0x1234, 4); /* the kernel's half of the TID */
}

static void add_noise(Fake *fake, uint64_t due, const uint8_t *reply)
{
    if (random_chance(&fake->random, fake->mischief.duplicate))
        deliver(fake, due + 1 + random_below(&fake->random, 5000), RECEIVED_DATAGRAM, false, NONE,
                reply);
    if (!random_chance(&fake->random, fake->mischief.foreign))
        return;
    /* It comes first, and differs from the real one in TID, attribute, modifier, class or method.
     */
    static const uint8_t places[] = {12, 17, 23, 1, 3};
    uint8_t foreign[MAD_BYTES];
    memcpy(foreign, reply, MAD_BYTES);
    foreign[5] = 0;
    foreign[places[random_below(&fake->random, COUNT_OF(places))]] ^= 0x80;
    memset(foreign + MAD_DATA_OFFSET, 0x11, 64);
    deliver(fake, due - 1, RECEIVED_DATAGRAM, false, NONE, foreign);
}

static void count_send(Fake *fake, const uint8_t *mad, NodeId charged_to)
{
    const uint64_t attribute = read_field(mad + 16, 2);
    if (mad[3] != METHOD_GET)
        fake->violation = "a method other than Get";
    ARRAY_EACH (const Delivery, other, fake->deliveries)
        if (other->ends_try && wire_tid(other->mad) == wire_tid(mad))
            fake->violation = "a TID that is still outstanding";
    fake->sent++;
    if (mad[1] == CLASS_DIRECTED && attribute < COUNT_OF(fake->smps_by_attribute))
        fake->smps_by_attribute[attribute]++;
    fake->in_flight++;
    fake->most_in_flight = MAX(fake->most_in_flight, fake->in_flight);
    if (charged_to != NONE) {
        fake->quirks[charged_to].in_flight++;
        fake->most_to_one_node = MAX(fake->most_to_one_node, fake->quirks[charged_to].in_flight);
    }
}

static bool send_mad(Transport *transport, const uint8_t mad[MAD_BYTES], uint16_t lid,
                     uint32_t timeout_ms)
{
    Fake *fake = (Fake *)transport;
    if (fake->before_send)
        fake->before_send(fake);
    const Port *arrival = lid == LID_PERMISSIVE ? follow_path(fake, mad) : follow_lid(fake, lid);
    /* Where a NodeInfo goes is not known before it is answered. */
    const NodeId charged_to =
        arrival && read_field(mad + 16, 2) != ATTR_NODE_INFO ? arrival->node : NONE;
    count_send(fake, mad, charged_to);

    uint8_t reply[MAD_BYTES];
    memcpy(reply, mad, MAD_BYTES);
    const uint64_t deadline = fake->now + timeout_ms * 1000ULL;
    const uint64_t due = fake->now + LATENCY_US + random_below(&fake->random, fake->jitter_us) +
                         (arrival ? fake->quirks[arrival->node].slowness_us : 0);
    const bool answered = !random_chance(&fake->random, fake->mischief.loss) &&
                          make_reply(fake, arrival, reply) && due < deadline;
    const bool late = answered && random_chance(&fake->random, fake->mischief.late);
    if (answered && !late) {
        deliver(fake, due, RECEIVED_DATAGRAM, true, charged_to, reply);
        add_noise(fake, due, reply);
        return true;
    }
    deliver(fake, deadline,
            random_chance(&fake->random, fake->mischief.unreported) ? RECEIVED_NOTHING
                                                                    : RECEIVED_TIMEOUT,
            true, charged_to, mad);
    if (late)
        deliver(fake, deadline + 30000 + random_below(&fake->random, 300000), RECEIVED_DATAGRAM,
                false, NONE, reply);
    return true;
}

static Received receive_mad(Transport *transport, uint8_t mad[MAD_BYTES], uint32_t wait_ms)
{
    Fake *fake = (Fake *)transport;
    Delivery *first = NULL;
    ARRAY_EACH (Delivery, delivery, fake->deliveries)
        if (!first || delivery->due < first->due)
            first = delivery;
    if (!first || first->due > fake->now + wait_ms * 1000ULL) {
        fake->now += wait_ms * 1000ULL;
        return RECEIVED_NOTHING;
    }
    const Delivery delivery = *first;
    *first = fake->deliveries.items[--fake->deliveries.count];
    fake->now = MAX(fake->now, delivery.due);
    fake->in_flight -= delivery.ends_try;
    if (delivery.charged_to != NONE)
        fake->quirks[delivery.charged_to].in_flight--;
    memcpy(mad, delivery.mad, MAD_BYTES);
    return delivery.kind;
}

static uint64_t now_us(Transport *transport)
{
    return ((Fake *)transport)->now;
}

Fake *fake_create(Fabric *truth, uint64_t seed)
{
    Fake *fake = NEW(Fake, 1);
    *fake = (Fake){{send_mad, receive_mad, now_us, .device = "fake0", .port = 1},
                   truth,
                   {seed},
                   .quirks = NEW(Quirks, truth->nodes.count),
                   .now = 1};
    return fake;
}

void fake_destroy(Fake *fake)
{
    fabric_free(fake->truth);
    ARRAY_FREE(fake->models);
    ARRAY_FREE(fake->deliveries);
    free(fake->quirks);
    free(fake);
}

void fake_add_model(Fake *fake, AgentModel *answer, void *context)
{
    ARRAY_PUSH(fake->models, (AddedModel){answer, context});
}

Quirks *fake_quirks(Fake *fake, const char *description)
{
    return &fake->quirks[node_id(fake->truth, model_named(fake->truth, description))];
}

const Fabric *fake_scan_with(Fake *fake, const EngineOptions *options, const ScanRequest *request)
{
    Error error;
    Engine *engine = engine_create(&fake->transport, options);
    const Fabric *fabric = scan_fabric(engine, request, &error);
    engine_destroy(engine);
    return fabric;
}

const Fabric *fake_scan(Fake *fake, Parts parts)
{
    const EngineOptions options = engine_defaults();
    return fake_scan_with(fake, &options, &(ScanRequest){.parts = parts});
}
