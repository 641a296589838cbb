#include "fuzz.h"

#include "io/load/diags_files.h"

static void fuzz_settings(const char *path, size_t count)
{
    (void)count;
    Thresholds thresholds = {0};
    DiagsConfig config = {0};
    Strings warnings = {0};
    Error error;
    diags_read_thresholds(path, &thresholds, &warnings, &error);
    diags_read_config(path, &config, &warnings, &error);
    strings_free(&warnings);
}

FUZZ_TARGET("settings", fuzz_settings)
