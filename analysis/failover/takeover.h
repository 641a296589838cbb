/* What would happen if the master failed: which SM takes over, when, and what it changes. */
#pragma once

#include "analysis/failover/lid_manager.h"
#include "analysis/failover/pkey_manager.h"
#include "analysis/findings/area.h"

typedef struct {
    SmRef standby; /* without its files, nothing below is known */
    bool is_next;  /* it wins the election */
    Millis wait_min, wait_max;
    bool are_lids_known, are_pkeys_known;
    LidMoves lids;
    PkeyPrediction pkeys;
    Indices new_prefix; /* ports */
    bool is_prefix_known;
} Takeover;

typedef struct {
    SmRef master;
    ARRAY(Takeover) takeovers; /* in the order in which the standbys would be elected */
} Failover;

/* `sets` may be NULL. What cannot be told goes into the audit. */
Failover failover_predict(const SmFileSets *sets, Audit *audit);
void failover_free(Failover *failover);

/* The ports' hosts as a host list, and then their switches: "cn[003-004] and leaf1". */
Label owners_label(const Fabric *fabric, const Indices *ports);
