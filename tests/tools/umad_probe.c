/* Runs in the soft-RoCE guest, where the kernel's umad interface is real. There are no SMPs there,
 * so it sends PMA queries, which nothing answers, and prints what comes back. */
#include "base/clock.h"
#include "mad/engine/engine.h"
#include "mad/engine/umad_ports.h"

#include <endian.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <stdio.h>
#include <string.h>

#define TIMEOUT_MS 100

/* RoCE has no LIDs, and takes nothing without a GRH. This stands in for the library's function and
 * addresses everything to a neighbour on the guest's dummy link, which leaves the rest of the
 * transport as it is. */
int umad_set_addr(void *umad, int dlid, int dqp, int sl, int qkey)
{
    *umad_get_mad_addr(umad) = (ib_mad_addr_t){.qpn = htobe32((uint32_t)dqp),
                                               .qkey = htobe32((uint32_t)qkey),
                                               .lid = htobe16((uint16_t)dlid),
                                               .sl = (uint8_t)sl,
                                               .grh_present = 1,
                                               .gid_index = 1,
                                               .hop_limit = 1,
                                               .gid = {[10] = 0xFF, 0xFF, 192, 0, 2, 9}};
    return 0;
}

static void print_outcome(const Query *query, const Reply *reply)
{
    (void)query;
    printf("query: %s\n", reply->outcome == OUTCOME_SILENT ? "silent" : "not silent");
}

static void probe_transport(Transport *transport)
{
    const MadRequest request = {.mad_class = MAD_PMA, .lid = 1, .attribute = PMA_CLASS_PORT_INFO};
    uint8_t mad[MAD_BYTES];
    wire_build_get(mad, &request, 77, 0);
    printf("empty: %s\n",
           transport->receive(transport, mad, 1) == RECEIVED_NOTHING ? "nothing" : "something");
    wire_build_get(mad, &request, 77, 0);
    const uint64_t start = clock_steady_us();
    printf("send: %s\n",
           transport->send(transport, mad, 1, 10 * TIMEOUT_MS) ? "accepted" : strerror(errno));
    printf("same TID: %s\n",
           transport->send(transport, mad, 1, 10 * TIMEOUT_MS) ? "accepted" : "refused");
    const Received received = transport->receive(transport, mad, 60000);
    printf("received: %s, TID %u, %s\n", received == RECEIVED_TIMEOUT ? "timeout" : "other",
           wire_tid(mad), clock_steady_us() - start >= 9000ULL * TIMEOUT_MS ? "in time" : "early");

    Engine *engine = engine_create(
        transport, &(EngineOptions){.timeout_ms = TIMEOUT_MS, .retries = 2, .window = 8});
    for (uint32_t i = 0; i < 3; i++)
        engine_submit(engine,
                      &(Query){request, QUERY_DOUBTFUL, i, .done = print_outcome, .detail = i});
    const bool finished = engine_run(engine);
    printf("engine: %s after %u tries\n", finished ? "finished" : "failed",
           (unsigned)engine_sent(engine));
    engine_destroy(engine);
}

int main(void)
{
    UmadPorts list = umad_ports_list();
    if (!list.ports.count)
        return 1;
    printf("SMI: %s\n",
           umad_transport_open(list.ports.items, list.ports.items, 0) ? "opened" : strerror(errno));
    Transport *transport = umad_transport_open_gsi(list.ports.items);
    printf("GSI: %s\n", transport ? "opened" : strerror(errno));
    if (transport) {
        probe_transport(transport);
        transport->close(transport);
    }
    umad_ports_free(&list);
    return 0;
}
