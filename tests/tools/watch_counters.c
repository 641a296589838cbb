/* Scans, and then reads the counters again for each line of input, as the browser does. After each
 * reading it prints one line of JSON. */
#include "mad/scan/scan.h"
#include "mad/session/session.h"
#include "topo/parts/samples.h"

#include <inttypes.h>
#include <stdio.h>

static void print_reading(const Fabric *fabric, uint64_t queries, uint64_t microseconds)
{
    uint64_t ports = 0, new_errors = 0, moved = 0;
    ARRAY_EACH (const Port, port, fabric->ports) {
        uint64_t count;
        ports += port_counters(fabric, port) != NULL;
        new_errors += port_new_errors(fabric, port, &count) ? count : 0;
    }
    ARRAY_EACH (const Hole, hole, fabric->holes)
        moved += hole->cause == CAUSE_CHANGED;
    printf("{\"sent\": %" PRIu64 ", \"seconds\": %f, \"ports\": %" PRIu64
           ", \"new_errors\": %" PRIu64 ", \"holes\": %zu, \"moved\": %" PRIu64 "}\n",
           queries, (double)microseconds / 1e6, ports, new_errors, fabric->holes.count, moved);
    fflush(stdout);
}

int main(void)
{
    const EngineOptions options = engine_defaults();
    Session session;
    Error error;
    const Fabric *fabric = NULL;
    char line[16];
    for (bool going = session_open(&session, &(PortChoice){0}, &options, &error); going;
         going = fabric && fgets(line, sizeof line, stdin)) {
        const uint64_t start = clock_steady_us(), sent = engine_sent(session.engine);
        const Fabric *earlier = fabric;
        fabric = earlier
                     ? scan_counters(session.engine, earlier, 0, NULL, &error)
                     : scan_fabric(session.engine, &(ScanRequest){.parts = PART_TRAFFIC}, &error);
        fabric_free(earlier);
        if (fabric)
            print_reading(fabric, engine_sent(session.engine) - sent, clock_steady_us() - start);
    }
    const bool succeeded = fabric;
    if (!succeeded)
        fprintf(stderr, "%s\n", error.text);
    fabric_free(fabric);
    session_close(&session);
    return !succeeded;
}
