/* What explains several changes at once: a switch that came or went with all that hangs on it, two
 * cables that changed places, or a host that was moved. */
#pragma once

#include "topo/change/changes.h"

typedef struct {
    /* Its text is told in place of all its changes under this kind. If that is NULL, it is told in
     * place of the change `head` and of its cables. */
    const char *kind;
    uint32_t head;
    char *text;
} Cause;

typedef struct {
    ARRAY(Cause) all;
    uint32_t *of; /* by change: an index into `all`, or NONE */
} Causes;

#define KIND_SWAPPED "link-swapped"
#define KIND_MOVED "link-moved"

/* The changes are those between these two. */
Causes causes_find(const Fabric *before, const Fabric *after, const Changes *changes);
void causes_free(Causes *causes);
const Cause *change_cause(const Causes *causes, size_t change); /* may be NULL */
/* Its subject's port in whichever of the two has it, port 0 for a whole node; or NULL. */
const Port *change_port(const Fabric *before, const Fabric *after, const Change *change,
                        const Fabric **fabric);
