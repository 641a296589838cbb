/* Where each switch goes in the picture: the top tier in a band, and the pods below it. */
#pragma once

#include "topo/shape/shape.h"

#define PICTURE_WIDTH 960

typedef struct {
    int x, y, width, height;
} Rectangle;

/* The band, or a pod. */
typedef struct {
    Rectangle area;
    Indices switches; /* top tier first, then by name */
    uint32_t pod;     /* 0 for the band, and for all of a fabric that is no tree */
} Group;

typedef struct {
    ARRAY(Group) groups;
    Rectangle *place; /* by NodeId */
    int height;
    int name_length; /* of a switch's box, in characters; 0 if the boxes are too small for names */
    bool has_room_for_cables;
} Layout;

Layout layout_make(const Fabric *fabric, const Shape *shape);
void layout_free(Layout *layout);
