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
/* Marks the findings that are waived. A waiver that matches none is misspelt, or would hide the
 * fault if that came back, so it gets a remark if `was_checked` holds for its index. That
 * array may be NULL. */
void findings_waive(Findings *findings, const Waivers *waivers, const bool *was_checked,
                    Strings *remarks);
