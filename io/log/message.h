/* What OpenSM's messages mean. The wordings are those of its source, version 3.3.23. */
#pragma once

#include "base/text.h"

typedef enum {
    /* An SM's own state. */
    FACT_STARTED,
    FACT_DISCOVERING,
    FACT_STANDBY,
    FACT_MASTER,
    FACT_INACTIVE,
    FACT_EXITING,
    FACT_PORT_DOWN,
    FACT_PORT_UP,
    FACT_LAST_OF_STATE = FACT_PORT_UP,

    FACT_ROUTINE, /* it shows only that the SM was alive */
    FACT_BOUND,   /* guid: the SM's own port */
    FACT_SUBNET_UP,
    FACT_LEFT,   /* guid, the LIDs; `about` is the node's description */
    FACT_CAME,   /* likewise */
    FACT_OWNS,   /* guid has lid */
    FACT_TRAP,   /* a link changed state at the switch with this lid; perhaps guid and path */
    FACT_LINK,   /* NVIDIA's OpenSM also gives the port: guid, port; `about` is the change */
    FACT_ENGINE, /* `about` has routed the fabric */
    FACT_ERROR,  /* topic; perhaps guid, port, lid or path */
    FACT_MISS,   /* an error too: another SM did not answer, or its port refused */

    /* These only add to the line before them from the same thread. */
    FACT_PATH,
    FACT_SEQUEL,
} FactKind;

/* Whatever is not known is 0 or empty. */
typedef struct {
    uint64_t guid;
    const char *meaning; /* of an error; static, and NULL if only `example` can tell */
    uint32_t wording;    /* tells apart the errors that have no number */
    uint16_t lid, last_lid;
    bool is_notice; /* it may only repeat the trap before it */
    bool is_drop;   /* the link went down */
    uint8_t kind, port;
    char topic[12]; /* "ERR 3113", "trap 129" */
} Fact;

/* Topics of errors that have no number. */
#define TOPIC_PARTITIONS "partitions"
#define TOPIC_ENGINE "engine"
#define TOPIC_OTHER_KEY "election"
#define TOPIC_OTHER "error"

/* A fact with its texts, which are raw. */
typedef struct {
    Fact fact;
    char about[72]; /* a node's description, the request that failed, or its MGID */
    char name[72];  /* the description of the node with that GUID */
    char port_label[20];
    char path[256];    /* "0,1,13" */
    char example[160]; /* OpenSM's own words, for an error whose meaning is not known */
} Message;

/* `level` is that of the line's head. */
void message_parse(const char *text, uint8_t level, Message *message);
/* Takes from a line that continues the message what it adds. */
void message_continue(const char *text, Message *message);
/* Merges the next message of the same thread, if that is about the same thing. */
bool message_absorb(Message *message, const Message *next);
