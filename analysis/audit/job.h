/* Narrows an audit to what limits some hosts. */
#pragma once

#include "analysis/findings/area.h"

/* Gives each finding its scope, and drops those that lie elsewhere. It follows
 * findings_find_causes, and keeps a cause together with its effects. Only holes in `needs` count.
 */
void audit_narrow_to_job(Audit *audit, Parts needs);
