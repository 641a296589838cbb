/* The list of subnet managers, the master first. Its `ids` index fabric_sms. */
#include "analysis/list/list.h"

#include "topo/parts/sms.h"

static bool open_sm(Row *row)
{
    row->port = fabric_port(row->fabric, ((const Sm *)row->item)->port);
    return true;
}

static GETTER(get_state)
{
    const Sm *sm = row->item;
    const Cell cell = cell_text(sm_state_name(sm->state));
    return sm->state == SM_UNKNOWN ? cell_shown_as(row, cell, label("no answer")) : cell;
}

static GETTER(get_priority)
{
    const Sm *sm = row->item;
    return cell_number_if(sm->state != SM_UNKNOWN, sm->priority);
}

static GETTER(get_activity)
{
    const Sm *sm = row->item;
    return cell_number_if(sm->state != SM_UNKNOWN, sm->activity);
}

static const Column columns[] = {
    {"name", "SUBNET MANAGER", .get = get_name},
    {"port", "PORT", .get = get_port},
    {"guid", NULL, .get = get_guid},
    {"lid", "LID", .get = get_lid},
    {"state", "STATE", .get = get_state},
    {"priority", "PRIORITY", .get = get_priority},
    {"act_count", "ACTIVITY", .get = get_activity},
    {"port_guid", NULL, .get = get_port_guid},
};

static void add_sms(Table *table, const Fabric *fabric)
{
    static const SmState order[] = {SM_MASTER, SM_STANDBY, SM_DISCOVERING, SM_INACTIVE, SM_UNKNOWN};
    const Sms *sms = fabric_sms(fabric);
    TABLE_SET_ITEMS(table, *sms);
    table->open_row = open_sm;
    for (size_t rank = 0; rank < COUNT_OF(order); rank++)
        for (uint32_t index = 0; index < sms->count; index++)
            if (sms->items[index].state == order[rank])
                ARRAY_PUSH(table->ids, index);
}

const List list_sms = {.name = "sms", .needs = PART_SMS, TABLE_COLUMNS(columns), .fill = add_sms};
