/* Writing Prometheus metrics. Names are given without their "fabscan_". */
#pragma once

#include "report/export/export.h"

/* A sample from after its common labels: `,mode="x"} 1`, or `} 5`. Empty if it is unknown. */
#define SAMPLE(name)                                                                               \
    Label name(const Fabric *fabric, const Port *port, unsigned argument __attribute__((unused)))

/* A metric with a sample for each port, or for each node, whose port 0 it is then given. */
typedef struct {
    const char *name, *help;
    SAMPLE((*sample));
    unsigned argument;
    bool is_of_nodes;
} Metric;

/* A name that ends in "_total" is a counter, and any other a gauge. */
void write_family(const Export *job, const char *name, const char *help);
void write_metric(const Export *job, const Metric *metric);
/* One sample that is not a port's. `labels` is like `a="x",b="y"`, or empty. */
void write_series(const Export *job, const char *name, const char *labels, const char *value);
/* `rest` is as for SAMPLE. A series may stand only once, so of two nodes with one GUID the second
 * is left out. */
void write_sample(const Export *job, const Metric *metric, const Port *port, Label rest);

/* hardware_metrics.c: firmware, bit errors and modules, as far as the fabric holds them. */
void write_hardware_metrics(const Export *job);
/* finding_metrics.c: how many findings each rule has, and what each cause is about. */
void write_finding_metrics(const Export *job);
