/* The list of counters. People get the errors that are not zero in one column; programs get a
 * column for each. */
#include "analysis/list/list.h"

#include "analysis/table/counter_columns.h"
#include "topo/parts/counters.h"

static GETTER(get_counter)
{
    const Counter counter = (Counter)argument;
    const Counters *counters = port_counters(row->fabric, row->port);
    if (!counter_is_known(counters, counter))
        return cell_text(NULL);
    const bool is_bytes = counter == COUNTER_XMIT_BYTES || counter == COUNTER_RCV_BYTES;
    return cell_shown_as(
        row, cell_number(counters->value[counter]),
        label("%s%s", counter_is_saturated(counters, counter) ? ">=" : "",
              (is_bytes ? byte_size : grouped_digits)(counters->value[counter]).text));
}

static GETTER(get_saturated)
{
    const Counters *counters = port_counters(row->fabric, row->port);
    Join saturated = {.separator = " "};
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (counter_is_saturated(counters, counter))
            join_add(&saturated, "%s", counter_names(counter)->key);
    return cell_label(row, join_label(&saturated));
}

static const Column columns[] = {
    PORT_COLUMNS,
    {"symbol_errors", NULL, get_counter, .argument = COUNTER_SYMBOL_ERRORS},
    {"link_recoveries", NULL, get_counter, .argument = COUNTER_LINK_RECOVERIES},
    {"link_downed", NULL, get_counter, .argument = COUNTER_LINK_DOWNED},
    {"rcv_errors", NULL, get_counter, .argument = COUNTER_RCV_ERRORS},
    {"rcv_remote_errors", NULL, get_counter, .argument = COUNTER_RCV_REMOTE_ERRORS},
    {"relay_errors", NULL, get_counter, .argument = COUNTER_RELAY_ERRORS},
    {"xmit_discards", NULL, get_counter, .argument = COUNTER_XMIT_DISCARDS},
    {"xmit_constraint_errors", NULL, get_counter, .argument = COUNTER_XMIT_CONSTRAINT},
    {"rcv_constraint_errors", NULL, get_counter, .argument = COUNTER_RCV_CONSTRAINT},
    {"link_integrity_errors", NULL, get_counter, .argument = COUNTER_LINK_INTEGRITY},
    {"buffer_overruns", NULL, get_counter, .argument = COUNTER_BUFFER_OVERRUNS},
    {"vl15_dropped", NULL, get_counter, .argument = COUNTER_VL15_DROPPED},
    {"xmit_wait", "WAIT", get_counter, .argument = COUNTER_XMIT_WAIT},
    {"xmit_bytes", "SENT", get_counter, .argument = COUNTER_XMIT_BYTES},
    {"rcv_bytes", "RECEIVED", get_counter, .argument = COUNTER_RCV_BYTES},
    {"xmit_packets", NULL, get_counter, .argument = COUNTER_XMIT_PACKETS},
    {"rcv_packets", NULL, get_counter, .argument = COUNTER_RCV_PACKETS},
    {"saturated", NULL, .get = get_saturated},
    PEER_COLUMNS,
    {NULL, "BOTH ENDS", .get = get_cable_errors},
    {"errors", "ERRORS", .get = get_error_readings},
    {"link_errors", NULL, .get = get_cable_errors},
};

const List list_counters = {.name = "counters",
                            .needs = PART_ERRORS | PART_TRAFFIC,
                            TABLE_COLUMNS(columns),
                            .has_row = port_is_present,
                            .order = "name"};
