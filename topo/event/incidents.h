/* The incidents that a timeline's events add up to. */
#pragma once

#include "topo/event/timeline.h"

/* Pointers are into the timeline, and NULL where it has no such event. */
typedef struct {
    size_t first, end; /* its events */
    const Event *opened, *closed;
    const Event *lost, *elected; /* the first loss, and the election that ended the last */
    const Event *broken, *worst, *converged;
    const Event *gave_up, *subnet_up; /* what logs report of the standby, and of its first sweep */
    const Event *gap;
    const Event *two_masters, *one_master;  /* the second ends what the first began */
    const Event *switch_lost, *switch_back; /* the first that was lost; it may be back long after */
    bool is_recorded;                       /* not known from logs alone */
    const Event *before, *after;            /* they name the snapshots */
} Incident;

typedef ARRAY(Incident) Incidents;

/* Incidents of several sources that overlap are one. The timeline is sorted, and must outlive the
 * result. */
Incidents timeline_incidents(const Timeline *timeline);
