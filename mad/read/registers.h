/* A device's registers, by the one carrier that is a Get; the other two read with a Set. Even so,
 * a bit in the request could clear counters: so requests are built here alone, from a port number
 * and a constant. */
#pragma once

#include "mad/engine/wire.h"
#include "topo/parts/phy.h"

/* One view of a port: a group of counters, or a page. */
typedef enum { VIEW_BIT_ERRORS, VIEW_FEC_BLOCKS, VIEW_OPERATION, VIEW_MODULE } RegisterView;

/* Registers know a port by a local number, of ten bits, or by its number in InfiniBand. */
typedef struct {
    uint16_t number;
    bool is_local;
} RegisterPort;

/* These return false for a number that names no single port. */
bool register_ask(RegisterView view, RegisterPort port, MadRequest *request);
bool register_ask_numbering(unsigned local_number, MadRequest *request);
/* PMLP, which knows ports by their local numbers only. */
bool register_ask_lanes(RegisterPort port, MadRequest *request);

/* These return false for a reply about something else. `lanes` is 0 for a port without a link. */
bool register_decode(RegisterView view, RegisterPort port, const uint8_t *data, unsigned lanes,
                     Phy *phy);
bool register_decode_numbering(unsigned local_number, const uint8_t *data, unsigned *port_number);
/* VIEW_MODULE gives the light of the module's first lanes. This puts the port's own in their place,
 * if the reply names them. */
bool register_decode_lanes(RegisterPort port, const uint8_t *data, Module *module);
/* Where in the data of a reply a module's serial number is, or 0. */
size_t register_serial_offset(uint32_t id, const uint8_t *data);
