/* Where each switch goes in the picture: the top tier in a band, and the pods below it. */
#pragma once

#include "topo/shape/shape.h"

#include <stdio.h>

#define PICTURE_WIDTH 960

typedef struct {
    int x, y, width, height;
} Rectangle;

/* The switches of one tier in a group. */
typedef struct {
    size_t first, end; /* among the group's switches */
    int y;
    /* In an abridged layout, the boxes leave out the bytes that all these names start and end with.
     */
    size_t shared_start, shared_end;
    int name_length; /* of a box, in characters */
} TierRow;

/* The band, or a pod. */
typedef struct {
    Rectangle area;
    Indices switches; /* top tier first, then by name */
    ARRAY(TierRow) rows;
    uint32_t pod; /* 0 for the band, and for all of a fabric that is no tree */
} Group;

typedef struct {
    ARRAY(Group) groups;
    Rectangle *place; /* by NodeId */
    int height;
    bool is_abridged; /* the fabric is too large for whole names, and each row has a caption */
    bool has_room_for_cables;
} Layout;

Layout layout_make(const Fabric *fabric, const Shape *shape);
void layout_free(Layout *layout);
/* What the box of a switch in that row says. */
Label row_box_label(const TierRow *row, const char *name);
/* The start is cut, since names mostly differ at their ends. */
Label cut_at_start(const char *text, size_t width);

/* captions.c: the captions of all groups, as SVG. */
void html_captions(FILE *out, const Fabric *fabric, const Shape *shape, const Layout *layout);
