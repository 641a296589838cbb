/* What the actions share in which the user chooses rows or names a node. */
#pragma once

#include "src/cli/action.h"

/* Says on standard error what the rows themselves cannot: why there are none, or not all. */
void note_selection(const Selection *selection);
/* `other` may be NULL. */
void note_if_nothing_matches(const TableQuery *query, const Fabric *fabric, const Fabric *other);

/* A name that is not found is a slip of the user's only if the whole fabric was read. */
ExitStatus status_of_not_found(const Fabric *fabric, Error *error);
/* Fails if --match was given, and fits no host of the fabric, nor of `other`, which may be NULL. */
ExitStatus require_matching_host(const Run *run, const Fabric *other, Error *error);
