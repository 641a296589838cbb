/* The LIDs that OpenSM gives out when it leaves the standby state. */
#pragma once

#include "topo/model/fabric.h"
#include "topo/plan/sm_files.h"

typedef enum {
    MOVE_REASSIGNED, /* reassign_lids */
    MOVE_RECORDED,   /* guid2lid has another LID for the port */
    MOVE_DISPLACED,  /* guid2lid gives the port's LID to another */
    MOVE_LMC,
    MOVE_DUPLICATE, /* another port has the same LID now */
    MOVE_REASON_COUNT,
} MoveReason;

/* A port whose base LID or LMC changes. */
typedef struct {
    PortId port;
    uint16_t lid; /* 0 if none is free */
    uint8_t lmc;
    MoveReason reason;
    uint32_t line; /* of guid2lid, if a record is the reason */
} LidMove;

typedef ARRAY(LidMove) LidMoves;

/* Whether the SM reads its guid2lid when it takes over. Otherwise it starts with an empty one. */
bool sm_honours_guid2lid(const SmConfig *config);
/* The first record that shares a LID with an earlier one, or NULL. Which of the two OpenSM keeps
 * depends on its hash table. */
const Guid2lidEntry *guid2lid_first_overlap(const Guid2lid *guid2lid);
/* `own` is the SM's port. The caller frees the result. */
LidMoves lid_manager_predict(const Fabric *fabric, const Port *own, const SmFiles *files);
