/* What the writers of Prometheus metrics share. */
#pragma once

#include "report/export/export.h"

void write_family(FILE *out, const char *name, const char *type, const char *help);
/* A series may stand only once, so of two nodes with one GUID the second is left out. */
bool node_has_series(const Fabric *fabric, const Node *node);
bool has_series(const Fabric *fabric, const Port *port);
/* These write up to the last label. The caller may add more, and closes the brace. */
void open_node_sample(const Export *job, const char *name, const Node *node);
void open_port_sample(const Export *job, const char *name, const Port *port);
