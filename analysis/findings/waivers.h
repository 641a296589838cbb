/* --ignore: findings that the user knows about. */
#pragma once

#include "analysis/findings/finding.h"
#include "topo/select/selector.h"

typedef struct Waiver {
    const Rule *rule;
    Selectors selectors;    /* empty: every finding of the rule */
    char *reason;           /* printable; may be NULL */
    char until[DATE_BYTES]; /* its last day, in local time; may be empty */
} Waiver;

typedef ARRAY(Waiver) Waivers;

/* Cuts the notes off a waiver's text: ` until 2027-01-05` and then ` "reason"`, each optional. They
 * go into `waiver`, which the caller then hands to waivers_add. */
bool waiver_take_notes(char *text, Waiver *waiver, Error *error);
/* Takes the waiver, also on failure. `selectors` is a list with commas, or NULL. */
bool waivers_add(Waivers *waivers, Waiver waiver, const char *selectors, Error *error);
void waivers_free(Waivers *waivers);
bool waiver_has_expired(const Waiver *waiver, const char *today);
/* Marks the findings that are waived. A waiver that has expired gets a remark instead, if
 * `was_checked` holds for its index. So does one that matches no finding: it is misspelt, or would
 * hide the fault if that came back. That array may be NULL. */
void findings_waive(Findings *findings, const Waivers *waivers, const bool *was_checked,
                    Strings *remarks);
/* " (RMA 8812, until 2027-01-05)", or nothing. `waiver` may be NULL. */
Label waiver_notes_label(const Waiver *waiver);
