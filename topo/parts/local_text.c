#include "topo/parts/local.h"

#include "topo/model/labels.h"

#define NOT_REPORTED_TEXT "not reported"

static const char *or_not_reported(const char *text)
{
    return text && *text ? text : NOT_REPORTED_TEXT;
}

static Label limit_label(int64_t limit)
{
    return limit == NOT_REPORTED ? label(NOT_REPORTED_TEXT) : grouped_digits((uint64_t)limit);
}

const Port *local_port_in_fabric(const Fabric *fabric, const LocalPort *port)
{
    return port->guid ? fabric_find_port(fabric, port->guid) : NULL;
}

static void describe_gids(Strings *lines, const LocalState *local, uint32_t index)
{
    const LocalGid *best = local_best_roce_gid(local, index);
    if (!local->ports.items[index].gids_read)
        strings_add(lines, "    GIDs        " NOT_REPORTED_TEXT);
    ARRAY_EACH (const LocalGid, gid, local->gids) {
        if (gid->port != index)
            continue;
        strings_add(lines, "    GID %-7u %s  %s", gid->index, gid_label(gid).text,
                    or_unknown(gid_type_name(gid->type)));
        if (*gid->netdev || *gid_ip_label(gid).text)
            strings_add(lines, "                %s on %s%s", gid_ip_label(gid).text,
                        or_unknown(*gid->netdev ? gid->netdev : NULL),
                        gid == best ? "  <- use this one" : "");
    }
    if (best)
        strings_add(lines, "    RoCE v2     use GID index %u; UDP port 4791 must be open",
                    best->index);
}

static void describe_pkeys(Strings *lines, const LocalState *local, uint32_t index)
{
    const char *title = "P_Keys";
    ARRAY_EACH (const LocalPkey, pkey, local->pkeys) {
        if (pkey->port == index) {
            strings_add(lines, "    %-11s 0x%04x at index %u, %s member", title, pkey->key,
                        pkey->index, pkey->key & 0x8000 ? "full" : "limited");
            title = "";
        }
    }
    if (*title)
        strings_add(lines, "    %-11s " NOT_REPORTED_TEXT, title);
}

/* Errors that are zero are summed up; the other groups are few, and their zeros are shown. */
static void describe_counters(Strings *lines, const LocalState *local, uint32_t index,
                              CounterGroup group, const char *title)
{
    size_t zero = 0, missing = 0, listed = 0;
    ARRAY_EACH (const LocalCounter, counter, local->counters)
        missing += counter->port == index && counter->group == group && !counter->reported;
    ARRAY_EACH (const LocalCounter, counter, local->counters) {
        if (counter->port != index || counter->group != group || !counter->reported)
            continue;
        if (group == GROUP_ERRORS && !counter->value)
            zero++;
        else
            strings_add(lines, "    %-11s %s %s", listed++ ? "" : title, counter->name,
                        grouped_digits(counter->value).text);
    }
    const Label zeros =
        zero ? label("%s at 0%s", counted(zero, "counter").text, missing ? ", " : "") : (Label){""};
    if (!zero && !listed)
        strings_add(lines, "    %-11s " NOT_REPORTED_TEXT, title);
    else if (zero || missing)
        strings_add(lines, "    %-11s %s%s", listed ? "" : title, zeros.text,
                    missing ? label("%zu " NOT_REPORTED_TEXT, missing).text : "");
}

static void describe_address(Strings *lines, const Fabric *fabric, const LocalPort *port)
{
    const Port *on_fabric = local_port_in_fabric(fabric, port);
    strings_add(lines, "    LID         %s, LMC %u, SM LID %s",
                lid_is_unicast(port->lid) ? lid_label(port->lid).text : "none", port->lmc,
                lid_is_unicast(port->sm_lid) ? lid_label(port->sm_lid).text : "none");
    strings_add(lines, "    Port GUID   %s",
                port->guid ? guid_label(port->guid).text : NOT_REPORTED_TEXT);
    if (on_fabric && on_fabric->peer != NONE)
        strings_add(lines, "    Fabric      this is %s, cabled to %s",
                    port_label(fabric, on_fabric).text,
                    port_label(fabric, fabric_port(fabric, on_fabric->peer)).text);
}

static void describe_port(Strings *lines, const Fabric *fabric, uint32_t index)
{
    const LocalState *local = fabric_local(fabric);
    const LocalPort *port = &local->ports.items[index];
    strings_add(
        lines, "  Port %u: %s (%s), %s%s%s", port->number, or_unknown(port_state_name(port->state)),
        or_unknown(phys_state_name(port->phys_state)), or_unknown(link_layer_name(port->layer)),
        *port->netdev ? " on " : "", port->netdev);
    if (*port->problem)
        strings_add(lines, "    Problem     %s", port->problem);
    /* On Ethernet, verbs picks a width and speed that multiply to the real rate. */
    const double gbps = port->layer == LAYER_ETHERNET && port->rate.speed <= SPEED_QDR
                            ? rate_signal_gbps(port->rate)
                            : rate_data_gbps(port->rate);
    strings_add(lines, "    Rate        %s; MTU %s",
                rate_is_known(port->rate)
                    ? label("%s, %g Gb/s", rate_label(port->rate).text, gbps).text
                    : NOT_REPORTED_TEXT,
                mtu_bytes(port->mtu_code) ? label("%u", mtu_bytes(port->mtu_code)).text
                                          : NOT_REPORTED_TEXT);
    if (port->layer == LAYER_INFINIBAND)
        describe_address(lines, fabric, port);
    describe_pkeys(lines, local, index);
    describe_gids(lines, local, index);
    describe_counters(lines, local, index, GROUP_ERRORS, "Errors");
    if (port->layer != LAYER_ETHERNET)
        return;
    strings_add(
        lines, "    PFC         %s",
        port->pfc_priorities == NOT_REPORTED
            ? (port->member_count ? "not known for the bond as a whole" : NOT_REPORTED_TEXT)
            : label("on for priorities: %s", priorities_label(port->pfc_priorities).text).text);
    if (port->member_count)
        strings_add(lines, "    Members     %s", members_pfc_label(port).text);
    if (port->pfc_priorities > 0)
        describe_counters(lines, local, index, GROUP_PAUSE, "Pauses");
    describe_counters(lines, local, index, GROUP_CONGESTION, "ECN, CNP");
}

static void describe_device(Strings *lines, const LocalDevice *device)
{
    strings_add(lines, "%s: GUID %s, firmware %s, board %s", device->name,
                device->guid ? guid_label(device->guid).text : NOT_REPORTED_TEXT,
                or_not_reported(device->firmware), or_not_reported(device->board));
    if (*device->problem) {
        strings_add(lines, "  Problem: %s", device->problem);
    } else if (device->from_umad) {
        strings_add(lines, "  Verbs has no such device; this is what libibumad shows.");
    } else {
        strings_add(lines, "  Limits: %s PDs, %s QPs, %s MRs,", limit_label(device->max_pds).text,
                    limit_label(device->max_qps).text, limit_label(device->max_mrs).text);
        strings_add(lines, "          %s CQs of depth %s", limit_label(device->max_cqs).text,
                    limit_label(device->max_cq_depth).text);
    }
}

Strings local_description(const Fabric *fabric)
{
    const LocalState *local = fabric_local(fabric);
    Strings lines = {0};
    for (uint32_t device = 0; device < local->devices.count; device++) {
        if (device)
            ARRAY_PUSH(lines, mem_copy_text(""));
        describe_device(&lines, &local->devices.items[device]);
        for (uint32_t port = 0; port < local->ports.count; port++)
            if (local->ports.items[port].device == device)
                describe_port(&lines, fabric, port);
    }
    return lines;
}
