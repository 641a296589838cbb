/* This host's devices as a part of a fabric. */
#pragma once

#include "topo/change/changes.h"
#include "topo/model/local.h"
#include "topo/model/part.h"

extern const PartKind part_local;

const LocalState *fabric_local(const Fabric *fabric);
LocalState *fabric_edit_local(Fabric *fabric);

/* Changes in this host's devices. */
void diff_local(const LocalState *before, const LocalState *after, Diff *diff);

/* The fabric's port for one of this host's, or NULL. */
const Port *local_port_in_fabric(const Fabric *fabric, const LocalPort *port);
/* Lines of text, which the caller frees. */
Strings local_description(const Fabric *fabric);
