/* The options that opensm.conf may set. */
#pragma once

#include <stdint.h>

/* What it does to the fabric if two SMs differ in an option. */
typedef enum {
    EFFECT_NONE,      /* it concerns that SM's own process: its log, port, priority or timers */
    EFFECT_PREDICTED, /* LIDs, GIDs or P_Keys, which are predicted port by port instead */
    EFFECT_KEYS,      /* the value is never printed */
    EFFECT_ROUTES,
    EFFECT_OTHER,
} SmEffect;

typedef enum {
    VALUE_NUMBER,
    VALUE_BOOLEAN,
    VALUE_TEXT,
    VALUE_PER_SL,   /* the option is repeated, once for each service level */
    VALUE_FILE,     /* the name of a file, whose contents count */
    VALUE_GUID_SET, /* such a file, in which the order of the lines does not count */
} SmValueType;

typedef struct {
    const char *name;
    SmEffect effect;
    SmValueType type;
    const char *fallback;  /* OpenSM's default; NULL for none */
    uint64_t max;          /* of a number; OpenSM ignores a greater one */
    const char *only_with; /* a boolean option, or a routing engine, without which it is unused */
} SmOption;

/* Those of OpenSM 3.3.23, which end with a row that has no name. */
extern const SmOption sm_options[];

/* An option that OpenSM does not know, as NVIDIA's SM has many, is described as text. The result
 * borrows its name. */
SmOption sm_option(const char *name);
