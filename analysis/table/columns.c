#include "analysis/table/columns.h"

#include "base/parse.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"
#include "topo/model/panel.h"

#include <ctype.h>
#include <string.h>

const Port *row_end(const Row *row, size_t end)
{
    return row->port && end == FAR ? port_peer(row->fabric, row->port) : row->port;
}

GETTER(get_name)
{
    const Port *port = row_end(row, argument);
    return cell_name(port ? port_node(row->fabric, port) : NULL);
}

GETTER(get_place)
{
    return cell_place(row->fabric, row_end(row, argument));
}

GETTER(get_port)
{
    const Port *port = row_end(row, argument);
    const Cell cell = cell_number_if(port, port ? port->number : 0);
    return port && *port->panel_label ? cell_shown_as(row, cell, port_number_label(port)) : cell;
}

GETTER(get_guid)
{
    const Port *port = row_end(row, argument);
    return cell_guid(port ? port_node(row->fabric, port)->guid : 0);
}

GETTER(get_device_id)
{
    const uint16_t id = port_node(row->fabric, row->port)->device_id;
    return id ? cell_shown_as(row, cell_number(id), label("0x%04x", id)) : cell_text(NULL);
}

GETTER(get_lid)

{
    const Port *port = row_end(row, argument);
    return cell_lid(port ? port_endpoint(row->fabric, port)->lid : 0);
}

GETTER(get_port_guid)
{
    const Port *port = row_end(row, argument);
    return cell_guid(port ? port_endpoint(row->fabric, port)->guid : 0);
}

GETTER(get_lid_class)
{
    const LidClass *lid_class =
        row->port ? placement_class(row->table->placement,
                                    port_id(row->fabric, port_endpoint(row->fabric, row->port)))
                  : NULL;
    return cell_text(lid_class ? lid_class->name : NULL);
}

GETTER(get_port_status)
{
    static const char *const links[] = {
        [LINK_UNKNOWN] = NULL, [LINK_NONE] = "down", [LINK_CABLED] = "up", [LINK_SILENT] = "up"};
    const Port *port = row_end(row, argument);
    Cell cell = cell_text(port ? port_state_name(port->state) : NULL);
    if (port && port->phys_state == PHYS_DISABLED)
        cell.shown = "Down, disabled";
    else if (port && !cell.text)
        cell.shown = links[port->link];
    return cell;
}

GETTER(get_port_mtu)
{
    return cell_number_if(mtu_bytes(row->port->mtu_code), mtu_bytes(row->port->mtu_code));
}

GETTER(get_peer)
{
    Cell cell = get_place(row, FAR);
    if (!cell.node && row->port->link != LINK_NONE)
        cell.shown = row->port->link == LINK_SILENT ? "(does not answer)" : "(not read)";
    return cell;
}

static Rate rate_of(const Row *row)
{
    return row->port ? link_rate(row->fabric, row->port) : (Rate){0};
}

GETTER(get_width)
{
    return cell_label(row, rate_width_label(rate_of(row)));
}

static uint64_t scale_of_speed(const char *text)
{
    char capitals[8] = "";
    for (size_t i = 0; text[i] && i + 1 < sizeof capitals; i++)
        capitals[i] = (char)toupper((unsigned char)text[i]);
    const char *rest = capitals;
    const Speed speed = speed_take_name(&rest);
    return *rest ? 0 : speed;
}

GETTER(get_speed)
{
    Cell cell = cell_label(row, rate_speed_label(rate_of(row)));
    cell.scale = scale_of_speed;
    return cell;
}

static uint64_t scale_of_rate(const char *text)
{
    uint64_t lanes;
    if (!take_decimal(&text, UINT8_MAX, &lanes) || (*text | 0x20) != 'x')
        return 0;
    const Rate rate = {.lanes = (uint8_t)lanes, .speed = (uint8_t)scale_of_speed(text + 1)};
    return rate_is_known(rate) ? (uint64_t)(rate_data_gbps(rate) * 1000) : 0;
}

/* Most rows have the rate of the row before, and making its label would take most of a sort. */
GETTER(get_rate)
{
    static _Thread_local Rate last;
    static _Thread_local char name[32];
    const Rate rate = rate_of(row);
    if (!rate.lanes)
        return cell_text(NULL);
    if (memcmp(&rate, &last, sizeof rate) != 0)
        TEXT_COPY(name, rate_label(last = rate).text);
    memcpy(row->text.text, name, sizeof name);
    return (Cell){CELL_TEXT, .text = row->text.text, .scale = scale_of_rate};
}

#define MEMBER(type) (*(const type *)((const char *)row->item + argument))

GETTER(get_string_field)
{
    return cell_text(MEMBER(char *const));
}

GETTER(get_array_field)
{
    return cell_text(MEMBER(char) ? &MEMBER(char) : NULL);
}

GETTER(get_bool_field)
{
    return cell_bool(MEMBER(bool));
}

GETTER(get_u8_field)
{
    return cell_number(MEMBER(uint8_t));
}

GETTER(get_u16_field)
{
    return cell_number(MEMBER(uint16_t));
}

GETTER(get_u32_field)
{
    return cell_number(MEMBER(uint32_t));
}

GETTER(get_u64_field)
{
    return cell_number(MEMBER(uint64_t));
}

GETTER(get_int_field)
{
    return cell_number_if(MEMBER(int) >= 0, (uint64_t)MEMBER(int));
}

GETTER(get_i64_field)
{
    return cell_number_if(MEMBER(int64_t) >= 0, (uint64_t)MEMBER(int64_t));
}

GETTER(get_guid_field)
{
    return cell_guid(MEMBER(uint64_t));
}

GETTER(get_lid_field)
{
    return cell_lid(MEMBER(uint16_t));
}

GETTER(get_time_field)
{
    return cell_label(row, MEMBER(Millis) ? time_label(MEMBER(Millis)) : (Label){""});
}

Table table_of_ports(Table table, bool (*test)(const Fabric *, const Port *))
{
    AUTO_FREE Indices nodes = nodes_by_name(table.fabric);
    NODES_EACH (node, table.fabric, nodes)
        NODE_PORTS_EACH (port, table.fabric, node)
            if (test(table.fabric, port))
                ARRAY_PUSH(table.ids, port_id(table.fabric, port));
    table.row_count = table.ids.count;
    return table;
}
