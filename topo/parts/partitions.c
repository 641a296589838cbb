#include "topo/parts/partitions.h"

#define PKEYS_SHOWN 16

static const PkeyStore *store_of(const Fabric *fabric)
{
    static const PkeyStore none;
    return part_data(fabric, PART_PARTITIONS) ? part_data(fabric, PART_PARTITIONS) : &none;
}

const PkeyTable *port_pkeys(const Fabric *fabric, const Port *port)
{
    const PkeyStore *store = part_data(fabric, PART_PARTITIONS);
    const PkeyTable *table = store ? &store->tables[port_id(fabric, port)] : NULL;
    return table && table->is_read ? table : NULL;
}

static int compare_pkeys(const void *left, const void *right)
{
    return ORDER(((const Member *)left)->pkey, ((const Member *)right)->pkey);
}

Membership pkeys_membership(const PkeyTable *table, uint16_t pkey)
{
    const Member *found = ARRAY_SEARCH(table->members, compare_pkeys, &(Member){.pkey = pkey});
    return found ? found->membership : MEMBER_NONE;
}

bool pkeys_are_full(const PkeyTable *table)
{
    size_t used = 0;
    ARRAY_EACH (const Member, member, table->members)
        used += member->membership == MEMBER_BOTH ? 2 : 1;
    return used >= table->capacity;
}

const Partitions *fabric_partitions(const Fabric *fabric)
{
    return &store_of(fabric)->partitions;
}

Members fabric_members(const Fabric *fabric)
{
    return (Members){store_of(fabric)->by_pkey.items, store_of(fabric)->by_pkey.count};
}

bool port_enforces(const Port *port)
{
    return port->attributes.value[PORT_ENFORCES_INBOUND] ||
           port->attributes.value[PORT_ENFORCES_OUTBOUND];
}

const char *directions_name(bool inbound, bool outbound)
{
    if (inbound)
        return outbound ? "inbound and outbound" : "inbound";
    return outbound ? "outbound" : NULL;
}

/* The table that has the last word on an end port's packets. */
static const PkeyTable *filter_of(const Fabric *fabric, const Port *end)
{
    const Port *peer = port_peer(fabric, end);
    const bool is_filtered = peer && port_on_switch(fabric, peer) && port_enforces(peer);
    return port_pkeys(fabric, is_filtered ? peer : end);
}

bool pkeys_shared(const Fabric *fabric, const Port *a, const Port *b, Indices *pkeys)
{
    const PkeyTable *own = port_pkeys(fabric, a), *other = port_pkeys(fabric, b);
    const PkeyTable *own_filter = filter_of(fabric, a), *other_filter = filter_of(fabric, b);
    *pkeys = (Indices){0};
    if (!own || !other || !own_filter || !other_filter)
        return false;
    ARRAY_EACH (const Member, member, own->members) {
        const Membership theirs = pkeys_membership(other, member->pkey);
        if (theirs && ((theirs | member->membership) & MEMBER_FULL) &&
            pkeys_membership(own_filter, member->pkey) &&
            pkeys_membership(other_filter, member->pkey))
            ARRAY_PUSH(*pkeys, member->pkey);
    }
    return true;
}

static const Member *member_at_index_0(const PkeyTable *table)
{
    ARRAY_EACH (const Member, member, table->members)
        if (!member->slot)
            return member;
    return NULL;
}

bool pkeys_work_at_index_0(const Fabric *fabric, const Port *a, const Port *b,
                           const Indices *shared)
{
    const Member *own = member_at_index_0(port_pkeys(fabric, a)),
                 *other = member_at_index_0(port_pkeys(fabric, b));
    ARRAY_EACH (const uint32_t, pkey, *shared)
        if (own && other && own->pkey == *pkey && other->pkey == *pkey)
            return true;
    return false;
}

Label pkey_at_index_0_label(const PkeyTable *table)
{
    const Member *member = member_at_index_0(table);
    return member
               ? label("%s %s", pkey_label(member->pkey).text, membership_name(member->membership))
               : label("nothing");
}

const char *membership_name(Membership membership)
{
    static const char *const names[] = {
        [MEMBER_LIMITED] = "limited", [MEMBER_FULL] = "full", [MEMBER_BOTH] = "both"};
    return names[membership];
}

Label pkey_label(uint16_t pkey)
{
    return label("0x%04X", pkey);
}

Label pkeys_label(const PkeyTable *table)
{
    Join list = {.limit = PKEYS_SHOWN};
    ARRAY_EACH (const Member, member, table->members)
        join_add(&list, "%s %s", pkey_label(member->pkey).text,
                 membership_name(member->membership));
    return list.count ? join_label(&list) : label("no partition");
}
