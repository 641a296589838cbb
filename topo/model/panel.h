/* Port labels: what is printed beside a socket, where that is not the port's number. */
#pragma once

#include "topo/model/fabric.h"

/* Whether the text has the form of a label: "1/17/1", "17/2", "sw17p1s2", "B17D0F0/1/1". */
bool is_panel_label(const char *text);
/* The number that "1/17/1" or "sw17p1" has on a Quantum-2 without split ports; otherwise 0. */
uint8_t unsplit_port_number(const char *text);
/* The port with that label, if the source or the node's model establishes one; otherwise NULL. */
const Port *node_port_by_label(const Fabric *fabric, const Node *node, const char *text);
/* "33 [1/17/1]", or just "33". */
Label port_number_label(const Port *port);
