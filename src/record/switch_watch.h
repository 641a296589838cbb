/* Asks the switches for their NodeInfo in turn, so that one that goes or comes back is noticed
 * before the next routine snapshot. Only a scan decides what has happened. */
#pragma once

#include "mad/scan/poll.h"

#define SWITCH_POLLS_MIN 4     /* in a round */
#define SWITCH_CYCLE_ROUNDS 10 /* in which every switch is asked */

typedef struct SwitchWatch SwitchWatch;

/* `ask_for_scan` is called when a switch's answer contradicts the last scan. */
SwitchWatch *switch_watch_create(void (*ask_for_scan)(void *context), void *context);
void switch_watch_destroy(SwitchWatch *watch);

void switch_watch_learn(SwitchWatch *watch, const Fabric *fabric);
/* Starts a round. One poll is under way at a time, so silent switches hold up nothing else. */
void switch_watch_poll(SwitchWatch *watch, Engine *engine);
/* After the engine has dropped its queries. */
void switch_watch_abandon_poll(SwitchWatch *watch);
/* For a switch that the last scan found gone or back: how long ago a poll last showed that it had
 * not happened yet. Negative if none did. */
Millis switch_watch_age_of_change(const SwitchWatch *watch, uint64_t guid);
