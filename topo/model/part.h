/* An optional part of a fabric: its subnet managers, counters, multicast tables... One descriptor
 * tells everything else how to name, store, check and compare it. */
#pragma once

#include "base/codec.h"
#include "topo/model/fabric.h"

typedef struct Diff Diff;

/* When a live scan reads the part, besides when an action needs it. */
typedef enum {
    READ_USUALLY,   /* for a snapshot, the recorder and the browser */
    READ_WITH_ALL,  /* given --with KEY or --with all */
    READ_WITH_NAME, /* given --with KEY only */
} PartUse;

/* Any of the functions may be NULL. */
typedef struct {
    Parts bit;
    const char *key;  /* for --with */
    const char *noun; /* "multicast tables" */
    PartUse use;
    Parts needs; /* what must be read for it, besides the topology */
    HoleKind hole;

    /* Its store is zeroed memory of this size, plus so much for each node and each port. */
    size_t size, size_per_node, size_per_port;
    void (*free)(void *data); /* what the store points to */
    /* Puts it in order. Returns what contradicts the rest of the fabric, or NULL. */
    const char *(*seal)(Fabric *fabric);
    /* Drops what a node answered, since that may in part be another's. */
    void (*forget)(Fabric *fabric, NodeId node);

    /* Its chunks in a snapshot have the tags from `tag` on. `read` returns the damage, or NULL. */
    uint16_t tag, tag_count;
    void (*write)(const Fabric *fabric, ChunkWriter *writer);
    const char *(*read)(Fabric *fabric, Codec *codec);
    /* In place of those two, for a store of `size_per_port` alone: which ports get a chunk, and its
     * layout after the port's place. */
    bool (*is_stored)(const void *of_port);
    void (*code)(Codec *codec, void *of_port);

    /* Called if both sides hold the part: once, and for each node and each port that both have. */
    void (*diff)(Diff *diff);
    void (*diff_node)(Diff *diff, const Node *was, const Node *node);
    void (*diff_port)(Diff *diff, const Port *was, const Port *port);
    /* Adds a line for each thing that it knows about the port; port 0 stands for the whole node. */
    void (*describe)(const Fabric *fabric, const Port *port, Strings *lines);
} PartKind;

/* The part's store, or NULL if nothing was put there. */
static inline const void *part_data(const Fabric *fabric, Parts bit)
{
    return fabric->stores[__builtin_ctz(bit)].data;
}

/* The same for whoever builds the fabric; it is made on first use. */
void *part_edit(Fabric *fabric, const PartKind *kind);

/* Its chunks in a snapshot. Reading one returns the damage, or NULL. */
void part_write(const PartKind *kind, const Fabric *fabric, ChunkWriter *writer);
const char *part_read(const PartKind *kind, Fabric *fabric, Codec *codec);

/* Writes a chunk for each item. A layout function may change its argument, so it gets a copy. */
#define WRITE_EACH(writer, tag, type, array, code)                                                 \
    ARRAY_EACH (const type, original, array) {                                                     \
        type copy = *original;                                                                     \
        code(chunk_codec(writer), &copy);                                                          \
        chunk_write(writer, tag);                                                                  \
    }

/* A port in a snapshot. Nodes are numbered in the order of their chunks, from 0. */
typedef struct {
    NodeId node; /* or NONE */
    uint8_t port;
} Place;

#define DAMAGE_NO_SUCH_PORT "a record names a port that does not exist"

Place place_of(const Fabric *fabric, PortId id);
void code_place(Codec *codec, Place *place);
void write_place(Codec *codec, const Fabric *fabric, PortId id);
/* NONE if the fabric has no such port. */
PortId read_place(Codec *codec, const Fabric *fabric);
/* A speed that only a later release knows reads as unknown. */
void code_rate(Codec *codec, Rate *rate);
