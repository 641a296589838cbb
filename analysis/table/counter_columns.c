#include "analysis/table/counter_columns.h"

#include "topo/parts/samples.h"

GETTER(get_port_errors)
{
    const Counters *counters = port_counters(row->fabric, row->port);
    return cell_count_if(counters, counters ? counters_error_total(counters) : 0);
}

bool cable_errors(const Fabric *fabric, const Port *port, uint64_t *total)
{
    const Counters *near = port_counters(fabric, port),
                   *far =
                       port->peer == NONE ? NULL : port_counters(fabric, port_peer(fabric, port));
    *total = (near ? counters_error_total(near) : 0) + (far ? counters_error_total(far) : 0);
    return *total || (near && (far || port->link == LINK_NONE));
}

GETTER(get_cable_errors)
{
    uint64_t total;
    const bool known = cable_errors(row->fabric, row->port, &total);
    return cell_count_if(known, total);
}

GETTER(get_error_readings)
{
    const Counters *counters = port_counters(row->fabric, row->port);
    Cell cell = get_port_errors(row, argument);
    if (!cell.number)
        return (Cell){cell.kind, .shown = counters ? "none" : "not read", .is_wordy = true};
    Join errors = {0};
    for (Counter counter = 0; counter < ERROR_COUNTER_COUNT; counter++)
        if (counters->value[counter])
            join_add(&errors, "%s", counter_reading(counters, counter).text);
    cell.is_wordy = true;
    return cell_shown_as(row, cell, join_label(&errors));
}

static Label show_gbps(const Cell *cell)
{
    return label("%.2f", cell->real);
}

static Label show_share(const Cell *cell)
{
    return label("%.1f%%", cell->real * 100);
}

static Label show_whole(const Cell *cell)
{
    return grouped_digits((uint64_t)MIN(cell->real + 0.5, 1e18));
}

static Cell measured(const Row *row, bool (*measure)(const Fabric *, const Port *, double *),
                     Label (*show)(const Cell *))
{
    double value;
    return measure(row->fabric, row->port, &value) ? (Cell){CELL_REAL, .real = value, .show = show}
                                                   : cell_text(NULL);
}

GETTER(get_xmit_gbps)
{
    return measured(row, port_xmit_gbps, show_gbps);
}

GETTER(get_rcv_gbps)
{
    return measured(row, port_rcv_gbps, show_gbps);
}

GETTER(get_utilization)
{
    return measured(row, port_utilization, show_share);
}

GETTER(get_wait_per_second)
{
    return measured(row, port_wait_per_second, show_whole);
}

GETTER(get_wait_share)
{
    return measured(row, port_wait_share, show_share);
}

GETTER(get_new_errors)
{
    uint64_t count = 0;
    const bool known = port_new_errors(row->fabric, row->port, &count);
    return cell_count_if(known, count);
}

bool port_is_negligible(const Fabric *fabric, const Port *port)
{
    uint64_t errors;
    return port_is_internal(fabric, port) && !(cable_errors(fabric, port, &errors) && errors);
}

bool row_is_negligible(const Row *row)
{
    return row->port && port_is_negligible(row->fabric, row->port);
}
