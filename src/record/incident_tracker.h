/* Decides what a run of scans means: when an incident opens, when routes break and converge, when
 * it is over, and when to scan next. It touches neither the fabric nor the disk. */
#pragma once

#include "src/record/analysis.h"
#include "src/record/watch.h"

typedef struct {
    void (*emit)(void *context, Event event); /* takes the event */
    void *context;
    Millis interval;

    char snapshot[SNAPSHOT_NAME_BYTES]; /* the newest that was written */
    char before[SNAPSHOT_NAME_BYTES];   /* the last from before the present incident, or the next */
    bool in_incident, routes_may_have_changed;
    bool has_sm_in_doubt; /* at the last scan, an SM was in doubt */
    unsigned scans_since_alarm;
    Millis last_scan_started, closed_at;
    bool broken; /* as last reported */
    uint64_t pairs_broken;
    size_t holes_when_broken;
    bool is_settling; /* the last scan was sound, and the next may confirm it */
    Millis settled_since, settled_at;
} IncidentTracker;

/* Opens an incident if none is open, and starts the search for sound routes afresh. */
void incident_tracker_alarm(IncidentTracker *tracker, Millis time, const char *reason);
/* `alarmed`: the SMs changed after the scan began. */
void incident_tracker_scan(IncidentTracker *tracker, const Analysis *analysis, SmView sms,
                           bool alarmed, Millis period);
/* The time of day has jumped by so much. */
void incident_tracker_shift_clock(IncidentTracker *tracker, Millis step);
/* How long to wait after a scan that took `took`, given the routine period. */
Millis incident_tracker_pause(const IncidentTracker *tracker, Millis took, Millis period);
