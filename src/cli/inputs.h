/* The files that the shared options name. They are read before the fabric is touched. */
#pragma once

#include "io/load/diags_files.h"
#include "mad/scan/scan.h"
#include "mad/session/session.h"
#include "src/cli/option.h"

typedef struct {
    NameMap names;
    Thresholds thresholds;
    void *of_area[AREA_COUNT]; /* NULL if none was given */
    const Fabric *old;         /* for --diff */
    Strings notes;             /* what the readers passed over, for the report */
    DiagsConfig config;
    Replay *replay;   /* NULL without --replay */
    Capture *capture; /* NULL without --capture */
} Inputs;

/* Of a baseline, only the topology and `parts` need be read. */
bool inputs_read(const Options *options, Parts parts, Inputs *inputs, Error *error);
void inputs_free(Inputs *inputs);
/* Loads a fabric under the user's names, and says what was passed over. */
const Fabric *inputs_load(Inputs *inputs, const char *const *paths, size_t count, Error *error);

/* Scanning the live fabric from the command line. */
PortChoice live_port_choice(const Options *options, const Inputs *inputs);
EngineOptions live_engine_options(const Options *options, const Inputs *inputs);
/* What a snapshot, the recorder and the browser read. */
ScanRequest live_full_request(const Options *options, const Inputs *inputs);
const Fabric *live_scan(const Options *options, const Inputs *inputs, ScanRequest request,
                        Error *error);
