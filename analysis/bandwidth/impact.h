/* What the loss of some switches, hosts or cables would do. */
#pragma once

#include "analysis/bandwidth/bandwidth.h"
#include "topo/model/hosts.h"

/* It borrows the fabric. The part that keeps the most host ports counts as the fabric afterwards.
 */
typedef struct {
    const Fabric *fabric;
    bool *unlinked;   /* by PortId: both ends of each cable that is lost */
    Indices subjects; /* the ports that were named; a whole switch is its port 0 */

    size_t cables;
    HostSet cut_off;            /* they lose every port */
    HostSet degraded;           /* they lose some */
    HostSet slowed;             /* they lose none, and their leaf loses uplinks */
    Indices sms_lost, sms_left; /* ports; both are empty if the source has no SMs */
    Indices sms_unknown; /* they stay connected, and their state is unknown; not in `sms_left` */
    bool is_master_lost;
    bool has_tables;          /* otherwise no pairs are counted */
    uint64_t pairs;           /* of the ports that remain */
    uint64_t pairs_cut;       /* they have no route until the SM sweeps */
    uint64_t pairs_unknown;   /* their route crosses something unread; not in `pairs_cut` */
    Prediction before, after; /* all-to-all among those ports, under adaptive routing */
} Impact;

Impact impact_make(const Fabric *fabric);
/* Port 0 stands for its whole switch, and any other for its cable. */
void impact_unlink(Impact *impact, const Port *port);
/* Fills in the rest, once all are unlinked. */
void impact_assess(Impact *impact);
void impact_free(Impact *impact);

/* A host is cut off, or no SM is left. */
bool impact_is_severe(const Impact *impact);
/* Whether an SM is left depends on one whose state is unknown. */
bool impact_is_undecided(const Impact *impact);
