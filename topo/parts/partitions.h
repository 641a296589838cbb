/* The P_Key tables of end ports, and of the switch ports that face them. */
#pragma once

#include "topo/model/part.h"

#define PKEY_DEFAULT 0x7FFF
#define PKEY_SPACE 0x8000
#define PKEY_FULL_BIT 0x8000

#define LIMIT_PKEY_SLOTS 4096 /* in one table; adapters have 128 */
#define LIMIT_PKEY_MEMBERS 16777216

/* Two ports can talk in a partition unless both are limited members. Snapshots store these. */
typedef enum { MEMBER_NONE, MEMBER_LIMITED, MEMBER_FULL, MEMBER_BOTH } Membership;

/* A port's table holds a partition. */
typedef struct {
    PortId port;
    uint16_t pkey; /* without the membership bit */
    uint16_t slot; /* its first in the table */
    uint8_t membership;
} Member;

typedef struct {
    const Member *items;
    size_t count;
} Members;

typedef struct {
    bool is_read;                                   /* in full; nothing is kept of any other */
    bool can_enforce_inbound, can_enforce_outbound; /* on a switch's external ports */
    uint16_t capacity;
    Members members; /* by P_Key; derived by sealing */
} PkeyTable;

typedef struct {
    uint16_t pkey;
    Members members; /* end ports only, in the order of their names */
    uint32_t full_members;
} Partition;

typedef ARRAY(Partition) Partitions;

/* The part's store. Only partitions.c and partitions_part.c look into it. */
typedef struct {
    ARRAY(Member) by_port;
    ARRAY(Member) by_pkey;
    Partitions partitions;
    PkeyTable tables[]; /* by PortId */
} PkeyStore;

extern const PartKind part_partitions;

/* NULL unless it was read. */
const PkeyTable *port_pkeys(const Fabric *fabric, const Port *port);
Membership pkeys_membership(const PkeyTable *table, uint16_t pkey);
bool pkeys_are_full(const PkeyTable *table);
/* By P_Key; and the members of all of them in a row. */
const Partitions *fabric_partitions(const Fabric *fabric);
Members fabric_members(const Fabric *fabric);

/* Whether a switch port drops packets by its table, in either direction. */
bool port_enforces(const Port *port);
/* "inbound and outbound", "inbound", "outbound" or NULL. */
const char *directions_name(bool inbound, bool outbound);

/* The P_Keys under which two end ports can talk, in order. A switch port that enforces its table
 * has a say too. False if a table that is needed was not read. The caller frees them. */
bool pkeys_shared(const Fabric *fabric, const Port *a, const Port *b, Indices *pkeys);

/* Whether programs can talk that take the P_Key at index 0 of each end's table, as many do.
 * `shared` is from pkeys_shared. */
bool pkeys_work_at_index_0(const Fabric *fabric, const Port *a, const Port *b,
                           const Indices *shared);
/* "0x7FFF limited", or "nothing". */
Label pkey_at_index_0_label(const PkeyTable *table);

const char *membership_name(Membership membership); /* NULL for none */
Label pkey_label(uint16_t pkey);
/* "0x0010 full, 0x7FFF limited", or "no partition". A long table is cut short. */
Label pkeys_label(const PkeyTable *table);

/* For whoever builds the fabric. `value` is as on the wire; false at the limit. */
PkeyTable *port_edit_pkeys(Fabric *fabric, PortId port);
bool port_add_pkey(Fabric *fabric, PortId port, uint16_t slot, uint16_t value);
