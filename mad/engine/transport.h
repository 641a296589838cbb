/* What the engine needs from the world: a way to send and receive datagrams, and a clock. */
#pragma once

#include "base/clock.h"
#include "mad/engine/wire.h"

typedef enum {
    RECEIVED_NOTHING,
    RECEIVED_DATAGRAM,
    RECEIVED_TIMEOUT,    /* the header of a request that the kernel gave up on */
    RECEIVED_UNCAPTURED, /* the header of a request that a replayed capture lacks */
    RECEIVED_FAILURE,    /* the port is gone for good */
} Received;

typedef struct Transport Transport;

struct Transport {
    /* Sends once, without retries. `lid` is LID_PERMISSIVE for a directed route. */
    bool (*send)(Transport *self, const uint8_t mad[MAD_BYTES], uint16_t lid, uint32_t timeout_ms);
    /* May return early with nothing. `wait_ms` is at least 1. */
    Received (*receive)(Transport *self, uint8_t mad[MAD_BYTES], uint32_t wait_ms);
    uint64_t (*now_us)(Transport *self);
    void (*close)(Transport *self);
    char device[64];
    uint8_t port;
    bool is_limited_member; /* of the default partition, in which all but SMPs are sent */
    bool is_replay;         /* its clock is then the capture's time of day */
    char host[65];          /* of a replay */
};

/* Where and when the fabric is seen. */
Label transport_host(const Transport *transport);
Millis transport_time(Transport *transport);
