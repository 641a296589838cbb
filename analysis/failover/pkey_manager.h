/* The P_Key tables that an SM would program, against those that the ports have. */
#pragma once

#include "topo/plan/sm_files.h"

/* One partition, in which one port's membership changes. */
typedef struct {
    PortId port;
    uint16_t pkey;
    Membership before, after;
    uint32_t line; /* of partitions.conf; 0 if no line gives or defines it */
} PkeyMove;

typedef struct {
    ARRAY(PkeyMove) moves;
    Indices self_moves; /* ports that change only because SELF is another port */
    uint32_t unknown;   /* ports whose present table is not known */
} PkeyPrediction;

/* An SM's port, and its files. Either may be NULL for the master. */
typedef struct {
    const Port *port;
    const SmFiles *files;
} SmRef;

/* Where a table was not read, it is taken to be what the master's files give. */
PkeyPrediction pkey_manager_predict(const Fabric *fabric, SmRef master, SmRef standby);
void pkey_prediction_free(PkeyPrediction *prediction);
