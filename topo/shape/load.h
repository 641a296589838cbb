/* Oversubscription: the bandwidth of hosts, against that of the cables which they share on the way
 * to the top tier. */
#pragma once

#include "topo/model/hosts.h"
#include "topo/shape/tiers.h"

/* In Gb/s. Where a source gives no rates, each link counts as 1. */
typedef struct {
    double hosts;     /* of those below the switch, as far as they come through it */
    double up;        /* 0 in the top tier */
    uint32_t uplinks; /* its cables that make up `up` */
    uint32_t chain; /* for one without uplinks, the cables from it to a switch of its tier that has
                       some */
    bool is_doubtful; /* some rates or far ends are unknown */
} Load;

/* By NodeId. The caller frees it. */
Load *loads_make(const Fabric *fabric, const Tiers *tiers);
/* To two decimals; 0 if it is unknown, or the switch has no way up. */
double load_ratio(const Load *load);
/* Whether the port is an uplink, or leads along a chain of switches toward one. */
bool port_leads_up(const Fabric *fabric, const Tiers *tiers, const Load *loads, const Port *port);
/* Adds the hosts on the switch, and on those that it leads up from. */
void add_hosts_below(HostSet *hosts, const Fabric *fabric, const Tiers *tiers, const Load *loads,
                     const Node *node);
/* That of the usual leaf's hosts, on the way to the top; 0 if unknown. */
double usual_oversubscription(const Fabric *fabric, const Tiers *tiers);
/* What a link carries in Gb/s, or 1 if its rate is unknown. */
double link_weight(const Fabric *fabric, const Port *port);
