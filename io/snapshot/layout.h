/* The chunks of snapshot format 1 that belong to no part. Files in this format must open in every
 * later release, and as far as they can in every earlier one: a chunk may gain fields at its end,
 * behind codec_has_more, and nothing else may change. docs/formats.md has the rules. */
#pragma once

#include "topo/model/part.h"

#define SNAPSHOT_MAGIC "FABSCAN"
#define SNAPSHOT_FORMAT 1
/* The magic with its NUL, then the format as four bytes, lowest first. */
#define SNAPSHOT_HEADER_BYTES 12

/* The parts have the tags between and after these. */
enum {
    TAG_END = 0,
    TAG_SCAN = 1,
    TAG_NODE = 2,
    TAG_HOLE = 7,
    TAG_LATER_HOLE = 13, /* in a part that the first release does not know, and so must not see */
    /* A reader skips a tag that it does not know, unless this bit is set in it. */
    TAG_ESSENTIAL = 0x8000,
};

/* The parts of the first release. It would claim to hold any other that it found in this field. */
#define FIRST_PARTS 0xFFU
#define FIRST_HOLE_KINDS 10

/* A hole as it is stored. `affects` and `wording` are for a reader that does not know its kind or
 * its cause; they are 0 and NULL in files of the first release. */
typedef struct {
    uint8_t kind, cause;
    Place place;
    char *note;
    Parts affects;
    char *wording;
} StoredHole;

void code_scan(Codec *codec, ScanInfo *scan, Parts *parts, Place *origin);
/* A node's chunk has the node, then each port, then each port's attributes, and then each
 * port's panel label if any has one. */
void code_node(Codec *codec, Node *node);
void code_port(Codec *codec, Port *port, Place *peer);
void code_port_attributes(Codec *codec, PortAttributes *attributes);
void code_panel_label(Codec *codec, Port *port);
void code_hole(Codec *codec, StoredHole *hole);
