/* --capture: writes down what passes a transport. */
#pragma once

#include "base/error.h"
#include "mad/engine/transport.h"

typedef struct Capture Capture;

/* An anonymous capture is written to `path` only when it is closed, since pseudonyms are given to
 * all names at once. */
Capture *capture_open(const char *path, bool is_anonymous, Error *error);
/* A transport that owns `port`, and borrows the capture. Only one may be open at a time. */
Transport *capture_tap(Capture *capture, Transport *port);
/* False if the file is not whole. Accepts NULL. */
bool capture_close(Capture *capture, Error *error);
