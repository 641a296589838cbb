/* Ways to pick ports: a name pattern, re:REGEX, guid:GUID or type:TYPE. */
#pragma once

#include "base/error.h"
#include "topo/model/fabric.h"

#include <regex.h>

typedef enum {
    SELECT_PATTERN,
    SELECT_REGEX,
    SELECT_GUID,
    SELECT_TYPE,
    SELECT_AGGREGATION
} SelectorKind;

typedef struct {
    SelectorKind kind;
    char *text;     /* as written, without quotes */
    uint64_t value; /* the GUID or NodeType */
    regex_t *regex;
} Selector;

typedef ARRAY(Selector) Selectors;

/* Adds the selectors of a comma-separated list. Those before a bad one stay in `selectors`. */
bool selectors_parse(Selectors *selectors, const char *list, Error *error);
void selectors_free(Selectors *selectors);

typedef enum { MATCH_NO, MATCH_YES, MATCH_UNKNOWN } Match;

/* The forms of a node's name that a selector is tried on. */
#define NAMES_WHOLE (NAME_WHOLE | NAME_FIRST_WORD)
#define NAMES_SHORT_TOO (NAMES_WHOLE | NAME_SHORT | NAME_SHORT_WORD)

bool selector_needs_name(const Selector *selector);
/* MATCH_UNKNOWN if it needs a name that could not be read. */
Match selector_match(const Selector *selector, const Fabric *fabric, const Port *port,
                     NameForms forms);
bool selector_match_text(const Selector *selector, const char *text);
