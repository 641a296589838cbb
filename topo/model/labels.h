/* The words for things in the model, shared by every output. */
#pragma once

#include "topo/model/fabric.h"

Label guid_label(uint64_t guid);
/* "0x0012", and "0x0010-0x0013" if they differ. */
Label lid_label(uint32_t lid);
Label lid_range_label(uint32_t first, uint32_t last);
Label port_lids_label(const Port *port); /* or "none", or "unknown" */
/* "leaf1:21", or "leaf1:33 [1/17/1]" with a panel label. Port 0 is just the switch. */
Label port_label(const Fabric *fabric, const Port *port);
/* The same under the whole name and without the label, for values that scripts read. */
Label port_whole_label(const Fabric *fabric, const Port *port);
/* "cn007 HCA-1 (on leaf1:7)": a host is found by the switch port that it hangs on. */
Label place_label(const Fabric *fabric, const Port *port);
/* "leaf1:21 to spine2:1". */
Label cable_label(const Fabric *fabric, const Port *port);
Label hole_label(const Fabric *fabric, const Hole *hole);
Label hole_label_without_names(const Hole *hole);

/* These give NULL for what is unknown. */
const char *node_type_name(NodeType type);
const char *port_state_name(unsigned state);
const char *phys_state_name(unsigned phys_state);

const char *hole_cause_name(HoleCause cause);

/* These give 0. */
unsigned mtu_bytes(unsigned code);
unsigned vl_count(unsigned code);

static inline const char *or_unknown(const char *name)
{
    return name ? name : "unknown";
}
