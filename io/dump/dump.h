/* What the readers of other tools' dumps share. Every line of a file is offered to every reader,
 * so one terminal log may hold the output of several commands. */
#pragma once

#include "base/lines.h"
#include "topo/model/builder.h"
#include "topo/parts/phy.h"

typedef enum {
    LINE_FOREIGN, /* not of this format */
    LINE_TAKEN,
    LINE_BAD,   /* it looks like this format, and cannot be read */
    LINE_FATAL, /* a limit was reached */
} Reading;

/* What is wrong with a file, in one format's eyes. It counts only if the file is of that format. */
typedef struct {
    const char *file;
    bool recognised;
    Strings lines; /* "FILE:LINE: cause" */
} ParseErrors;

Reading add_parse_error(ParseErrors *report, uint32_t line, const char *format, ...) PRINTF_LIKE(3);

bool check_dump_limits(const ParseErrors *report, bool at_limit, Error *error);

/* One end of a cable, or a node, as a line mentions it. */
typedef struct {
    NodeType type;
    uint64_t guid, port_guid; /* 0 if not given */
    uint8_t port;
    bool has_lid, has_lmc, has_name;
    uint16_t lid;
    uint8_t lmc;
    char name[DESCRIPTION_BYTES + 1];
    char panel_label[PANEL_LABEL_BYTES + 1];
} NodeReference;

typedef struct {
    uint32_t first_line;
    bool defined;        /* the file has the node's own lines, not just mentions by others */
    bool damaged;        /* some of them could not be read */
    bool has_exact_name; /* our own export gave it, so other lines may spell it otherwise */
} Coverage;

typedef struct {
    uint64_t node_guid;
    uint8_t port, fec;
} DumpedFec;

typedef struct {
    uint64_t port_guid;
    uint8_t port;
    Module module;
} DumpedModule;

/* Signs that a file holds more than one dump. */
typedef struct {
    Map counts;           /* by port: how often it was listed again */
    uint32_t total, most; /* of those counts */
    uint32_t first_line;  /* where the file first repeats itself */
    uint32_t openings;    /* headers with which the tool begins its output */
    bool differ;
} Repeats;

/* The topology that one file gives in one format. A zeroed one is empty. */
typedef struct {
    ParseErrors report;
    Builder builder;
    Map nodes_by_key;
    ARRAY(Coverage) coverage; /* by NodeId */
    Map listed_ports;         /* those with a line of their own, and its number */
    Indices doubted_lids;     /* ports that the file gives two LIDs */
    Repeats repeats;
    ARRAY(DumpedFec) fecs;
    ARRAY(DumpedModule) modules;
    struct {
        NodeId node;
        uint8_t port;
        uint32_t line;
        bool may_be_cut; /* no line end follows, and nothing else shows that the line is whole */
    } last;              /* the last port that was listed */
    bool at_limit;
    void *state; /* the reader's own, zeroed at first */
} DumpParser;

typedef struct {
    const char *name;
    bool omits_empty_ports;
    size_t state_size;
    Reading (*read)(DumpParser *parser, const Line *line);
    /* Called once at the end of the file, in every case. Frees what `state` points to. */
    void (*finish)(DumpParser *parser);
} TopologyFormat;

extern const TopologyFormat format_db_csv, format_ibnetdiscover, format_subnet_list,
    format_iblinkinfo, format_port_list;

/* Finds or adds the node, and records what the line says of it. NONE after an error. */
NodeId parser_mention(DumpParser *parser, const NodeReference *mention, uint32_t line);
/* The same for a node that the file gives no GUID for, known by a key of the reader's making. */
NodeId parser_mention_as(DumpParser *parser, uint64_t key, const NodeReference *mention,
                         uint32_t line);
/* Records a port's own line. `far` is NULL if nothing is connected. */
Reading parser_port(DumpParser *parser, NodeId node, const Port *info, NodeId far_node,
                    const NodeReference *far, uint32_t line);
/* The number of the port's own line, or NONE. */
uint32_t parser_port_line(const DumpParser *parser, NodeId node, unsigned number);
/* The far end of a parsed port, or NULL. */
Port *parser_peer(const DumpParser *parser, const Port *port, NodeId *node);
/* For formats that leave out unconnected ports. */
void parser_close_unlisted_ports(DumpParser *parser);
/* The lowest port of a defined switch that has no line, or 0. */
unsigned parser_first_unlisted_port(const DumpParser *parser, NodeId node);
/* For formats that list every port of a switch, connected or not. */
void parser_trust_port_counts(DumpParser *parser);
/* Leaves unknown what the file gave in two ways. */
void parser_drop_doubted_lids(DumpParser *parser);
void parser_free(DumpParser *parser);

void mention_set_name(NodeReference *mention, const char *start, const char *end);
/* Blanks at their ends do not count: some formats lose them. */
bool names_differ(const char *a, const char *b);
/* Anything but a panel label, such as the bare port number, is passed over. */
void mention_set_label(NodeReference *mention, const char *start, size_t length);
bool take_mention_lid(const char **cursor, NodeReference *mention);
bool take_port_number(const char **cursor, uint8_t *number);
/* "4x" or "4X", and "4xHDR" or "4x HDR". What they do not know stays unknown. */
bool take_width(const char **cursor, Rate *rate);
void take_rate(const char **cursor, Rate *rate);

/* Reports nodes never defined, cables listed from one end, and a file with no cable.
 * `why_partial` is the likely cause, or NULL for "the file may be cut off". */
void parser_check_whole(DumpParser *parser, const char *why_partial);
/* These two say nothing of a file that already has an error. The first is for formats that
 * list every port of a switch; the second for those that only a tool's discovery writes. */
void parser_check_every_port(DumpParser *parser);
void parser_check_connected(DumpParser *parser);
/* For formats whose lines end in the speed, where a cut can leave another speed's name. `longer`
 * gives the speed whose spelling begins with that of its argument, or SPEED_UNKNOWN. */
void parser_check_last_speed(DumpParser *parser, Speed (*longer)(Speed));
/* The line by which a second dump has begun that differs from the first; 0 if there is none. */
uint32_t parser_second_dump(const DumpParser *parser, const TopologyFormat *format);
