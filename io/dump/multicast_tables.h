/* Multicast tables from ibroute -M, dump_fts -M and opensm.mcfdbs. */
#pragma once

#include "io/dump/dump.h"

typedef struct {
    uint16_t lid;
    uint8_t port;
} GroupExit;

typedef struct {
    NodeReference owner;
    char *where; /* "FILE:LINE" of its heading */
    ARRAY(GroupExit) exits;
    bool is_partial; /* it may lack entries */
} MulticastTable;

/* The tables of all files so far. A zeroed set is empty. */
typedef struct {
    ARRAY(MulticastTable) tables;
    Map lost; /* the GUIDs of switches of which the tool failed to read a block */
    Strings complaints;
    size_t exit_count;
    /* Where the last of OpenSM's dumps ended. These leave out the switches that have no entry. */
    struct {
        bool exists, rises, rises_swapped; /* the order of its GUIDs; see may_follow_dump */
        uint64_t last_guid;
        uint32_t last_exit; /* MLID and port, as exit_order gives them */
    } dump;
    struct OpenGroups {
        enum { IN_NO_GROUPS, IN_MARKED_GROUPS, IN_MASKED_GROUPS, IN_OPENSM_GROUPS } place;
        const char *file;
        uint64_t named_switch; /* by the line before, if that may begin a table of OpenSM's */
        uint32_t last_line, last_lid, listed;
        bool recognised; /* the file in hand has a table */
    } open;
} MulticastSet;

/* LINE_FATAL at the limit on entries or tables. */
Reading multicast_read_line(MulticastSet *set, const Line *line);
/* Takes note of a message of the tool's, if it is about a multicast table. */
void multicast_take_message(MulticastSet *set, const char *message);
/* Returns whether the file had a table. */
bool multicast_end_file(MulticastSet *set);
/* Gives the fabric its part, with a hole for each table that the files lack or leave in doubt. */
void multicast_attach(const MulticastSet *set, Fabric *fabric);
void multicast_free(MulticastSet *set);
