/* What the fuzz targets share. A file in this folder adds one with FUZZ_TARGET, and a directory of
 * that name under seeds/. */
#pragma once

#include "testing.h"

#include "report/output/output.h"

/* `path` names a file that holds the `count` bytes of input. */
typedef void FuzzTarget(const char *path, size_t count);

void fuzz_register(const char *name, FuzzTarget *target);

#define FUZZ_TARGET(name, target)                                                                  \
    __attribute__((constructor)) static void register_##target(void)                               \
    {                                                                                              \
        fuzz_register(name, target);                                                               \
    }

/* A small fabric, and an output that goes nowhere, in a format that varies with the input. */
const Fabric *fuzz_tree(void);
Output *fuzz_output(void);

/* A directory of this process's own. */
const char *fuzz_directory(void);
