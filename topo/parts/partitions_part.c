/* P_Key tables as a part of a fabric: how they are built, stored, compared and described. */
#include "topo/parts/partitions.h"

#include "topo/change/changes.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"

PkeyTable *port_edit_pkeys(Fabric *fabric, PortId port)
{
    return &((PkeyStore *)part_edit(fabric, &part_partitions))->tables[port];
}

static bool add_member(Fabric *fabric, Member member)
{
    PkeyStore *store = part_edit(fabric, &part_partitions);
    if (store->by_port.count >= LIMIT_PKEY_MEMBERS)
        return false;
    ARRAY_PUSH(store->by_port, member);
    return true;
}

bool port_add_pkey(Fabric *fabric, PortId port, uint16_t slot, uint16_t value)
{
    const Member member = {port, value % PKEY_SPACE, slot,
                           value & PKEY_FULL_BIT ? MEMBER_FULL : MEMBER_LIMITED};
    return !member.pkey || add_member(fabric, member); /* 0x8000 too marks a free slot */
}

static void free_store(void *data)
{
    PkeyStore *store = data;
    ARRAY_FREE(store->by_port);
    ARRAY_FREE(store->by_pkey);
    ARRAY_FREE(store->partitions);
}

static uint64_t port_order(const Member *member)
{
    return (uint64_t)member->port << 32 | (uint64_t)member->pkey << 16 | member->slot;
}

static int compare_by_port(const void *left, const void *right)
{
    return ORDER(port_order(left), port_order(right));
}

/* Leaves one member for each partition of each table that was read. */
static void index_tables(PkeyStore *store)
{
    ARRAY_SORT(store->by_port, compare_by_port);
    Member *next = store->by_port.items;
    ARRAY_EACH (const Member, member, store->by_port) {
        PkeyTable *table = &store->tables[member->port];
        if (table->members.count && next[-1].pkey == member->pkey) {
            next[-1].membership |= member->membership;
        } else if (table->is_read) {
            table->members.items = table->members.count++ ? table->members.items : next;
            *next++ = *member;
        }
    }
}

static int compare_by_partition(const void *left, const void *right, void *context)
{
    const Member *a = left, *b = right;
    const uint32_t *rank = context;
    return a->pkey != b->pkey ? ORDER(a->pkey, b->pkey) : ORDER(rank[a->port], rank[b->port]);
}

static void index_partitions(const Fabric *fabric, PkeyStore *store)
{
    AUTO_FREE uint32_t *rank = NEW(uint32_t, fabric->ports.count);
    uint32_t ranked = 0;
    AUTO_FREE Indices nodes = nodes_by_name(fabric);
    NODES_EACH (node, fabric, nodes) {
        for (PortId port = node->first_port; port <= node->first_port + node->port_count; port++) {
            rank[port] = ranked++;
            if (port_is_endpoint(fabric, fabric_port(fabric, port)))
                ARRAY_EACH (const Member, member, store->tables[port].members)
                    ARRAY_PUSH(store->by_pkey, *member);
        }
    }
    ARRAY_SORT_WITH(store->by_pkey, compare_by_partition, rank);
    ARRAY_EACH (const Member, member, store->by_pkey) {
        if (!store->partitions.count || ARRAY_LAST(store->partitions).pkey != member->pkey)
            ARRAY_PUSH(store->partitions, (Partition){member->pkey, {member, 0}, 0});
        ARRAY_LAST(store->partitions).members.count++;
        ARRAY_LAST(store->partitions).full_members += member->membership != MEMBER_LIMITED;
    }
}

static const char *seal_tables(Fabric *fabric)
{
    if (part_data(fabric, PART_PARTITIONS)) {
        index_tables(part_edit(fabric, &part_partitions));
        index_partitions(fabric, part_edit(fabric, &part_partitions));
    }
    return NULL;
}

static void forget_tables(Fabric *fabric, NodeId id)
{
    const Node *node = fabric_node(fabric, id);
    for (unsigned n = 0; part_data(fabric, PART_PARTITIONS) && n <= node->port_count; n++)
        port_edit_pkeys(fabric, node->first_port + n)->is_read = false;
}

static void code_table(Codec *codec, PkeyTable *table, uint16_t *member_count)
{
    codec_u16(codec, &table->capacity);
    codec_bool(codec, &table->can_enforce_inbound);
    codec_bool(codec, &table->can_enforce_outbound);
    codec_u16(codec, member_count);
}

static void code_member(Codec *codec, Member *member)
{
    codec_u16(codec, &member->pkey);
    codec_u16(codec, &member->slot);
    codec_u8(codec, &member->membership);
}

/* Also the few tables that a trace or --show read. The fabric does not then claim the part. */
static void write_tables(const Fabric *fabric, ChunkWriter *writer)
{
    ARRAY_EACH (const Port, port, fabric->ports) {
        if (!port_pkeys(fabric, port))
            continue;
        PkeyTable table = *port_pkeys(fabric, port);
        write_place(chunk_codec(writer), fabric, port_id(fabric, port));
        code_table(chunk_codec(writer), &table, &(uint16_t){(uint16_t)table.members.count});
        for (size_t i = 0; i < table.members.count; i++) {
            Member member = table.members.items[i];
            code_member(chunk_codec(writer), &member);
        }
        chunk_write(writer, part_partitions.tag);
    }
}

static const char *read_table(Fabric *fabric, Codec *codec)
{
    Member member = {.port = read_place(codec, fabric)};
    if (member.port == NONE)
        return DAMAGE_NO_SUCH_PORT;
    PkeyTable *table = port_edit_pkeys(fabric, member.port);
    uint16_t count = 0;
    code_table(codec, table, &count);
    table->is_read = true;
    while (count--) {
        code_member(codec, &member);
        if (!member.pkey || member.pkey >= PKEY_SPACE || !member.membership ||
            member.membership > MEMBER_BOTH)
            return "a P_Key table holds what is no P_Key";
        if (!add_member(fabric, member))
            return "its P_Key tables are larger than the limit";
    }
    return NULL;
}

/* "left 0x0010, joined 0x0020 (full)"; empty if the memberships are the same. */
static Join memberships_changed(const PkeyTable *before, const PkeyTable *after)
{
    Join list = {0};
    ARRAY_EACH (const Member, member, before->members)
        if (!pkeys_membership(after, member->pkey))
            join_add(&list, "left %s", pkey_label(member->pkey).text);
    ARRAY_EACH (const Member, member, after->members) {
        const Membership was = pkeys_membership(before, member->pkey);
        const char *now = membership_name(member->membership);
        if (!was)
            join_add(&list, "joined %s (%s)", pkey_label(member->pkey).text, now);
        else if (was != member->membership)
            join_add(&list, "went from %s to %s in %s", membership_name(was), now,
                     pkey_label(member->pkey).text);
    }
    return list;
}

/* Queue pairs name their partition by its slot, so on an end port a move matters too. */
static Label table_changed(const PkeyTable *before, const PkeyTable *after, bool slots_matter)
{
    Join list = memberships_changed(before, after);
    const bool compares_slots = slots_matter && !list.count;
    for (size_t i = 0; compares_slots && i < after->members.count; i++) {
        const Member *was = &before->members.items[i], *now = &after->members.items[i];
        if (was->slot != now->slot)
            join_add(&list, "moved %s from slot %u to %u", pkey_label(now->pkey).text, was->slot,
                     now->slot);
    }
    return join_label(&list);
}

/* A switch port that follows its host is not reported. */
static bool mirrors_host(const Fabric *fabric, const Port *port)
{
    const PkeyTable *host = port->peer == NONE ? NULL : port_pkeys(fabric, port_peer(fabric, port));
    const PkeyTable *own = port_pkeys(fabric, port);
    if (!port_on_switch(fabric, port) || !host || host->members.count != own->members.count)
        return false;
    ARRAY_EACH (const Member, member, host->members)
        if (pkeys_membership(own, member->pkey) != MIN(member->membership, MEMBER_FULL))
            return false;
    return true;
}

static const char *enforcement_name(const Port *port)
{
    const char *name = directions_name(port->attributes.value[PORT_ENFORCES_INBOUND],
                                       port->attributes.value[PORT_ENFORCES_OUTBOUND]);
    return name ? name : "off";
}

static Label describe_table_change(const Diff *diff, const Change *change)
{
    const Port *port = change->subject.port;
    return label(
        "%s %s", port_label(diff->after, port).text,
        table_changed(port_pkeys(diff->before, change->was), port_pkeys(diff->after, port), true)
            .text);
}

static void diff_port(Diff *diff, const Port *was, const Port *port)
{
    const PkeyTable *before = port_pkeys(diff->before, was), *after = port_pkeys(diff->after, port);
    if (!before || !after)
        return;
    const bool is_end = port_is_endpoint(diff->after, port);
    const Label changed = table_changed(before, after, is_end);
    if (*changed.text && !(mirrors_host(diff->before, was) && mirrors_host(diff->after, port)))
        add_port_change(diff, CHANGE_PKEYS, port, NULL, value_text(pkeys_label(before).text),
                        value_text(pkeys_label(after).text))
            ->describe = describe_table_change;
    if (!is_end && enforcement_name(was) != enforcement_name(port))
        add_port_change(diff, CHANGE_PKEYS, port, "partition enforcement",
                        value_text(enforcement_name(was)), value_text(enforcement_name(port)));
}

static void describe_table(const Fabric *fabric, const Port *port, Strings *lines)
{
    const PkeyTable *table = port_pkeys(fabric, port);
    if (!table)
        return;
    Label line = label("Partitions: %s", pkeys_label(table).text);
    const uint32_t violations = port->attributes.value[PORT_PKEY_VIOLATIONS];
    if (!port_is_endpoint(fabric, port))
        line = label("%s; enforcement %s", line.text, enforcement_name(port));
    else if (violations)
        line = label("%s; %s", line.text, counted(violations, "P_Key violation").text);
    ARRAY_PUSH(*lines, mem_copy_text(line.text));
}

const PartKind part_partitions = {
    .bit = PART_PARTITIONS,
    .key = "partitions",
    .noun = "P_Key tables",
    .use = READ_WITH_ALL,
    .needs = PART_SWITCH_INFO,
    .hole = {"pkeys", "the P_Key table of ", PART_PARTITIONS, .number = 16},
    .size = sizeof(PkeyStore),
    .size_per_port = sizeof(PkeyTable),
    .free = free_store,
    .seal = seal_tables,
    .forget = forget_tables,
    .tag = 16,
    .tag_count = 1,
    .write = write_tables,
    .read = read_table,
    .diff_port = diff_port,
    .describe = describe_table,
};
