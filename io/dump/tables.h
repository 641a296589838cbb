/* Forwarding tables from ibroute, dump_fts, dump_lfts, opensm-lfts.dump and opensm.fdbs. */
#pragma once

#include "io/dump/dump.h"

typedef struct {
    NodeReference owner;
    Lft lft;          /* nothing is known above its size */
    char *where;      /* "FILE:LINE" of its heading */
    uint32_t first;   /* the lowest LID that was asked for */
    bool reaches_top; /* it is not cut short, though it may have been asked for a range */
} DumpedTable;

/* A block that the tool failed to read. It prints the last block's entries in its place. */
typedef struct {
    uint64_t guid; /* 0: of the table in hand, or else the next */
    uint32_t block;
} LostBlock;

/* The tables of all files so far. A zeroed set is empty. */
typedef struct {
    ParseErrors report; /* of the file in hand */
    ARRAY(DumpedTable) tables;
    Map tables_by_guid;
    uint64_t *lid_guids;  /* by LID: the port GUID that the comments give, or 0 */
    char *two_numberings; /* where the comments first contradict each other, or NULL */
    ARRAY(LostBlock) lost_blocks;
    size_t lost_blocks_placed;
    uint64_t bytes;
    struct OpenTable *open;
} TableSet;

Reading tables_read_line(TableSet *set, const Line *line);
void tables_lose_block(TableSet *set, LostBlock lost);
void tables_end_file(TableSet *set);
void tables_free(TableSet *set);

/* Gives ports the LMC that the tables show, where the topology's format has none. */
void tables_lend_lmc(const TableSet *set, DumpParser *topology);
/* Moves the tables to their switches, and adds a hole for whatever is missing or in doubt.
 * `topology_file` is NULL if the fabric was made from the tables' headings. */
void tables_attach(TableSet *set, Fabric *fabric, const char *topology_file);
