/* The reports of --local and --selftest. */
#include "report/reports.h"

#include "topo/model/labels.h"
#include "topo/parts/local.h"

static GETTER(get_source)
{
    return cell_text(((const LocalDevice *)row->item)->from_umad ? "umad" : "verbs");
}

static const Column device_columns[] = {
    {"device", NULL, FIELD(LocalDevice, name)},
    {"guid", NULL, GUID_FIELD(LocalDevice, guid)},
    {"firmware", NULL, FIELD(LocalDevice, firmware)},
    {"board", NULL, FIELD(LocalDevice, board)},
    {"max_pd", NULL, FIELD(LocalDevice, max_pds)},
    {"max_cq", NULL, FIELD(LocalDevice, max_cqs)},
    {"max_cqe", NULL, FIELD(LocalDevice, max_cq_depth)},
    {"max_qp", NULL, FIELD(LocalDevice, max_qps)},
    {"max_mr", NULL, FIELD(LocalDevice, max_mrs)},
    {"source", NULL, .get = get_source},
    {"problem", NULL, FIELD(LocalDevice, problem)},
};

/* The argument is where the item keeps the index of its port, or OWN_PORT if it is one. */
#define OWN_PORT SIZE_MAX

static const LocalPort *local_port(const Row *row, size_t argument)
{
    return argument == OWN_PORT
               ? row->item
               : &fabric_local(row->fabric)
                      ->ports.items[*(const uint32_t *)((const char *)row->item + argument)];
}

static GETTER(get_device)
{
    return cell_text(
        fabric_local(row->fabric)->devices.items[local_port(row, argument)->device].name);
}

static GETTER(get_number)
{
    return cell_number(local_port(row, argument)->number);
}

static bool open_port(Row *row)
{
    row->port = local_port_in_fabric(row->fabric, row->item);
    return true;
}

static GETTER(get_local_width)
{
    const LocalPort *port = row->item;
    return cell_label(row, rate_width_label(port->rate));
}

static GETTER(get_local_speed)
{
    const LocalPort *port = row->item;
    return cell_label(row, rate_speed_label(port->rate));
}

static GETTER(get_mtu)
{
    const LocalPort *port = row->item;
    return cell_number_if(mtu_bytes(port->mtu_code), mtu_bytes(port->mtu_code));
}

static GETTER(get_lmc)
{
    const LocalPort *port = row->item;
    return cell_number_if(port->layer == LAYER_INFINIBAND, port->lmc);
}

static GETTER(get_pfc)
{
    const LocalPort *port = row->item;
    return cell_label(row, port->pfc_priorities == NOT_REPORTED
                               ? (Label){""}
                               : priorities_label(port->pfc_priorities));
}

static GETTER(get_members_pfc)
{
    return cell_label(row, members_pfc_label(row->item));
}

static GETTER(get_best_gid)
{
    const LocalGid *best = local_best_roce_gid(fabric_local(row->fabric), (uint32_t)row->index);
    return cell_number_if(best, best ? best->index : 0);
}

static const Column port_columns[] = {
    {"device", NULL, get_device, .argument = OWN_PORT},
    {"port", NULL, get_number, .argument = OWN_PORT},
    {"link_layer", NULL, FIELD(LocalPort, layer), .name_of = link_layer_name},
    {"state", NULL, FIELD(LocalPort, state), .name_of = port_state_name},
    {"phys_state", NULL, FIELD(LocalPort, phys_state), .name_of = phys_state_name},
    {"width", NULL, .get = get_local_width},
    {"speed", NULL, .get = get_local_speed},
    {"mtu", NULL, .get = get_mtu},
    {"lid", NULL, LID_FIELD(LocalPort, lid)},
    {"lmc", NULL, .get = get_lmc},
    {"sm_lid", NULL, LID_FIELD(LocalPort, sm_lid)},
    {"port_guid", NULL, GUID_FIELD(LocalPort, guid)},
    {"netdev", NULL, FIELD(LocalPort, netdev)},
    {"roce_v2_gid_index", NULL, .get = get_best_gid},
    {"pfc_priorities", NULL, .get = get_pfc},
    {"name", NULL, .get = get_name},
    {"peer_name", NULL, get_name, .argument = FAR},
    {"peer_port", NULL, get_port, .argument = FAR},
    {"problem", NULL, FIELD(LocalPort, problem)},
    {"pfc_members", NULL, .get = get_members_pfc},
};

static GETTER(get_gid)
{
    return cell_label(row, gid_label(row->item));
}

static GETTER(get_ip)
{
    return cell_label(row, gid_ip_label(row->item));
}

static const Column gid_columns[] = {
    {"device", NULL, get_device, .argument = offsetof(LocalGid, port)},
    {"port", NULL, get_number, .argument = offsetof(LocalGid, port)},
    {"index", NULL, FIELD(LocalGid, index)},
    {"gid", NULL, .get = get_gid},
    {"type", NULL, FIELD(LocalGid, type), .name_of = gid_type_name},
    {"netdev", NULL, FIELD(LocalGid, netdev)},
    {"ip", NULL, .get = get_ip},
};

static GETTER(get_pkey)
{
    return cell_label(row, label("0x%04x", ((const LocalPkey *)row->item)->key));
}

static GETTER(get_membership)
{
    return cell_text(((const LocalPkey *)row->item)->key & 0x8000 ? "full" : "limited");
}

static const Column pkey_columns[] = {
    {"device", NULL, get_device, .argument = offsetof(LocalPkey, port)},
    {"port", NULL, get_number, .argument = offsetof(LocalPkey, port)},
    {"index", NULL, FIELD(LocalPkey, index)},
    {"pkey", NULL, .get = get_pkey},
    {"membership", NULL, .get = get_membership},
};

static GETTER(get_value)
{
    const LocalCounter *counter = row->item;
    return cell_number_if(counter->reported, counter->value);
}

static const Column counter_columns[] = {
    {"device", NULL, get_device, .argument = offsetof(LocalCounter, port)},
    {"port", NULL, get_number, .argument = offsetof(LocalCounter, port)},
    {"counter", NULL, FIELD(LocalCounter, name)},
    {"value", NULL, .get = get_value},
};

static void write_tables(Output *output, const Fabric *fabric)
{
    const LocalState *local = fabric_local(fabric);
    const Table tables[] = {
        {"devices", TABLE_COLUMNS(device_columns), .fabric = fabric, TABLE_ITEMS(local->devices)},
        {"ports", TABLE_COLUMNS(port_columns), .fabric = fabric, TABLE_ITEMS(local->ports),
         .open_row = open_port},
        {"gids", TABLE_COLUMNS(gid_columns), .fabric = fabric, TABLE_ITEMS(local->gids)},
        {"pkeys", TABLE_COLUMNS(pkey_columns), .fabric = fabric, TABLE_ITEMS(local->pkeys)},
        {"counters", TABLE_COLUMNS(counter_columns), .fabric = fabric,
         TABLE_ITEMS(local->counters)},
    };
    output_open_object(output, "local");
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        output_table(output, &tables[i]);
    output_close_object(output);
}

void report_local(Output *output, const Fabric *fabric)
{
    if (output_form(output) != FORM_PROSE) {
        write_tables(output, fabric);
        return;
    }
    AUTO(strings_free) Strings lines = local_description(fabric);
    output_section(output);
    ARRAY_EACH (char *const, line, lines)
        output_print(output, "%s\n", *line);
}

static GETTER(get_status)
{
    static const char *const statuses[] = {
        [STEP_OK] = "ok", [STEP_FAILED] = "failed", [STEP_SKIPPED] = "skipped"};
    return cell_text(statuses[((const SelftestStep *)row->item)->status]);
}

static const Column step_columns[] = {
    {"device", "DEVICE", FIELD(SelftestStep, device)},
    {"port", "PORT", FIELD(SelftestStep, port)},
    {"step", "STEP", FIELD(SelftestStep, name)},
    {"status", "RESULT", .get = get_status},
    {"detail", "DETAIL", FIELD(SelftestStep, detail.text)},
    {"remedy", NULL, FIELD(SelftestStep, remedy)},
};

void report_selftest(Output *output, const SelftestSteps *steps)
{
    const Table table = {"selftest", TABLE_COLUMNS(step_columns), TABLE_ITEMS(*steps)};
    output_table(output, &table);
    ARRAY_EACH (const SelftestStep, step, *steps)
        if (step->remedy)
            output_print(output, "\n%s:%u failed at %s.\n  -> %s\n", step->device, step->port,
                         step->name, step->remedy);
}
