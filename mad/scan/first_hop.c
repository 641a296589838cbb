#include "mad/scan/first_hop.h"

#include "mad/discover/attributes.h"
#include "mad/scan/scan.h"
#include "mad/session/session.h"

#define MADS_PER_PORT 20
#define RETRIES 1 /* a prolog must not wait long for a switch that is silent */

static void on_counters(const Query *query, const Reply *reply)
{
    HostPort *port = query->context;
    Counters counters = {0};
    if (reply->outcome != OUTCOME_ANSWERED || decode_port_select(reply->data) != port->number)
        return;
    decode_counters(reply->data, (PmaCapabilities){.all_ports = false}, &counters);
    port->link_downed = (int64_t)counters.value[COUNTER_LINK_DOWNED];
}

/* The query goes to the port's own LID, and so does not leave the adapter. */
static void ask_own_counters(Engine *engine, HostPort *port, uint16_t lid)
{
    Query query = {.request = {MAD_PMA, .lid = lid, .attribute = PMA_COUNTERS},
                   .kind = QUERY_DOUBTFUL,
                   .done = on_counters,
                   .context = port};
    query.request.payload[PMA_PORT_SELECT] = port->number;
    engine_submit(engine, &query);
    engine_run(engine);
}

static void read_first_hop(HostPort *port, Engine *engine, const NameMap *names)
{
    Error unused;
    port->first_hop = scan_fabric(
        engine,
        &(ScanRequest){.first_hop_only = true, .no_vendor_attributes = true, .names = names},
        &unused);
    if (!port->first_hop)
        return;
    const Port *own = fabric_port(port->first_hop, port->first_hop->origin);
    /* PortInfo shows FDR10 as QDR, and an old kernel does not know a new speed. */
    if (rate_is_known(own->rate) && port->rate.speed != SPEED_FDR10)
        port->rate = own->rate;
    if (port->link_downed == NOT_REPORTED && own->state == STATE_ACTIVE && port_lid_count(own))
        ask_own_counters(engine, port, own->lid);
}

void first_hops_read(HostPorts *host, EngineOptions options, const NameMap *names)
{
    AUTO(umad_ports_free) UmadPorts known = umad_ports_list();
    options.retries = MIN(options.retries, RETRIES);
    options.send_limit = MADS_PER_PORT;
    host->asked_first_hops = true;
    ARRAY_EACH (HostPort, port, host->ports) {
        Session session;
        Error unused;
        const PortChoice choice = {port->device, port->number, .among = &known};
        if (port->layer != LAYER_INFINIBAND || port->state <= STATE_DOWN ||
            !session_open(&session, &choice, &options, &unused))
            continue;
        read_first_hop(port, session.engine, names);
        session_close(&session);
    }
}
