/* Getters that many tables share. */
#pragma once

#include "analysis/table/table.h"

/* The argument of these: the row's port, which is the default, or the far end of its cable. */
enum { NEAR, FAR };

const Port *row_end(const Row *row, size_t end); /* may be NULL */

Getter get_name, get_port, get_guid;
/* The columns that say which port a row is about, and where its cable leads. */
// clang-format off
#define PORT_COLUMNS \
    {"name", "NAME", .get = get_name}, {"port", "PORT", .get = get_port}, {"guid", NULL, .get = get_guid}
#define PEER_COLUMNS {"peer_name", "PEER", get_name, .argument = FAR}, {"peer_port", "PORT", get_port, .argument = FAR}
// clang-format on
/* Name and port in one, for people. */
Getter get_place;
/* The same for the far end, or why that is not known. */
Getter get_peer;
/* Of the port that holds the LID, which on a switch is port 0. */
Getter get_lid, get_port_guid;
/* In the table's LID plan. */
Getter get_lid_class;
/* The port's state. Where a dump gives none, people still see whether it has a link. */
Getter get_port_status, get_port_mtu, get_device_id;
/* Of the cable. */
Getter get_width, get_speed, get_rate;

/* The argument of these is an offset in the row's item. An empty array is unknown. */
Getter get_string_field, get_array_field, get_bool_field, get_u8_field, get_u16_field,
    get_u32_field, get_u64_field;
/* Negative numbers are unknown. */
Getter get_int_field, get_i64_field;
Getter get_guid_field, get_lid_field, get_time_field;

/* The getter and the argument for a member of the items, chosen by its type. */
// clang-format off
#define FIELD(type, member)                                                                        \
    _Generic(&((type *)NULL)->member,                                                              \
             char **: get_string_field, const char **: get_string_field, bool *: get_bool_field,   \
             uint8_t *: get_u8_field, uint16_t *: get_u16_field, uint32_t *: get_u32_field,        \
             uint64_t *: get_u64_field, int *: get_int_field, int64_t *: get_i64_field,            \
             char (*)[sizeof ((type *)NULL)->member]: get_array_field),                            \
    .argument = offsetof(type, member)
// clang-format on
#define GUID_FIELD(type, member) get_guid_field, .argument = offsetof(type, member)
#define LID_FIELD(type, member) get_lid_field, .argument = offsetof(type, member)
#define TIME_FIELD(type, member) get_time_field, .argument = offsetof(type, member)

/* Makes the ports that pass the test the table's rows, node by node in the order of their names. */
Table table_of_ports(Table table, bool (*test)(const Fabric *, const Port *));
