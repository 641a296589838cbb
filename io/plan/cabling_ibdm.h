/* Cabling plans as ibdm's topology files, which ibdiagnet -t reads:
 *
 *     MQM9700 leaf1
 *        P1 -4x-100G-> HCA_2 gpu1 mlx5_0/P1
 */
#pragma once

#include "base/lines.h"
#include "topo/plan/cabling_plan.h"

/* Zero all but the plan. */
typedef struct {
    CablingPlan *plan; /* the cables are of its last file */
    bool is_recognised;
    Label type, name; /* of the system whose ports follow */
} IbdmFile;

/* Until a line is a system's port, those of other kinds are passed over. */
bool ibdm_read_line(IbdmFile *file, const Line *line, Error *error);
