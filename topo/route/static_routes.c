#include "topo/route/trace.h"

#include "topo/parts/firmware.h"

Label static_routes_note(const Fabric *fabric)
{
    size_t in_state[FEATURE_ON + 1] = {0};
    NODES_EACH (node, fabric, fabric->switches)
        in_state[node_firmware(fabric, node)->adaptive_routing]++;
    const size_t all = fabric->switches.count, on = in_state[FEATURE_ON],
                 off = in_state[FEATURE_OFF];
    if (!on && !off)
        return label("These are the static routes; adaptive routing may vary them.");
    if (off == all && !fabric_may_hide_nodes(fabric))
        return label("Adaptive routing is off on every switch.");
    if (on == all)
        return label("These are the static routes; adaptive routing is on at every switch, and "
                     "may vary them.");
    if (on)
        return label("These are the static routes; adaptive routing is on at %s of %s switches, "
                     "and may vary them.",
                     grouped_digits(on).text, grouped_digits(all).text);
    return label("These are the static routes; adaptive routing is off on %s of the switches, and "
                 "unknown on the rest.",
                 grouped_digits(off).text);
}
