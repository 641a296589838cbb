/* Chooses a local port and opens it. libibumad's own choice would take an Ethernet port, or a
 * virtual function that cannot send SMPs. */
#pragma once

#include "base/error.h"
#include "mad/engine/engine.h"
#include "mad/engine/umad_ports.h"
#include "mad/session/capture.h"
#include "mad/session/replay.h"

typedef struct {
    const char *device;     /* NULL: any */
    uint8_t port;           /* 0: any */
    bool may_be_down;       /* settle for a port without a link if there is no other */
    const UmadPorts *among; /* NULL to have them listed */
    Replay *replay;         /* in place of any port; may be NULL */
    Capture *capture;       /* may be NULL */
} PortChoice;

typedef struct {
    Transport *transport;
    Engine *engine;
} Session;

/* The error says what is wrong and, on a second line, what to do. */
bool session_open(Session *session, const PortChoice *choice, const EngineOptions *options,
                  Error *error);
/* Does nothing to a zeroed or closed one. */
void session_close(Session *session);
