/* Names and cables for what the logs give by GUID or directed path, from fabrics of other times. */
#pragma once

#include "topo/model/names.h"

#define RESOLVER_FABRICS_MAX 6

/* All is borrowed. The fabrics are asked in their order. */
typedef struct {
    const Fabric *fabrics[RESOLVER_FABRICS_MAX];
    size_t count;
    const NameMap *names; /* may be NULL */
    /* What the logs tell, which logs_digest adds to its copy. */
    NameMap logged;
    Map switches; /* by GUID, those that reported a link's change of state */
} NameResolver;

/* A port in one of the fabrics; both are NULL if there is none. */
typedef struct {
    const Fabric *fabric;
    const Port *port;
    bool is_beyond; /* a path leaves by this port, to where the fabric has nothing */
} ResolvedPort;

/* By port GUID or, failing that, node GUID. */
ResolvedPort resolver_find(const NameResolver *resolver, uint64_t guid);
ResolvedPort fabric_follow(const Fabric *fabric, const Port *origin, const char *path);
/* The end of a directed path like "0,1,13" from the port with this GUID. */
ResolvedPort resolver_follow(const NameResolver *resolver, uint64_t origin, const char *path);

/* The GUID of the node, if it is known, or else the one given. */
uint64_t resolver_node_guid(const NameResolver *resolver, uint64_t guid);
/* "cn007 HCA-1"; without a fabric, the log's description, which may be empty, and the GUID. */
Label resolver_name(const NameResolver *resolver, uint64_t guid, const char *description);
/* The same with the switch port that a host hangs on. */
Label resolver_place(const NameResolver *resolver, uint64_t guid, const char *description);
/* The name of the host that has this adapter, or nothing. */
Label resolver_host(const NameResolver *resolver, uint64_t guid);
bool resolver_is_switch(const NameResolver *resolver, uint64_t guid);
