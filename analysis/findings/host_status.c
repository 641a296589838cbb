#include "analysis/findings/host_status.h"

const char *host_state_name(unsigned state)
{
    static const char *const names[] = {[HOST_OK] = "ok",
                                        [HOST_UNKNOWN] = "unknown",
                                        [HOST_WARNING] = "warning",
                                        [HOST_ERROR] = "error",
                                        [HOST_MISSING] = "missing"};
    return names[state];
}

static PortRef first_port_of(const Fabric *fabric, const Host *host)
{
    return host ? (PortRef){fabric, node_main_port(fabric, host_adapter(fabric, host, 0))}
                : (PortRef){0};
}

static HostStatus status_on_fabric(const Fabric *fabric, const Host *host)
{
    HostStatus status = {host, first_port_of(fabric, host), .adapters = host->count};
    for (uint32_t index = 0; index < host->count; index++) {
        NODE_PORTS_EACH (port, fabric, host_adapter(fabric, host, index)) {
            const double gbps = rate_data_gbps(link_rate(fabric, port));
            if (port->peer != NONE && gbps == 0)
                status.state = HOST_UNKNOWN;
            else if (port->peer != NONE && (status.min_gbps == 0 || gbps < status.min_gbps))
                status.min_gbps = gbps;
        }
    }
    status.min_gbps = status.state == HOST_OK ? status.min_gbps : 0;
    return status;
}

/* Of a hole at a switch's port, or at a whole switch, the hosts on those cables are not known
 * either. */
static void note_hole(const Fabric *fabric, const Hole *hole, HostStatuses *statuses)
{
    const Node *node = fabric_node(fabric, hole->node);
    AUTO_FREE HostSet hosts = {0};
    host_set_add(&hosts, fabric, node);
    NODE_PORTS_EACH (port, fabric, node)
        if (hole->port == port->number ||
            (!hole->port && hole_affects(hole, PART_TOPOLOGY | PART_ERRORS)))
            host_set_add_cable(&hosts, fabric, port);
    ARRAY_EACH (const Host *const, host, hosts) {
        HostStatus *status = &statuses->items[*host - fabric->hosts.items];
        status->state = HOST_UNKNOWN;
        status->hole = status->hole ? status->hole : hole;
    }
}

static HostState state_by(const Finding *finding, const HostStatus *status)
{
    if (!status->adapters)
        return finding->rule->symptom == SYMPTOM_SILENT ? HOST_UNKNOWN : HOST_MISSING;
    return finding->severity == SEVERITY_ERROR ? HOST_ERROR : HOST_WARNING;
}

static void note_finding(const Audit *audit, const Finding *finding, Map *rows,
                         HostStatuses *statuses)
{
    const Fabric *baseline = audit->request.inputs[AREA_BASELINE];
    ARRAY_EACH (const Host *const, host, finding->hosts) {
        uint32_t row = map_get(rows, host_key(*host));
        if (row >= statuses->count) {
            const Host *known =
                baseline && (*host)->name ? fabric_find_host(baseline, (*host)->name) : NULL;
            map_put(rows, host_key(*host), row = (uint32_t)statuses->count);
            ARRAY_PUSH(*statuses,
                       (HostStatus){*host, .port = (*host)->name ? first_port_of(baseline, known)
                                                                 : finding->absent});
        }
        HostStatus *status = &statuses->items[row];
        if (state_by(finding, status) > status->state) {
            status->state = state_by(finding, status);
            status->reason = finding;
        }
    }
}

static int compare_statuses(const void *left, const void *right)
{
    const Host *a = ((const HostStatus *)left)->host, *b = ((const HostStatus *)right)->host;
    if (a->name && b->name)
        return text_natural_order(a->name, b->name);
    return a->name || b->name ? ORDER(!a->name, !b->name) : ORDER(a->first, b->first);
}

HostStatuses host_statuses(const Audit *audit, Parts needs)
{
    const Fabric *fabric = audit->fabric;
    HostStatuses statuses = {0};
    AUTO(map_free) Map rows = {0};
    ARRAY_EACH (const Host, host, fabric->hosts) {
        map_put(&rows, host_key(host), (uint32_t)statuses.count);
        ARRAY_PUSH(statuses, status_on_fabric(fabric, host));
    }
    ARRAY_EACH (const Hole, hole, fabric->holes)
        if (statuses.count && hole->node != NONE && hole_affects(hole, needs))
            note_hole(fabric, hole, &statuses);
    ARRAY_EACH (const Finding, finding, audit->findings)
        if (!finding->waived && finding->severity != SEVERITY_INFO &&
            finding_is_of_its_hosts(finding))
            note_finding(audit, finding, &rows, &statuses);
    ARRAY_SORT(statuses, compare_statuses);
    return statuses;
}

size_t hosts_in_state(const HostStatuses *statuses, HostState state)
{
    size_t count = 0;
    ARRAY_EACH (const HostStatus, status, *statuses)
        count += status->state == state;
    return count;
}

Indices hosts_worst_first(const HostStatuses *statuses, HostState least)
{
    Indices order = {0};
    for (int state = HOST_MISSING; state >= (int)least; state--)
        for (uint32_t index = 0; index < statuses->count; index++)
            if ((int)statuses->items[index].state == state)
                ARRAY_PUSH(order, index);
    return order;
}
