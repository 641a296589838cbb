/* How a port's counters grew between two readings. */
#pragma once

#include "topo/parts/counters.h"

/* An agent gives these in separate replies, and they are cleared separately. */
typedef enum { SAMPLE_ERRORS, SAMPLE_TRAFFIC, SAMPLE_GROUPS } SampleGroup;

/* PortXmitWait goes with the errors. */
static inline SampleGroup sample_group(Counter counter)
{
    return counter < THRESHOLD_COUNTER_COUNT ? SAMPLE_ERRORS : SAMPLE_TRAFFIC;
}

/* When an agent read its counters, on a steady clock: between the query and the reply. */
typedef struct {
    uint64_t at_us;    /* 0 if it did not */
    uint32_t slack_us; /* either way */
} Moment;

typedef struct {
    /* Only what is known to be a true difference is `known`. `saturated` has the counters that
     * reached their maximum meanwhile: they grew, by an unknown amount. */
    Counters growth;
    uint64_t span_us[SAMPLE_GROUPS]; /* 0 if it is not known well enough for a rate */

    /* What the next reading starts from. Snapshots do not keep it. */
    Moment read[SAMPLE_GROUPS];
    uint8_t agent_features; /* the reader's own */
    bool is_watched;        /* the next reading asks for this port */
} Sample;

extern const PartKind part_samples;

/* By PortId. The first is NULL if counters were never read live. */
const Sample *fabric_samples(const Fabric *fabric);
Sample *fabric_edit_samples(Fabric *fabric);

/* Sets the growth and the spans of `now`, whose moments are set. Returns false if the readings
 * cannot follow from each other: a counter fell, or grew faster than any link of that rate. */
bool sample_compare(Sample *now, const Counters *after, const Sample *was, const Counters *before,
                    Rate rate);

/* NULL if the port was not read twice. Use counter_is_known on it. */
const Counters *port_growth(const Fabric *fabric, const Port *port);

/* These return false for unknown. */
bool port_xmit_gbps(const Fabric *fabric, const Port *port, double *gbps);
bool port_rcv_gbps(const Fabric *fabric, const Port *port, double *gbps);
/* The busier direction's share of the link's data rate, from 0 to 1. */
bool port_utilization(const Fabric *fabric, const Port *port, double *share);
bool port_wait_per_second(const Fabric *fabric, const Port *port, double *ticks);
/* The share of the time in which the port had data and could not send it, from 0 to 1. */
bool port_wait_share(const Fabric *fabric, const Port *port, double *share);
/* The sum over the error counters. If some are unknown it is a lower bound, and never 0. */
bool port_new_errors(const Fabric *fabric, const Port *port, uint64_t *count);
/* The time between the port's two readings of that counter. */
bool port_sample_seconds(const Fabric *fabric, const Port *port, Counter counter, double *seconds);
