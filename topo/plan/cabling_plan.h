/* A cabling plan: which port is to be joined to which. Ends go by name, since a design has no
 * GUIDs. */
#pragma once

#include "base/error.h"
#include "base/limits.h"
#include "topo/model/fabric.h"

#define LIMIT_PLAN_BYTES (256 * MIB)
#define LIMIT_PLAN_CABLES 524288
#define LIMIT_PLAN_COLUMNS 64 /* in one file, and carried from all files */

/* How the comment begins that marks a draft from a source with holes. */
#define PLAN_PARTIAL_MARK "# incomplete draft"

typedef struct {
    char *name;    /* printable */
    uint64_t guid; /* tells apart nodes with one name; 0 if the plan gives none */
    uint8_t port;  /* 0: whichever the adapter uses, or the one with the label */
    char panel_label[PANEL_LABEL_BYTES + 1];
} PlannedEnd;

typedef struct {
    PlannedEnd ends[2];
    MinimumRate rate;
    uint32_t file, line; /* the line is 0 for a dump */
    Strings notes;       /* its cells in the plan's own columns; NULL or absent where it has none */
} PlannedCable;

/* A zeroed plan is empty. */
typedef struct {
    ARRAY(PlannedCable) cables;
    Strings files;       /* printable */
    Strings columns;     /* the headings of the notes */
    size_t rated_rows;   /* that gave a rate, also for a cable that was listed before */
    size_t ignored_rows; /* that name a port, and no other end for it */
    bool is_partial;     /* it is, or was drafted from, a source with holes */
    Map cable_at;        /* by end */
} CablingPlan;

/* Takes the cable, also if it fails. One that is already listed counts once, and one inside a box
 * not at all. A port that is planned twice is an error. */
bool cabling_plan_add(CablingPlan *plan, PlannedCable cable, Error *error);
void cabling_plan_free(CablingPlan *plan);
void planned_cable_free(PlannedCable *cable);
/* NULL if the cable has none in that column. */
const char *planned_note(const PlannedCable *cable, size_t column);

/* The short name, with the GUID if that is all that tells the node from others. */
Label planned_node_label(const PlannedEnd *end);
/* "leaf1:3", and "plan.csv:12". */
Label planned_end_label(const PlannedEnd *end);
Label planned_source_label(const CablingPlan *plan, const PlannedCable *cable);

/* From the cells of a plan: "leaf1" and "Port 3", "leaf1" and "sw17p1", "gpu1" and "mlx5_0", "ib1"
 * and "Blade 16_Port 2/20". */
bool planned_end_parse(const char *name, const char *port, PlannedEnd *end, Error *error);
/* "4xNDR", "NDR", "HDR100", "400 Gb/s", or "400000" in Mb/s. An empty text is no rate. */
bool planned_rate_parse(const char *text, MinimumRate *rate);
