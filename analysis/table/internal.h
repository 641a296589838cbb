/* A SHARP aggregation node or a built-in router is inside a switch, so neither it nor its link is
 * anything that an operator can see or touch. People are spared them; programs are not. */
#pragma once

#include "analysis/table/table.h"

/* Whether the port is on such a node, or leads to one. */
bool port_is_internal(const Fabric *fabric, const Port *port);
/* The same, unless either end counts errors. */
bool port_is_negligible(const Fabric *fabric, const Port *port);
bool row_is_negligible(const Row *row);
/* The links that are not inside a switch. */
size_t fabric_cable_count(const Fabric *fabric);
