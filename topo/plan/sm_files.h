/* Copies of the files of one subnet manager. */
#pragma once

#include "topo/plan/guid2lid.h"
#include "topo/plan/partition_plan.h"
#include "topo/plan/sm_config.h"

/* A file that opensm.conf names, or that OpenSM looks for by default, and that it would read. */
typedef struct {
    const SmOption *option;
    char *path;      /* of the copy; printable */
    bool is_missing; /* opensm.conf names it and there is no copy, so its contents are unknown */
    uint64_t digest; /* without comments, blanks and letter case; 0 if that leaves nothing */
} SmFile;

typedef struct {
    char *host;      /* as the user named it */
    char *directory; /* printable */
    SmConfig config;
    Guid2lid guid2lid; /* its `file` is NULL if there is no copy */
    ARRAY(SmFile) named;
    PartitionPlan *partitions; /* what OpenSM would apply; NULL if that is unknown */
} SmFiles;

typedef ARRAY(SmFiles) SmFileSets;

/* NULL if the SM reads no file for this option. */
static inline const SmFile *sm_file_for(const SmFiles *files, const SmOption *option)
{
    ARRAY_EACH (const SmFile, file, files->named)
        if (file->option == option)
            return file;
    return NULL;
}
