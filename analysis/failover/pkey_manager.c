#include "analysis/failover/pkey_manager.h"

typedef struct {
    uint16_t pkey;
    Membership membership;
    uint32_t line;
} Entry;

typedef ARRAY(Entry) Entries; /* by P_Key */

static int compare_entries(const void *left, const void *right)
{
    return ORDER(((const Entry *)left)->pkey, ((const Entry *)right)->pkey);
}

static Entries planned_entries(const Fabric *fabric, const Port *port, const SmFiles *files,
                               bool is_self)
{
    const bool allows_both = sm_config_flag(&files->config, "allow_both_pkeys");
    AUTO_FREE PlannedMemberships shares = partition_plan_memberships(
        files->partitions, port->guid, port_node(fabric, port)->type, is_self);
    Entries entries = {0};
    ARRAY_EACH (const PlannedMembership, share, shares) {
        const Membership given = share->grant.membership;
        ARRAY_PUSH(entries, (Entry){share->partition->pkey,
                                    given == MEMBER_BOTH && !allows_both ? MEMBER_FULL : given,
                                    share->grant.line});
    }
    ARRAY_SORT(entries, compare_entries);
    return entries;
}

static bool present_entries(const Fabric *fabric, const Port *port, SmRef master, Entries *entries)
{
    const PkeyTable *table = port_pkeys(fabric, port);
    if (table) {
        ARRAY_EACH (const Member, member, table->members)
            ARRAY_PUSH(*entries, (Entry){member->pkey, .membership = member->membership});
        return true;
    }
    if (!master.files || !master.files->partitions)
        return false;
    *entries = planned_entries(fabric, port, master.files, port == master.port);
    return true;
}

static Membership membership_in(const Entries *entries, uint16_t pkey)
{
    const Entry *entry = ARRAY_SEARCH(*entries, compare_entries, &(Entry){.pkey = pkey});
    return entry ? entry->membership : MEMBER_NONE;
}

typedef struct {
    PortId port;
    const PartitionPlan *plan;
    Entries present, planned;
    Entries same_self; /* what the plan would give if the master's port were still SELF */
    bool is_full, has_self_move;
} PortTables;

static void add_move(PortTables *tables, uint16_t pkey, uint32_t line, PkeyPrediction *prediction)
{
    const Membership before = membership_in(&tables->present, pkey),
                     after = membership_in(&tables->planned, pkey);
    if (before == after || (!before && tables->is_full))
        return;
    if (before == membership_in(&tables->same_self, pkey))
        tables->has_self_move = true;
    else
        ARRAY_PUSH(prediction->moves, (PkeyMove){tables->port, pkey, before, after, line});
}

static void compare_tables(PortTables *tables, PkeyPrediction *prediction)
{
    ARRAY_EACH (const Entry, entry, tables->planned)
        add_move(tables, entry->pkey, entry->line, prediction);
    ARRAY_EACH (const Entry, entry, tables->present) {
        const PlannedPartition *partition = partition_plan_find(tables->plan, entry->pkey);
        if (!membership_in(&tables->planned, entry->pkey))
            add_move(tables, entry->pkey, partition ? partition->line : 0, prediction);
    }
    if (tables->has_self_move)
        ARRAY_PUSH(prediction->self_moves, tables->port);
}

PkeyPrediction pkey_manager_predict(const Fabric *fabric, SmRef master, SmRef standby)
{
    PkeyPrediction prediction = {0};
    PORTS_EACH (port, fabric, fabric->endpoints) {
        PortTables tables = {port_id(fabric, port), .plan = standby.files->partitions};
        if (!port_lid_count(port))
            continue; /* no SM has set it up, so it has nothing to lose */
        if (!present_entries(fabric, port, master, &tables.present)) {
            prediction.unknown++;
            continue;
        }
        /* Without a master, the ports still name the SM that was SELF. */
        const bool was_self = master.port ? port == master.port : port_owns_lid(port, port->sm_lid);
        const PkeyTable *table = port_pkeys(fabric, port);
        tables.planned = planned_entries(fabric, port, standby.files, port == standby.port);
        tables.same_self = planned_entries(fabric, port, standby.files, was_self);
        tables.is_full = table && pkeys_are_full(table) && tables.planned.count > table->capacity;
        compare_tables(&tables, &prediction);
        ARRAY_FREE(tables.present);
        ARRAY_FREE(tables.planned);
        ARRAY_FREE(tables.same_self);
    }
    return prediction;
}

void pkey_prediction_free(PkeyPrediction *prediction)
{
    ARRAY_FREE(prediction->moves);
    ARRAY_FREE(prediction->self_moves);
}
