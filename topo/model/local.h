/* This host's RDMA devices, as verbs shows them. All strings are printable. */
#pragma once

#include "base/array.h"
#include "base/text.h"
#include "topo/model/rate.h"

#define NOT_REPORTED (-1)
#define PRIORITY_COUNT 8
#define BOND_MEMBERS_MAX 16

/* Snapshots store the numbers of these enums. */
typedef enum { LAYER_UNKNOWN, LAYER_INFINIBAND, LAYER_ETHERNET } LinkLayer;
typedef enum { GID_UNKNOWN, GID_IB, GID_ROCE_V1, GID_ROCE_V2 } GidType;
typedef enum { GROUP_ERRORS, GROUP_CONGESTION, GROUP_PAUSE } CounterGroup;

typedef struct {
    char name[64], firmware[64], board[64];
    char problem[200]; /* what could not be read */
    uint64_t guid;
    int64_t max_pds, max_cqs, max_cq_depth, max_qps, max_mrs; /* or NOT_REPORTED */
    bool from_umad;                                           /* verbs does not know it */
} LocalDevice;

typedef struct {
    char netdev[16];
    int32_t pfc_priorities;
} BondMember;

typedef struct {
    uint32_t device;
    uint8_t number, layer, state, phys_state, mtu_code, lmc;
    uint16_t lid, sm_lid;
    uint64_t guid;
    Rate rate;
    bool gids_read;
    int32_t pfc_priorities; /* a bit for each priority, or NOT_REPORTED */
    char netdev[32];
    char problem[200];
    /* If the net device is a bond. Its own pfc_priorities are then what all members report. */
    uint8_t member_count;
    BondMember members[BOND_MEMBERS_MAX];
} LocalPort;

typedef struct {
    uint32_t port, index;
    uint8_t address[16];
    uint8_t type;
    char netdev[32];
} LocalGid;

typedef struct {
    uint32_t port, index;
    uint16_t key; /* with the membership bit */
} LocalPkey;

typedef struct {
    uint32_t port;
    uint8_t group;
    bool reported;
    uint64_t value;
    char name[48];
} LocalCounter;

typedef struct {
    ARRAY(LocalDevice) devices;
    ARRAY(LocalPort) ports;
    ARRAY(LocalGid) gids;
    ARRAY(LocalPkey) pkeys;
    ARRAY(LocalCounter) counters;
} LocalState;

void local_free(LocalState *local);
/* Whether every device and port could be read. */
bool local_is_complete(const LocalState *local);
/* "mlx5_0:1". */
Label local_port_label(const LocalState *local, const LocalPort *port);
const char *link_layer_name(LinkLayer layer); /* NULL if unknown */
const char *gid_type_name(GidType type);      /* NULL if unknown */
Label gid_label(const LocalGid *gid);
/* The IP address that a RoCE GID stands for; empty for InfiniBand. */
Label gid_ip_label(const LocalGid *gid);
/* The entry to use for RoCE v2: IPv4, or else routable IPv6, or else link-local. May be NULL. */
const LocalGid *local_best_roce_gid(const LocalState *local, uint32_t port);
/* "3,4", or "none". */
Label priorities_label(int32_t mask);
/* "eth0: 3,4; eth1: not reported", or empty if the port is no bond. */
Label members_pfc_label(const LocalPort *port);

/* The result of the RDMA self-test, which mad/local/selftest.h runs. */
typedef enum { STEP_OK, STEP_FAILED, STEP_SKIPPED } StepStatus;

typedef struct {
    char device[64];
    uint8_t port;
    const char *name;
    StepStatus status;
    Label detail;
    const char *remedy; /* NULL unless it failed */
} SelftestStep;

typedef ARRAY(SelftestStep) SelftestSteps;
