/* Departures from a baseline in words, for the check and for the recorder's incidents. */
#pragma once

#include "analysis/compare/absence.h"

/* "spine2 is gone, with 12 cables". */
Label departure_label(const Departures *departures, const Departure *departure);
