/* --ignore: findings that the user knows about. */
#pragma once

#include "analysis/findings/finding.h"
#include "topo/select/selector.h"

typedef struct {
    const Rule *rule;
    Selectors selectors; /* empty: every finding of the rule */
} Waiver;

typedef ARRAY(Waiver) Waivers;

/* `selectors` is a list with commas, or NULL. */
bool waivers_add(Waivers *waivers, const Rule *rule, const char *selectors, Error *error);
void waivers_free(Waivers *waivers);
void findings_waive(Findings *findings, const Fabric *fabric, const Waivers *waivers);

/* A waiver that waives nothing is misspelt, or would hide the fault if that came back. */
void waiver_remark_if_idle(const Waiver *waiver, const Fabric *fabric, const Findings *findings,
                           Strings *remarks);
