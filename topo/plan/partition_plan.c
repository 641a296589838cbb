#include "topo/plan/partition_plan.h"

static int compare_guid_grants(const void *left, const void *right)
{
    const GuidGrant *a = left, *b = right;
    if (a->guid != b->guid)
        return ORDER(a->guid, b->guid);
    return a->partition != b->partition ? ORDER(a->partition, b->partition)
                                        : ORDER(b->grant.order, a->grant.order);
}

void partition_plan_finish(PartitionPlan *plan)
{
    ARRAY_SORT(plan->guid_grants, compare_guid_grants);
    uint32_t kept = 0;
    ARRAY_EACH (const GuidGrant, grant, plan->guid_grants) {
        const GuidGrant *last = kept ? &plan->guid_grants.items[kept - 1] : NULL;
        if (!last || last->guid != grant->guid)
            map_put(&plan->first_by_guid, grant->guid, kept);
        else if (last->partition == grant->partition)
            continue;
        plan->guid_grants.items[kept++] = *grant;
    }
    plan->guid_grants.count = kept;
    for (uint32_t index = 0; index < plan->partitions.count; index++) {
        bool has_keyword = false;
        for (Grantee grantee = TO_ADAPTERS; grantee < GRANTEE_COUNT; grantee++)
            has_keyword |= plan->partitions.items[index].grants[grantee].order != 0;
        if (has_keyword)
            ARRAY_PUSH(plan->by_keyword, index);
    }
}

void partition_plan_free(PartitionPlan *plan)
{
    if (!plan)
        return;
    ARRAY_EACH (PlannedPartition, partition, plan->partitions)
        free(partition->name);
    ARRAY_FREE(plan->partitions);
    ARRAY_FREE(plan->by_keyword);
    ARRAY_FREE(plan->guid_grants);
    map_free(&plan->by_pkey);
    map_free(&plan->first_by_guid);
    free(plan->pitfall);
    free(plan->why_unused);
    free(plan->file);
    free(plan);
}

static Grant later(Grant a, Grant b)
{
    return a.order > b.order ? a : b;
}

/* Merges two lists that are in the order of the partitions: the keywords', and the GUID's. */
PlannedMemberships partition_plan_memberships(const PartitionPlan *plan, uint64_t port_guid,
                                              NodeType type, bool is_self)
{
    PlannedMemberships shares = {0};
    size_t keyword = 0, named = map_get(&plan->first_by_guid, port_guid);
    for (;;) {
        const GuidGrant *own =
            named < plan->guid_grants.count && plan->guid_grants.items[named].guid == port_guid
                ? &plan->guid_grants.items[named]
                : NULL;
        const uint32_t wide =
            keyword < plan->by_keyword.count ? plan->by_keyword.items[keyword] : NONE;
        const uint32_t index = MIN(wide, own ? own->partition : NONE);
        if (index == NONE)
            return shares;
        const PlannedPartition *partition = &plan->partitions.items[index];
        Grant grant = partition->grants[type];
        if (is_self)
            grant = later(grant, partition->grants[TO_SELF]);
        if (own && own->partition == index) {
            grant = later(grant, own->grant);
            named++;
        }
        keyword += wide == index;
        if (grant.order)
            ARRAY_PUSH(shares, (PlannedMembership){partition, grant});
    }
}

const PlannedPartition *partition_plan_find(const PartitionPlan *plan, uint16_t pkey)
{
    const uint32_t index = map_get(&plan->by_pkey, pkey);
    return index == NONE ? NULL : &plan->partitions.items[index];
}

Label planned_label(const PlannedPartition *partition)
{
    if (partition->is_keyless)
        return *partition->name ? label("%s", partition->name)
                                : label("the partition of line %u", partition->line);
    const Label pkey = pkey_label(partition->pkey);
    return *partition->name ? label("%s (%s)", partition->name, pkey.text) : pkey;
}
