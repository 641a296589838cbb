#include "fuzz.h"

#include "mad/session/capture_file.h"
#include "mad/session/redact.h"
#include "mad/session/replay.h"

static bool redact(CaptureRecord *record, void *anonymizer, Error *error)
{
    (void)error;
    mad_erase_keys(record->mad);
    mad_anonymize(record->mad, anonymizer);
    return true;
}

static void anonymize(const char *path)
{
    AUTO_ANONYMIZER Anonymizer *anonymizer = anonymizer_create();
    AUTO(strings_free) Strings notes = {0};
    Error error;
    for (int pass = 0; pass < 2; pass++) {
        AUTO_INPUT Input *input = input_open(path, UINT32_MAX, &error);
        if (input && capture_read(input, redact, anonymizer, &notes, &error) && !pass)
            anonymizer_settle(anonymizer);
    }
}

/* The capture is scanned, and anonymized. */
static void fuzz_capture(const char *path, size_t count)
{
    (void)count;
    AUTO(strings_free) Strings notes = {0};
    Error error;
    Replay *replay = replay_read(path, &notes, &error);
    if (!replay)
        return;
    EngineOptions options = engine_defaults();
    options.send_limit = 20000;
    Engine *engine = engine_create(replay_transport(replay), &options);
    fabric_free(scan_fabric(engine, &(ScanRequest){.parts = PARTS_FULL}, &error));
    engine_destroy(engine);
    replay_free(replay);
    anonymize(path);
}

FUZZ_TARGET("capture", fuzz_capture)
