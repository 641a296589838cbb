/* Finding what a user means by a name, NAME:PORT, a LID or a GUID. */
#pragma once

#include "base/error.h"
#include "topo/model/fabric.h"

typedef struct {
    Indices
        ports; /* endpoints, in the order of their names; or the one switch port that was named */
    uint32_t lid;    /* if that is what was given; otherwise 0 */
    bool is_address; /* a LID or a GUID, which several ports may claim */
    bool is_one;     /* the ports are those of one node, or of one host */
    bool is_list;    /* a host list or a pattern was given */
} Subject;

/* Names may be whole, short, mapped or raw, in any letter case; failing all those, the text may be
 * a host list such as gpu[01-08],oss1. False if nothing fits, with the nearest name in the error.
 * The caller frees the ports. */
bool subject_find(const Fabric *fabric, const char *text, Subject *subject, Error *error);
/* The error for a subject that had to be narrower than it is. */
void subject_is_ambiguous(const Fabric *fabric, const Subject *subject, const char *text,
                          Error *error);
