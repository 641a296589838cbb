/* The subnet managers. */
#pragma once

#include "topo/model/part.h"

typedef enum { SM_INACTIVE, SM_DISCOVERING, SM_STANDBY, SM_MASTER, SM_UNKNOWN } SmState;

/* A port that claims to be a subnet manager. */
typedef struct {
    PortId port;
    uint8_t state; /* SM_UNKNOWN if it did not answer */
    uint8_t priority;
    uint32_t activity;
} Sm;

typedef ARRAY(Sm) Sms;

extern const PartKind part_sms;

/* In the order of their ports. */
const Sms *fabric_sms(const Fabric *fabric);
Sms *fabric_edit_sms(Fabric *fabric);
/* The master with the highest priority, or NULL. */
const Sm *fabric_master(const Fabric *fabric);
size_t fabric_master_count(const Fabric *fabric);
const char *sm_state_name(SmState state); /* NULL if unknown */
/* "master, priority 14", or "no answer". */
Label sm_label(const Sm *sm);
