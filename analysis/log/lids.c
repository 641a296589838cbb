#include "analysis/log/lids.h"

#define CLAIMS_MAX 500000
#define AGREEMENTS_MIN 2
#define LMC_LIDS_MAX 128

typedef struct {
    uint64_t guid;   /* the first to be logged with the LID, and later the last so far */
    bool is_to_come; /* the first was only then discovered, and so did not have it before */
} Claim;

typedef struct {
    Millis from, until; /* when the logs show its numbering to hold; from is 0 until then */
    uint32_t agreements[RESOLVER_FABRICS_MAX];
    bool is_refuted[RESOLVER_FABRICS_MAX];
} Numbering;

struct Lids {
    const EventBuilder *builder;
    ARRAY(Numbering) numberings;
    size_t followed;
    Map index; /* by numbering and LID */
    ARRAY(Claim) claims;
};

Lids *lids_create(const EventBuilder *builder)
{
    Lids *lids = NEW(Lids, 1);
    lids->builder = builder;
    ARRAY_PUSH(lids->numberings, (Numbering){0});
    return lids;
}

void lids_destroy(Lids *lids)
{
    ARRAY_FREE(lids->numberings);
    ARRAY_FREE(lids->claims);
    map_free(&lids->index);
    free(lids);
}

static Claim *find_claim(const Lids *lids, size_t numbering, uint32_t lid)
{
    const uint32_t index = map_get(&lids->index, (uint64_t)numbering << 16 | lid);
    return index == NONE ? NULL : &lids->claims.items[index];
}

/* The last LID that the entry gives to its GUID, or 0. A standby's LIDs date from its start. */
static uint32_t last_claimed(const Lids *lids, const LogEntry *entry)
{
    const Fact *fact = &entry->kept->fact;
    const SmStatus *status = sm_status_of(lids->builder, entry);
    const uint32_t first = fact->lid, last = fact->last_lid;
    const bool is_current =
        entry->kind == FACT_LEFT
            ? status->is_settled || status->state == SM_UNKNOWN
            : entry->kind == FACT_CAME || entry->kind == FACT_OWNS || entry->kind == FACT_TRAP;
    return is_current && fact->guid && fact->lid ? MIN(MAX(last, first), first + LMC_LIDS_MAX - 1)
                                                 : 0;
}

static void compare(const NameResolver *resolver, const Fact *fact, bool is_new,
                    Numbering *numbering)
{
    for (size_t i = 0; i < resolver->count; i++) {
        const Port *port = fabric_find_port(resolver->fabrics[i], fact->guid),
                   *owner = fabric_lid_owner(resolver->fabrics[i], fact->lid);
        if (port && port == owner)
            numbering->agreements[i] += is_new;
        else
            numbering->is_refuted[i] |= (owner && owner->guid) || (port && port_lid_count(port));
    }
}

void lids_survey(Lids *lids, const LogEntry *entry)
{
    if (entry->kind == FACT_MASTER && lids->numberings.count <= LIMIT_LOG_TERMS)
        ARRAY_PUSH(lids->numberings, (Numbering){0});
    if (lids->numberings.count > LIMIT_LOG_TERMS)
        return;
    const size_t current = lids->numberings.count - 1;
    Numbering *numbering = &ARRAY_LAST(lids->numberings);
    if (!numbering->from && (!current || entry->kind == FACT_SUBNET_UP))
        numbering->from = entry->time;
    if (sm_status_of(lids->builder, entry)->state == SM_MASTER && entry->kind != FACT_STARTED)
        numbering->until = MAX(numbering->until, entry->last);

    const Fact *fact = &entry->kept->fact;
    const uint32_t last = last_claimed(lids, entry);
    if (last)
        compare(lids->builder->resolver, fact, !find_claim(lids, current, fact->lid), numbering);
    for (uint32_t lid = fact->lid; last && lid <= last && lids->claims.count < CLAIMS_MAX; lid++)
        if (map_number(&lids->index, (uint64_t)current << 16 | lid) == lids->claims.count)
            ARRAY_PUSH(lids->claims, (Claim){fact->guid, entry->kind == FACT_CAME});
}

void lids_follow(Lids *lids, const LogEntry *entry)
{
    lids->followed += entry->kind == FACT_MASTER && lids->followed + 1 < lids->numberings.count;
    const Fact *fact = &entry->kept->fact;
    const uint32_t last = last_claimed(lids, entry);
    for (uint32_t lid = fact->lid; last && lid <= last; lid++) {
        Claim *claim = find_claim(lids, lids->followed, lid);
        if (claim)
            *claim = (Claim){fact->guid, false};
    }
}

static bool vouches(const Numbering *numbering, size_t index, const Fabric *fabric)
{
    const bool is_of_its_time = numbering->from && fabric->scan.started >= numbering->from &&
                                fabric->scan.finished <= numbering->until;
    return !numbering->is_refuted[index] &&
           (is_of_its_time || numbering->agreements[index] >= AGREEMENTS_MIN);
}

uint64_t lids_owner(const Lids *lids, uint16_t lid)
{
    const Claim *claim = find_claim(lids, lids->followed, lid);
    if (claim)
        return claim->is_to_come ? 0 : claim->guid;
    const NameResolver *resolver = lids->builder->resolver;
    uint64_t guid = 0;
    for (size_t i = 0; i < resolver->count && lid_is_unicast(lid); i++) {
        const Fabric *fabric = resolver->fabrics[i];
        const Port *owner = fabric_lid_owner(fabric, lid);
        if (!owner || !vouches(&lids->numberings.items[lids->followed], i, fabric))
            continue;
        if (fabric->lid_owner_count[lid] > 1 || (guid && guid != owner->guid))
            return 0;
        guid = owner->guid;
    }
    return guid;
}
