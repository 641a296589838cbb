/* In which partitions the ends of a trace can talk. */
#pragma once

#include "report/output/output.h"
#include "topo/select/trace_end.h"

/* As sentences, or as `shared_pkeys`: those that every rail has. */
void report_shared_partitions(Output *output, const Fabric *fabric, const EndPairs *pairs);
