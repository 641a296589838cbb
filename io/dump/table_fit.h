/* Joins dumped tables to a topology. The two were taken apart, so first they must agree. */
#pragma once

#include "io/dump/tables.h"

/* Gives ports the LMC that the tables show, where the topology's format has none. */
void tables_lend_lmc(const TableSet *set, DumpParser *topology);
/* Moves the tables to their switches, and adds a hole for whatever is missing or in doubt.
 * `topology_file` is NULL if the fabric was made from the tables' headings. */
void tables_attach(TableSet *set, Fabric *fabric, const char *topology_file);
