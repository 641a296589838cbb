/* What infiniband-diags print on standard error. Where that was saved with a dump, it tells which
 * part of the dump is missing or made up: the tools go on, and exit with 0. */
#pragma once

#include "base/lines.h"
#include "topo/model/fabric.h"

#define PATH_HOPS_MAX 63

/* A query of the tool's discovery that failed. */
typedef struct {
    char *where; /* "FILE:LINE" */
    bool was_refused, has_path;
    uint16_t attribute; /* 0 if the message does not say */
    uint32_t modifier;
    uint8_t hop_count, hops[PATH_HOPS_MAX];
} FailedQuery;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(FailedQuery) queries;
    size_t
        explained; /* those from here on are libibmad's, and the next line may tell their cause */
    uint32_t harmless_line; /* of the first message that takes nothing from the dump */
} ToolMessages;

/* Where a message starts in the line, or NULL. With 2>&1 it lands wherever the last block of
 * output ended, mostly inside a line. */
const char *tool_message_find(const char *text);
/* For "SubnGet(LFT) failed". `guid` is 0 if the message does not name the switch. */
bool tool_message_lost_block(const char *message, uint64_t *guid, uint32_t *block);
void tool_messages_add(ToolMessages *messages, const char *message, const Line *line);
/* Empties `from`. */
void tool_messages_move(ToolMessages *to, ToolMessages *from);
/* Turns what the tool could not read into holes, and forgets what it printed in their place. */
void tool_messages_apply(const ToolMessages *messages, Fabric *fabric);
void tool_messages_free(ToolMessages *messages);
