#include "fuzz.h"

#include "base/files.h"
#include "io/plan/plan_files.h"
#include "report/reports.h"
#include "topo/parts/seal.h"
#include "topo/parts/sms.h"

#include <unistd.h>

static const Fabric *tree_with_standby(void)
{
    const Fabric *tree = fuzz_tree();
    Fabric *fabric = fabric_derive(tree, PART_SMS);
    const PortId standby = tree->endpoints.items[tree->endpoints.items[0] == tree->origin];
    ARRAY_PUSH(*fabric_edit_sms(fabric), (Sm){tree->origin, SM_MASTER, .priority = 15});
    ARRAY_PUSH(*fabric_edit_sms(fabric), (Sm){standby, SM_STANDBY, .priority = 10});
    Error error;
    return fabric_seal(fabric, &error);
}

/* The input is the standby's opensm.conf. The master has the defaults. */
static void fuzz_sm_config(const char *path, size_t count)
{
    (void)count;
    AUTO_FABRIC const Fabric *fabric = tree_with_standby();
    AUTO_FREE char *link = path_join(fuzz_directory(), "opensm.conf");
    unlink(link);
    if (symlink(path, link) != 0)
        abort();
    AUTO_FREE SmFileSets sets = {0};
    AUTO(strings_free) Strings notes = {0};
    Error error;
    bool is_read = true;
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric)) {
        ARRAY_PUSH(sets, (SmFiles){.host = text_format("%u", fabric_port(fabric, sm->port)->lid)});
        if (sm->state != SM_MASTER)
            is_read &= sm_files_read(fuzz_directory(), &ARRAY_LAST(sets), &notes, &error);
    }
    if (is_read) {
        AUTO(document_free) Document document =
            document_make(fabric, &(AuditRequest){.areas = AREA_BIT(FAILOVER),
                                                  .inputs = {[AREA_FAILOVER] = &sets}});
        document_add_facts(&document);
        report_audit(fuzz_output(), &document);
    }
    ARRAY_EACH (SmFiles, files, sets)
        sm_files_free(files);
    unlink(link);
}

FUZZ_TARGET("sm-config", fuzz_sm_config)
