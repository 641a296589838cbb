/* What each node says of its firmware, and of the features that run on it. */
#pragma once

#include "topo/model/part.h"

/* Snapshots store the numbers of these enums. */
typedef enum { FEATURE_UNKNOWN, FEATURE_OFF, FEATURE_ON } Feature;

/* Why a node has no version. */
typedef enum {
    NO_VERSION_NOT_ASKED, /* no query is known for its make */
    NO_VERSION_UNSUPPORTED,
    NO_VERSION_SILENT, /* or it was spared, after silence from others of its model */
    NO_VERSION_COUNT,
} NoVersionReason;

/* Whether the node announces that a Get can read its registers. */
typedef enum { REGISTERS_NOT_OFFERED, REGISTERS_OFFERED, REGISTERS_UNKNOWN } RegisterAccess;

/* Whether a VS_Key may protect the vendor's class. Gets without it may count as violations. */
typedef enum {
    VS_KEY_NOT_ANNOUNCED,
    VS_KEY_SUPPORTED,
    VS_KEY_SUSPECTED, /* a node of its model that supports one was silent */
} VsKey;

typedef struct {
    uint32_t major, minor, patch; /* all 0 if unknown */
} Version;

/* A zeroed one knows nothing. */
typedef struct {
    Version version;
    uint8_t no_version;                       /* a NoVersionReason */
    char psid[40];                            /* names the board; printable, and empty if unknown */
    uint32_t uptime_seconds;                  /* 0 if unknown */
    uint8_t adaptive_routing, virtualization; /* each a Feature */
    uint8_t registers; /* a RegisterAccess; only a scan needs it, and it is not stored */
    uint8_t vs_key;    /* a VsKey; likewise */
} Firmware;

extern const PartKind part_firmware;

/* Never NULL. */
const Firmware *node_firmware(const Fabric *fabric, const Node *node);
Firmware *firmware_edit(Fabric *fabric, const Node *node);
/* An aggregation node has none: it is a function of its switch's. */
bool node_has_own_firmware(const Node *node);

bool version_is_known(Version version);
int version_order(Version a, Version b);
/* "20.39.1002", or empty. */
Label version_label(Version version);
/* "12 d 3 h". */
Label uptime_label(uint32_t seconds);
/* "on", "off" or NULL. */
const char *feature_name(Feature feature);
