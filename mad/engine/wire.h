/* The layout of management datagrams. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MAD_BYTES 256
#define MAD_HEADER_BYTES 24
#define MAD_DATA_OFFSET 64 /* in SMPs and PMA datagrams; no class has a longer header */
#define PAYLOAD_BYTES 64
#define PATH_HOPS_MAX 63
#define LID_PERMISSIVE 0xFFFF
#define ALL_PORTS 0xFF
#define GSI_QP 1
#define GSI_QKEY 0x80010000U
#define PKEY_DEFAULT_FULL 0xFFFF
#define PKEY_DEFAULT_LIMITED 0x7FFF

/* The management classes that can be asked. All but the first are LID-routed. */
typedef enum { MAD_SMP, MAD_PMA, MAD_SA, MAD_VENDOR, MAD_SMP_BY_LID, MAD_CLASS_COUNT } MadClass;

/* Their numbers on the wire. */
enum {
    CLASS_SUBNET = 0x01,
    CLASS_SA = 0x03,
    CLASS_PERFORMANCE = 0x04,
    CLASS_VENDOR = 0x0A,
    CLASS_DIRECTED = 0x81
};

typedef struct {
    uint8_t number, version;
    uint8_t data_offset;
    bool is_smp; /* it carries the M_Key, and goes to QP 0 */
} ClassLayout;

extern const ClassLayout class_layouts[MAD_CLASS_COUNT];

enum { METHOD_GET = 0x01, METHOD_GET_RESPONSE = 0x81 };
/* Bits 2 to 4 of a status are one code. Its high byte is the class's own. */
enum {
    STATUS_BUSY = 0x01,
    STATUS_CODE = 0x1C,
    STATUS_BAD_VERSION = 0x04,
    STATUS_UNSUPPORTED = 0x0C,
    STATUS_BAD_VALUE = 0x1C
};

enum {
    ATTR_NODE_DESCRIPTION = 0x10,
    ATTR_NODE_INFO = 0x11,
    ATTR_SWITCH_INFO = 0x12,
    ATTR_GUID_INFO = 0x14,
    ATTR_PORT_INFO = 0x15,
    ATTR_PKEY_TABLE = 0x16,
    ATTR_LANE_MAP = 0x17,
    ATTR_LINEAR_TABLE = 0x19,
    ATTR_MULTICAST_TABLE = 0x1B,
    ATTR_SM_INFO = 0x20,
    ATTR_PORT_INFO_EXTENDED = 0x33,
    ATTR_GENERAL_INFO_SMP = 0xFF17,
    ATTR_ADAPTIVE_ROUTING = 0xFF20,
    ATTR_VENDOR_PORT_INFO = 0xFF90,
    ATTR_VIRTUALIZATION = 0xFFB0,
};
enum { ATTR_PATH_RECORD = 0x35 };                        /* of the SA */
enum { ATTR_GENERAL_INFO = 0x17, ATTR_REGISTER = 0x51 }; /* in the vendor's class */
enum {
    PMA_CLASS_PORT_INFO = 0x01,
    PMA_COUNTERS = 0x12,
    PMA_COUNTERS_EXTENDED = 0x1D,
    PMA_EXTENDED_SPEEDS = 0x1F
};
#define PMA_PORT_SELECT 1 /* the byte of a counter attribute that names the port */

/* The exit port at each hop. */
typedef struct {
    uint8_t hops;
    uint8_t ports[PATH_HOPS_MAX];
} DirectedPath;

/* False, and nothing changes, if the path is full. */
bool path_extend(DirectedPath *path, uint8_t port);

/* What to ask, and whom. There is no method to choose: only Gets can be built. */
typedef struct {
    MadClass mad_class;
    DirectedPath path; /* for MAD_SMP */
    uint16_t lid;      /* for the other classes */
    uint16_t attribute;
    uint32_t modifier;
    uint64_t component_mask; /* for the SA: which fields of the payload must match */
    /* The start of the request's data, whose rest is zero. Fill in index fields only: on some
     * vendor attributes another bit clears counters, even in a Get. */
    uint8_t payload[PAYLOAD_BYTES];
} MadRequest;

/* Big-endian fields of up to 8 bytes. */
void wire_put(uint8_t *at, uint64_t value, unsigned bytes);
uint64_t wire_get(const uint8_t *at, unsigned bytes);

void wire_build_get(uint8_t mad[MAD_BYTES], const MadRequest *request, uint32_t tid,
                    uint64_t m_key);
/* The reverse, for a Get of one of our classes that went to `lid`. */
MadRequest wire_parse_get(const uint8_t mad[MAD_BYTES], uint16_t lid);
/* The low half only: the kernel overwrites the other. */
uint32_t wire_tid(const uint8_t *mad);
void wire_set_tid(uint8_t *mad, uint32_t tid);
uint16_t wire_attribute(const uint8_t *mad);
uint32_t wire_modifier(const uint8_t *mad);
/* MAD_CLASS_COUNT if it is none of ours. */
MadClass wire_class(const uint8_t *mad);
/* Without the direction bit of directed routes. */
uint16_t wire_status(const uint8_t *mad);
bool wire_is_about(const uint8_t *mad, const MadRequest *request);
bool wire_is_response(const uint8_t *mad);
/* Of one of our classes. */
bool wire_is_get(const uint8_t *mad);
