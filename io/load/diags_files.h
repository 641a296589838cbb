/* The configuration files of infiniband-diags, which sites already have. Whatever those tools get
 * past must not stop fabscan, so a doubtful line is a warning. */
#pragma once

#include "base/error.h"
#include "topo/model/names.h"
#include "topo/parts/counters.h"

/* What ibdiag.conf sets; 0 or empty where it says nothing. */
typedef struct {
    char device[64];
    uint8_t port;
    uint32_t timeout_ms;
    uint64_t m_key;
    bool no_vendor_attributes;
} DiagsConfig;

/* As strtoull with base 0 reads it, since the same key must work in both tools. */
bool m_key_parse(const char *text, uint64_t *key);

/* `named` is the user's file, or NULL for the usual one, if there is one. These fail only if a
 * named file cannot be read at all. */
bool diags_read_names(const char *named, NameMap *map, Strings *warnings, Error *error);
bool diags_read_thresholds(const char *named, Thresholds *thresholds, Strings *warnings,
                           Error *error);
bool diags_read_config(const char *named, DiagsConfig *config, Strings *warnings, Error *error);
