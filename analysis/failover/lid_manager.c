/* The rules are those of osm_lid_mgr.c in OpenSM 3.3.23. A port gets the LID that guid2lid has for
 * it. Failing that, it keeps its own, if that is aligned and not promised to another port. Failing
 * that too, it gets the lowest range that was free when the sweep began. */
#include "analysis/failover/lid_manager.h"

#include <byteswap.h>

typedef struct {
    uint32_t first, end;
} FreeRange;

typedef struct {
    const Fabric *fabric;
    const Guid2lid *guid2lid;
    bool reassigns, has_lmc_on_switches;
    uint8_t lmc;
    Indices ports;      /* in the order in which OpenSM visits them */
    Map records;        /* by GUID: the index of the record that holds, or NONE */
    uint32_t *promised; /* by LID: the line of its record, GIVEN, or 0 */
    ARRAY(FreeRange) free;
    size_t first_free[2]; /* no earlier range has room for one LID, or for a block */
} LidManager;

#define GIVEN UINT32_MAX

bool sm_honours_guid2lid(const SmConfig *config)
{
    return sm_config_flag(config, "honor_guid2lid_file") &&
           !sm_config_flag(config, "reassign_lids");
}

const Guid2lidEntry *guid2lid_first_overlap(const Guid2lid *guid2lid)
{
    AUTO(map_free) Map guids = {0}, lids = {0};
    ARRAY_EACH (const Guid2lidEntry, record, guid2lid->entries) {
        const bool is_first = map_tally(&guids, record->guid) == 1;
        for (uint32_t lid = record->first; is_first && lid <= record->last; lid++)
            if (map_tally(&lids, lid) > 1)
                return record;
    }
    return NULL;
}

static uint8_t lmc_for(const LidManager *manager, const Port *port)
{
    const Node *node = port_node(manager->fabric, port);
    return node->type != NODE_SWITCH || (node->enhanced_port0 && manager->has_lmc_on_switches)
               ? manager->lmc
               : 0;
}

static const Guid2lidEntry *record_for(const LidManager *manager, const Port *port)
{
    const uint32_t index = map_get(&manager->records, port->guid);
    return index == NONE ? NULL : &manager->guid2lid->entries.items[index];
}

/* OpenSM drops a range that is not aligned, and one that is too small for a port on the fabric. */
static bool record_holds(const LidManager *manager, const Guid2lidEntry *record)
{
    const Port *port = fabric_find_port(manager->fabric, record->guid);
    const uint32_t size = (uint32_t)(record->last - record->first + 1);
    return (size == 1 || record->first % (1U << manager->lmc) == 0) &&
           (!port || size >= 1U << lmc_for(manager, port));
}

static void read_records(LidManager *manager)
{
    AUTO(map_free) Map seen = {0};
    for (uint32_t index = 0; index < manager->guid2lid->entries.count; index++) {
        const Guid2lidEntry *record = &manager->guid2lid->entries.items[index];
        if (map_tally(&seen, record->guid) > 1 || !record_holds(manager, record))
            continue;
        map_put(&manager->records, record->guid, index);
        const uint32_t end = MIN(record->last + 1U, record->first + (1U << manager->lmc));
        for (uint32_t lid = record->first; lid < end; lid++)
            manager->promised[lid] = record->line;
    }
}

/* 0 if none of the port's LIDs, at its new LMC, is promised. */
static uint32_t promise_against(const LidManager *manager, const Port *port)
{
    const uint32_t end = MIN(port->lid + (1U << lmc_for(manager, port)), (uint32_t)LID_SPACE);
    for (uint32_t lid = port->lid; lid < end; lid++)
        if (manager->promised[lid])
            return manager->promised[lid];
    return 0;
}

static bool is_aligned(const LidManager *manager, const Port *port)
{
    return port_lid_count(port) && port->lid % (1U << lmc_for(manager, port)) == 0;
}

static bool may_keep_lid(const LidManager *manager, const Port *port)
{
    return !manager->reassigns && is_aligned(manager, port) && !promise_against(manager, port);
}

static void find_free_ranges(LidManager *manager)
{
    AUTO_FREE bool *is_kept = NEW(bool, LID_SPACE + (1U << 7));
    PORTS_EACH (port, manager->fabric, manager->ports) {
        const bool keeps = !record_for(manager, port) && may_keep_lid(manager, port);
        for (uint32_t i = 0; keeps && i < 1U << lmc_for(manager, port); i++)
            is_kept[port->lid + i] = true;
    }
    for (uint32_t lid = 1; lid <= LID_MAX; lid++) {
        if (is_kept[lid] || manager->promised[lid])
            continue;
        if (!manager->free.count || ARRAY_LAST(manager->free).end != lid)
            ARRAY_PUSH(manager->free, (FreeRange){lid, lid});
        ARRAY_LAST(manager->free).end++;
    }
}

/* What alignment skips at the start of a range is not given out in this sweep. */
static uint16_t take_free_lids(LidManager *manager, uint32_t count)
{
    for (size_t *at = &manager->first_free[count > 1]; *at < manager->free.count; ++*at) {
        FreeRange *range = &manager->free.items[*at];
        const uint32_t lid = (range->first + count - 1) / count * count;
        if (lid + count <= range->end) {
            range->first = lid + count;
            return (uint16_t)lid;
        }
    }
    return 0;
}

static LidMove place_port(LidManager *manager, const Port *port)
{
    LidMove move = {port_id(manager->fabric, port), port->lid, lmc_for(manager, port),
                    .reason = MOVE_LMC};
    const Guid2lidEntry *record = record_for(manager, port);
    if (record && record->first != port->lid) {
        move.lid = record->first;
        move.reason = MOVE_RECORDED;
        move.line = record->line;
    } else if (!record && !may_keep_lid(manager, port)) {
        const uint32_t promise = is_aligned(manager, port) ? promise_against(manager, port) : 0;
        move.line = promise == GIVEN ? 0 : promise;
        move.reason = manager->reassigns ? MOVE_REASSIGNED
                      : move.line        ? MOVE_DISPLACED
                      : manager->fabric->lid_owner_count[MIN(port->lid, LID_MAX)] > 1
                          ? MOVE_DUPLICATE
                          : MOVE_LMC;
        move.lid = take_free_lids(manager, 1U << move.lmc);
    }
    for (uint32_t lid = move.lid;
         move.lid && lid < MIN(move.lid + (1U << move.lmc), (uint32_t)LID_SPACE); lid++)
        manager->promised[lid] = manager->promised[lid] ? manager->promised[lid] : GIVEN;
    return move;
}

/* The SM's own port comes first. The others are sorted by their GUIDs in network byte order, as a
 * little-endian host reads them. */
static int compare_visits(const void *left, const void *right, void *context)
{
    const PortRef *own = context;
    const Port *a = fabric_port(own->fabric, *(const PortId *)left),
               *b = fabric_port(own->fabric, *(const PortId *)right);
    return a == own->port || b == own->port ? ORDER(b == own->port, a == own->port)
                                            : ORDER(bswap_64(a->guid), bswap_64(b->guid));
}

LidMoves lid_manager_predict(const Fabric *fabric, const Port *own, const SmFiles *files)
{
    const SmConfig *config = &files->config;
    LidManager manager = {fabric,
                          &files->guid2lid,
                          .reassigns = sm_config_flag(config, "reassign_lids"),
                          .has_lmc_on_switches = sm_config_flag(config, "lmc_esp0"),
                          .lmc = (uint8_t)sm_config_number(config, "lmc"),
                          .promised = NEW(uint32_t, LID_SPACE)};
    ARRAY_EACH (const PortId, id, fabric->endpoints)
        ARRAY_PUSH(manager.ports, *id);
    const PortRef first = {fabric, own};
    ARRAY_SORT_WITH(manager.ports, compare_visits, &first);
    if (sm_honours_guid2lid(config))
        read_records(&manager);
    find_free_ranges(&manager);

    LidMoves moves = {0};
    PORTS_EACH (port, fabric, manager.ports) {
        const LidMove move = place_port(&manager, port);
        if (port_lid_count(port) && (move.lid != port->lid || move.lmc != port->lmc))
            ARRAY_PUSH(moves, move);
    }
    ARRAY_FREE(manager.ports);
    ARRAY_FREE(manager.free);
    map_free(&manager.records);
    free(manager.promised);
    return moves;
}
