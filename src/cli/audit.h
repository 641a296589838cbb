/* The audit that the options ask for. Several actions show it, each in its own way. */
#pragma once

#include "src/cli/action.h"

/* Less the areas that --no-routes and --no-counters leave out. */
Areas areas_not_left_out(const Options *options, Areas areas);
Areas areas_asked_for(const Options *options);
/* What a live scan must read for those, and for the areas that join them with an input. */
Parts audit_parts(const Options *options);
AuditRequest audit_request(const Options *options, const Inputs *inputs, Areas areas);
/* Keeps only these, which can be judged on a fabric that `is_partial`. */
void audit_request_for_part(AuditRequest *request, Areas areas);
/* The hosts that --match narrows the audit to, or NULL. Beside a list, it chooses only the rows. */
const Selectors *audit_job(const Run *run);
/* The areas that judge counters by their growth during --sample. */
Areas audit_sampled_areas(const Options *options);
/* Runs it, reports it, and counts it towards the exit status. */
void run_audit(Run *run);
