/* What OpenSM's partitions.conf gives to each port. */
#pragma once

#include "topo/parts/partitions.h"

/* Whom a keyword names. The first three are NodeTypes. */
typedef enum {
    TO_ADAPTERS = NODE_CA,
    TO_SWITCHES = NODE_SWITCH,
    TO_ROUTERS = NODE_ROUTER,
    TO_SELF, /* the SM's own port */
    GRANTEE_COUNT,
} Grantee;

/* Of the grants that name a port, the last holds. */
typedef struct {
    uint32_t order; /* from 1; 0 if there is no grant */
    uint32_t line;  /* 0 for what OpenSM implies */
    Membership membership;
} Grant;

typedef struct {
    char *name; /* printable; may be empty */
    uint32_t line;
    /* If the file leaves it to OpenSM, the one chosen at a fresh start. A running OpenSM keeps
     * whichever it chose before. */
    uint16_t pkey;
    bool is_keyless;
    Grant grants[GRANTEE_COUNT];
} PlannedPartition;

typedef struct {
    uint64_t guid;
    uint32_t partition;
    Grant grant;
} GuidGrant;

typedef struct PartitionPlan {
    char *file;
    ARRAY(PlannedPartition) partitions; /* the default one first */
    Map by_pkey;                        /* those that are not keyless */
    Indices by_keyword;                 /* those that give something to a keyword */
    ARRAY(GuidGrant) guid_grants;       /* by GUID, then partition; the last of each */
    Map first_by_guid;
    char *pitfall; /* a sentence on why OpenSM may not read the file as it was meant; or NULL */
    const char *bad_encoding; /* why OpenSM rejects the file for how it was saved; or NULL */
    uint32_t bad_line;
    char *why_unused; /* "FILE:3: ...", if OpenSM applies its default instead of a file; or NULL */
    bool has_broadcast_group; /* for IPoIB, in any partition */
} PartitionPlan;

/* What the plan gives to one port. */
typedef struct {
    const PlannedPartition *partition;
    Grant grant;
} PlannedMembership;

typedef ARRAY(PlannedMembership) PlannedMemberships;

/* Indexes the grants, once all are there. */
void partition_plan_finish(PartitionPlan *plan);
void partition_plan_free(PartitionPlan *plan);
/* In the order of the partitions. The caller frees them. */
PlannedMemberships partition_plan_memberships(const PartitionPlan *plan, uint64_t port_guid,
                                              NodeType type, bool is_self);
/* NULL if the file gives no partition this P_Key. */
const PlannedPartition *partition_plan_find(const PartitionPlan *plan, uint16_t pkey);
/* "storage (0x0010)". */
Label planned_label(const PlannedPartition *partition);
