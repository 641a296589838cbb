#include "src/record/continuation.h"

#include "base/files.h"
#include "io/snapshot/snapshot.h"

const Fabric *continuation_snapshot(const char *directory, const NameMap *names,
                                    StoredSnapshot *stored)
{
    AUTO_FREE StoredSnapshots all = {0};
    Error unused;
    if (!recording_list(directory, &all, &unused) || !all.count)
        return NULL;
    *stored = ARRAY_LAST(all);
    AUTO_FREE char *path = path_join(directory, stored->name);
    return snapshot_read_path(path, names, &unused);
}

/* An outage may have cut off most of either, so the smaller is the measure. This host's own
 * adapter is in both in any case. */
bool continuation_check_fabric(Engine *engine, const Fabric *recorded, const char *directory,
                               Error *error)
{
    Error unused;
    AUTO_FABRIC const Fabric *live =
        scan_fabric(engine, &(ScanRequest){.parts = PART_TOPOLOGY}, &unused);
    if (!live || !recorded->nodes.count)
        return true;
    const Node *own = port_node(live, fabric_port(live, live->origin));
    size_t common = 0;
    ARRAY_EACH (const Node, node, live->nodes)
        common += node != own && fabric_find_node(recorded, node->guid);
    return common * 2 >= MIN(live->nodes.count, recorded->nodes.count) - 1 ||
           FAIL(error,
                "%s is a recording of another fabric: its last snapshot has %zu of the %s that "
                "%s port %u reaches. Record into another directory, or choose another port",
                directory, common, counted(live->nodes.count - 1, "node").text, live->scan.device,
                live->scan.device_port);
}
