/* This host's devices as a part of a fabric. */
#pragma once

#include "topo/model/local.h"
#include "topo/model/part.h"

extern const PartKind part_local;

const LocalState *fabric_local(const Fabric *fabric);
LocalState *fabric_edit_local(Fabric *fabric);
