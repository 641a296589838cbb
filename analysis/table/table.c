#include "analysis/table/table.h"

#include "topo/model/labels.h"
#include "topo/model/names.h"
#include "topo/model/panel.h"
#include "topo/select/hostlist.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static size_t id_at(const Table *table, size_t index)
{
    return table->ids.count == table->row_count ? table->ids.items[index] : index;
}

bool table_row(const Table *table, size_t index, Row *row)
{
    if (table->whole) {
        index = id_at(table, index);
        table = table->whole;
    }
    const bool has_id = table->ids.count == table->row_count;
    const size_t id = id_at(table, index);
    row->table = table;
    row->fabric = table->fabric;
    row->index = index;
    row->host = NULL;
    row->item = table->items ? (const char *)table->items + id * table->item_size : NULL;
    row->port =
        has_id && !table->items && !table->open_row ? fabric_port(table->fabric, (PortId)id) : NULL;
    return !table->open_row || table->open_row(row);
}

void table_free(Table *table)
{
    ARRAY_FREE(table->ids);
    strings_free(&table->names);
    if (table->whole)
        free((Column *)table->columns);
}

Label column_name(const Column *column)
{
    Label name = label("%s", column->key ? column->key : column->title ? column->title : "");
    for (char *at = name.text; *at; at++)
        *at = (char)(*at == ' ' ? '_' : tolower((unsigned char)*at));
    return name;
}

const Column *table_column(const Table *table, const char *name, Error *error)
{
    AUTO(strings_free) Strings names = {0};
    const Column *found = NULL;
    for (size_t index = 0; index < table->column_count; index++) {
        const Column *column = &table->columns[index];
        const Label own = column_name(column);
        bool is_new = *own.text;
        ARRAY_EACH (char *const, earlier, names)
            is_new &= strcmp(*earlier, own.text) != 0;
        if (is_new)
            ARRAY_PUSH(names, mem_copy_text(own.text));
        if (!strcasecmp(own.text, name) && (!found || (!found->key && column->key)))
            found = column;
    }
    size_t unused;
    if (!found)
        choose_name("column", name, (const char *const *)names.items, names.count, &unused, error);
    return found;
}

Cell row_cell(Row *row, const Column *column)
{
    /* Most cells are returned as they are, without a copy. */
    if (!column->name_of && !column->zero_is_unknown)
        return column->get(row, column->argument);
    const Cell cell = column->get(row, column->argument);
    if (column->name_of)
        return cell_text(column->name_of((unsigned)cell.number));
    return cell.number ? cell : cell_text(NULL);
}

Cell cell_text(const char *text)
{
    return (Cell){text ? CELL_TEXT : CELL_NULL, .text = text};
}

Cell cell_label(Row *row, Label text)
{
    TEXT_COPY(row->text.text, text.text);
    return cell_text(*text.text ? row->text.text : NULL);
}

Cell cell_number(uint64_t number)
{
    return cell_number_if(true, number);
}

Cell cell_number_if(bool known, uint64_t number)
{
    return (Cell){known ? CELL_NUMBER : CELL_NULL, .number = number};
}

Cell cell_real_if(bool known, double real)
{
    return (Cell){known ? CELL_REAL : CELL_NULL, .real = real};
}

Cell cell_bool(bool value)
{
    return (Cell){CELL_BOOL, .number = value};
}

Cell cell_guid(uint64_t guid)
{
    return (Cell){guid ? CELL_GUID : CELL_NULL, .number = guid};
}

Cell cell_lid(uint32_t lid)
{
    return (Cell){lid && lid != UINT16_MAX ? CELL_LID : CELL_NULL, .number = lid};
}

Cell cell_hosts(const HostSet *hosts)
{
    return (Cell){CELL_HOSTS, .number = hosts->count, .hosts = hosts};
}

static Label show_place(const Cell *cell)
{
    return label("%s:%s", cell->node->label, port_number_label(cell->port).text);
}

/* `port` is NULL unless people see it after the name. */
static Cell node_cell(const Node *node, const Port *port)
{
    const char *name = node && node_has_name(node) ? node->name : NULL;
    return (Cell){
        name ? CELL_TEXT : CELL_NULL,
        .number = port ? port->number : 0,
        .text = name,
        .shown = node ? node->label : NULL,
        .show = port ? show_place : NULL,
        .node = node,
        .port = port,
    };
}

Cell cell_name(const Node *node)
{
    return node_cell(node, NULL);
}

Cell cell_place(const Fabric *fabric, const Port *port)
{
    const Node *node = port ? port_node(fabric, port) : NULL;
    const bool shows_port =
        port && port->number && (node->type == NODE_SWITCH || node->port_count > 1);
    return node_cell(node, shows_port ? port : NULL);
}

static Label show_count(const Cell *cell)
{
    return grouped_digits(cell->number);
}

Cell cell_count_if(bool known, uint64_t count)
{
    return known ? (Cell){CELL_NUMBER, .number = count, .show = show_count} : cell_text(NULL);
}

Cell cell_shown_as(Row *row, Cell cell, Label shown)
{
    TEXT_COPY(row->shown.text, shown.text);
    cell.shown = row->shown.text;
    cell.show = NULL;
    return cell;
}

const char *cell_shown(const Cell *cell, Label *buffer)
{
    if (cell->show) {
        *buffer = cell->show(cell);
        return buffer->text;
    }
    if (cell->shown)
        return cell->shown;
    switch (cell->kind) {
    case CELL_NULL: return "-";
    case CELL_TEXT: return cell->text;
    case CELL_BOOL: return cell->number ? "yes" : "no";
    case CELL_NUMBER: *buffer = label("%" PRIu64, cell->number); break;
    case CELL_REAL: *buffer = label("%g", cell->real); break;
    case CELL_HOSTS: *buffer = hosts_label(cell->hosts); break;
    case CELL_SERIES: *buffer = sparkline(cell->series, cell->number, 0, MB_CUR_MAX > 1); break;
    case CELL_GUID: *buffer = guid_label(cell->number); break;
    case CELL_LID: *buffer = lid_label((uint32_t)cell->number); break;
    }
    return buffer->text;
}

bool cell_is_numeric(const Cell *cell)
{
    return (cell->kind == CELL_NUMBER || cell->kind == CELL_REAL) && !cell->is_wordy;
}
