#include "fuzz.h"

#include "io/plan/plan_files.h"
#include "topo/parts/seal.h"
#include "topo/parts/sms.h"

/* Every end port is in the default partition and in one of three others. */
static const Fabric *make_tenants(bool has_sm)
{
    Fabric *fabric = model_tree(2, 1, 2);
    fabric->parts |= PART_PARTITIONS;
    fabric_edit_sms(fabric)->count = has_sm;
    ARRAY_EACH (const PortId, id, fabric->endpoints) {
        *port_edit_pkeys(fabric, *id) = (PkeyTable){.is_read = true, .capacity = 2};
        port_add_pkey(fabric, *id, 0, *id == fabric->origin ? 0xFFFF : PKEY_DEFAULT);
        port_add_pkey(fabric, *id, 1, (uint16_t)(*id % 2 * PKEY_FULL_BIT + 1 + *id % 3));
    }
    Error error;
    return fabric_seal(fabric, &error);
}

static void fuzz_partitions(const char *path, size_t count)
{
    static const Fabric *fabrics[2];
    if (!fabrics[count % 2])
        fabrics[count % 2] = make_tenants(count % 2);
    Error error;
    PartitionPlan *plan = partition_plan_read(path, &error);
    if (!plan)
        return;
    Audit audit =
        audit_run(fabrics[count % 2], &(AuditRequest){.areas = AREA_BIT(PARTITION_PLAN),
                                                      .inputs[AREA_PARTITION_PLAN] = plan});
    if (!audit.checked)
        abort();
    audit_free(&audit);
    partition_plan_free(plan);
}

FUZZ_TARGET("partitions", fuzz_partitions)
