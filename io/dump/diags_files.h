/* The settings that fabscan shares with infiniband-diags. site_files.h reads them from their files.
 */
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
