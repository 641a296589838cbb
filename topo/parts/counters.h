/* A port's performance counters. */
#pragma once

#include "base/text.h"
#include "topo/model/part.h"

/* Snapshots store these numbers: add at the end only. */
typedef enum {
    COUNTER_SYMBOL_ERRORS,
    COUNTER_LINK_RECOVERIES,
    COUNTER_LINK_DOWNED,
    COUNTER_RCV_ERRORS,
    COUNTER_RCV_REMOTE_ERRORS,
    COUNTER_RELAY_ERRORS,
    COUNTER_XMIT_DISCARDS,
    COUNTER_XMIT_CONSTRAINT,
    COUNTER_RCV_CONSTRAINT,
    COUNTER_LINK_INTEGRITY,
    COUNTER_BUFFER_OVERRUNS,
    COUNTER_VL15_DROPPED,
    COUNTER_XMIT_WAIT,
    COUNTER_XMIT_BYTES,
    COUNTER_RCV_BYTES,
    COUNTER_XMIT_PACKETS,
    COUNTER_RCV_PACKETS,
    COUNTER_COUNT,
} Counter;

/* The counters before these are errors, and have thresholds, respectively. */
#define ERROR_COUNTER_COUNT COUNTER_XMIT_WAIT
#define THRESHOLD_COUNTER_COUNT COUNTER_XMIT_BYTES

/* Where a switch counts a packet that it cannot forward: on its way in, or out. */
typedef enum { DROP_RELAY, DROP_DISCARD, DROP_KINDS } DropKind;

/* This process's unanswered queries that may have been dropped at a port. */
typedef struct {
    uint32_t total;
    uint32_t pending; /* of those, how many the counter may not show yet */
} OwnDrops;

typedef struct {
    uint64_t value[COUNTER_COUNT];
    uint32_t known, saturated; /* a bit for each Counter */
    OwnDrops own[DROP_KINDS];  /* snapshots do not keep these */
} Counters;

typedef struct {
    const char *key;  /* in JSON and CSV */
    const char *name; /* in the specification and in infiniband-diags */
} CounterNames;

const CounterNames *counter_names(Counter counter);
bool counter_is_known(const Counters *counters, Counter counter);
bool counter_is_saturated(const Counters *counters, Counter counter);
void counter_set(Counters *counters, Counter counter, uint64_t value, bool saturated);
/* "SymbolErrorCounter 65,535 (saturated)". */
Label counter_reading(const Counters *counters, Counter counter);
uint64_t counters_error_total(const Counters *counters);
/* A counter that fell was cleared, so all that it holds is new. What this process's own queries
 * can account for is not. */
uint64_t counter_growth(const Counters *before, const Counters *now, Counter counter);
/* Own drops that the counters now show are no longer pending. */
void counters_settle_own_drops(const Counters *before, Counters *now);

/* A counter is reported when it is above its threshold. */
typedef struct {
    uint64_t limit[THRESHOLD_COUNTER_COUNT];
    bool
        wait_is_absolute; /* the user chose PortXmitWait's limit: do not weigh it against traffic */
} Thresholds;

Thresholds thresholds_default(void);

/* The first holds all counters. The second only says that those of traffic are among them. */
extern const PartKind part_errors, part_traffic;

bool fabric_has_counters(const Fabric *fabric);
/* NULL if they were not read. */
const Counters *port_counters(const Fabric *fabric, const Port *port);
/* By PortId. */
Counters *fabric_edit_counters(Fabric *fabric);
void code_counters(Codec *codec, Counters *counters);

/* How many bytes the port could have sent in one tick of PortXmitWait; 0 if that is not known. */
unsigned port_bytes_per_wait_tick(const Fabric *fabric, const Port *port);
