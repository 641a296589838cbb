#include "topo/parts/registry.h"

#include "topo/parts/counters.h"
#include "topo/parts/firmware.h"
#include "topo/parts/lanes.h"
#include "topo/parts/local.h"
#include "topo/parts/multicast.h"
#include "topo/parts/partitions.h"
#include "topo/parts/phy.h"
#include "topo/parts/samples.h"
#include "topo/parts/sms.h"
#include "topo/parts/topology.h"

const PartKind *const part_kinds[] = {
    &part_topology, &part_switch_info, &part_sms,   &part_routes,  &part_multicast,
    &part_errors,   &part_traffic,     &part_local, &part_samples, &part_firmware,
    &part_phy,      &part_partitions,  &part_lanes, NULL,
};

const char *part_name(Parts part)
{
    EACH_PART (kind)
        if ((*kind)->bit == part)
            return (*kind)->noun;
    return "unknown part";
}

Parts parts_known(void)
{
    Parts parts = 0;
    EACH_PART (kind)
        parts |= (*kind)->bit;
    return parts;
}

Parts parts_of_use(PartUse use)
{
    Parts parts = 0;
    EACH_PART (kind)
        parts |= (*kind)->use == use ? (*kind)->bit : 0;
    return parts;
}

Parts parts_with_needs(Parts parts)
{
    for (Parts before = 0; before != parts;) {
        before = parts;
        EACH_PART (kind)
            parts |= (*kind)->bit & parts ? (*kind)->needs : 0;
    }
    return parts;
}

Strings parts_describe(const Fabric *fabric, const Port *port)
{
    Strings lines = {0};
    EACH_PART (kind)
        if ((*kind)->describe &&
            ((fabric->parts & (*kind)->bit) || part_data(fabric, (*kind)->bit)))
            (*kind)->describe(fabric, port, &lines);
    return lines;
}
