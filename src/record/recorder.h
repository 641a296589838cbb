/* The flight recorder: polls the SMs every interval, and scans when they give it a reason to. */
#pragma once

#include "mad/scan/scan.h"
#include "mad/session/session.h"
#include "src/record/outbox.h"

typedef struct {
    const char *directory;
    Millis interval;
    Millis duration;          /* 0: until stopped */
    Millis snapshot_interval; /* 0: as often as keeps scanning below 1% of the time, at most each
                                 minute */
    uint64_t budget_bytes;
    PortChoice port;
    EngineOptions engine; /* its stop flag ends the recording */
    ScanRequest scan;
    int print_fd; /* where events go as they happen */
    EventFormat *print_format;
} RecorderOptions;

typedef enum { RECORDED, RECORD_NO_FABRIC, RECORD_CANNOT_WRITE, RECORD_REFUSED } RecorderResult;

RecorderResult recorder_run(const RecorderOptions *options, Error *error);
