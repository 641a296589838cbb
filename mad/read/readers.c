#include "mad/read/parts.h"

#include "topo/parts/counters.h"
#include "topo/parts/firmware.h"
#include "topo/parts/lanes.h"
#include "topo/parts/multicast.h"
#include "topo/parts/partitions.h"
#include "topo/parts/phy.h"
#include "topo/parts/registry.h"
#include "topo/parts/sms.h"
#include "topo/parts/topology.h"

typedef struct {
    const PartKind *part; /* its noun is what the progress shows */
    /* Fills explorer->fabric, and returns false if the engine stopped. A scan may make a second
     * pass, with a new explorer, so it keeps nothing elsewhere. */
    bool (*read)(Explorer *explorer);
    /* For a reader of less than the whole part: when it runs. Others run if the part is wanted. */
    bool (*is_wanted)(const ScanRequest *request);
    Parts also; /* what it reads in the same queries, if that is wanted */
} Reader;

/* In the order of reading: a part comes after what it needs. */
static const Reader readers[] = {
    {.part = &part_switch_info, .read = read_switch_info},
    {.part = &part_sms, .read = ask_sms},
    {.part = &part_routes, .read = read_routes},
    {.part = &part_multicast, .read = read_multicast},
    {.part = &part_routes, .read = read_traced_routes, .is_wanted = has_traced_routes},
    {.part = &part_partitions, .read = read_partitions},
    {.part = &part_partitions, .read = read_named_partitions, .is_wanted = has_named_partitions},
    {.part = &part_lanes, .read = read_lanes},
    {.part = &part_errors, .read = read_counters, .also = PART_TRAFFIC},
    {.part = &part_firmware, .read = read_firmware},
    {.part = &part_phy, .read = read_phy},
};

bool readers_run(Explorer *explorer)
{
    /* A job's routes were read on the way, and its other audits are left out. */
    const Parts of_a_job = PART_SMS | PART_ERRORS | PART_TRAFFIC | PART_SAMPLES;
    const Parts wanted = parts_with_needs(explorer->request->parts) &
                         (explorer->is_partial && explorer->request->job ? of_a_job : ~0U);
    for (const Reader *reader = readers; reader < readers + COUNT_OF(readers); reader++) {
        const Parts bit = reader->part->bit & wanted;
        if (reader->is_wanted ? !reader->is_wanted(explorer->request) : !bit)
            continue;
        progress_begin(explorer->progress, reader->part->noun, 0);
        if (!reader->read(explorer))
            return false;
        explorer->fabric->parts |= bit | (reader->also & wanted);
    }
    return engine_run(explorer->engine);
}
