/* --replay: a transport that answers from a capture, on the capture's clock. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "mad/engine/transport.h"

typedef struct Replay Replay;

Replay *replay_read(const char *path, Strings *notes, Error *error);
/* Borrows the replay. Closing it does nothing. */
Transport *replay_transport(Replay *replay);
void replay_free(Replay *replay); /* accepts NULL */
