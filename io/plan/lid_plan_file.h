/* Reads a LID plan; docs/plan.md describes the language. */
#pragma once

#include "topo/plan/lid_plan.h"

/* The caller frees the result with lid_plan_free. */
LidPlan *lid_plan_read(const char *path, Error *error);
