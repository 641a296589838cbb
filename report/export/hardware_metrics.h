/* Prometheus metrics of firmware, bit errors and modules. */
#pragma once

#include "report/export/export.h"

/* Those of the parts that the fabric holds. */
void write_hardware_metrics(const Export *job);
