/* The cabling audit in words. */
#pragma once

#include "analysis/cabling/faults.h"

/* What is wrong. With `suggests_names`, a name that matches no node comes with the nearest. */
Label fault_label(const Cabling *cabling, const CablingFault *fault, bool suggests_names);
/* What to do about it, after the verb that fault_action gives. */
Label fault_job_label(const Cabling *cabling, const CablingFault *fault);
/* "connect", "move", "swap", "replace" or "remove"; NULL if a crew can do nothing. */
const char *fault_action(const CablingFault *fault);
/* "5,418 planned: 5,414 correct, 2 wrong, 2 missing, 0 unverified; 107 unplanned". */
Label cabling_label(const Cabling *cabling);
