/* A LID for every port, such that the plan is met. Renumbering a port breaks its connections, so
 * every LID that is already right stays. */
#pragma once

#include "topo/plan/guid2lid.h"
#include "topo/plan/lid_plan.h"

/* A port that an old guid2lid file lists and the fabric lacks; its host may be off. */
typedef struct {
    const Guid2lidEntry *record;
    uint16_t lid; /* 0 if the plan has no room for it */
} AbsentPort;

typedef struct {
    uint16_t *lids; /* by PortId; set for endpoints */
    Indices order;  /* the endpoints by name, in which new LIDs were handed out */
    ARRAY(AbsentPort) absent;
    uint8_t adapter_lmc;
} LidAssignment;

/* `old` may be NULL. Every endpoint needs a GUID of its own and a class that is known. The result
 * must be freed even after a failure. */
bool lid_assignment_make(LidAssignment *result, const Fabric *fabric, const Placement *placement,
                         const Guid2lid *old, Error *error);
/* How many LIDs the port gets. */
uint32_t lid_assignment_block(const LidAssignment *assignment, const Fabric *fabric,
                              const Port *port);
uint32_t absent_port_block(const AbsentPort *absent);
void lid_assignment_free(LidAssignment *assignment);
