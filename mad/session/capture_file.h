/* The format of a capture: a pcap file of ERF records. docs/formats.md describes it. */
#pragma once

#include "base/input.h"
#include "mad/engine/wire.h"

typedef enum {
    RECORD_MAD,
    RECORD_TIMEOUT, /* a try that got no reply */
    RECORD_PORT,    /* the local port, when it is opened */
} CaptureRecordKind;

typedef struct {
    char host[65], device[64];
    uint8_t number;
    bool is_limited_member;
} CapturedPort;

typedef struct {
    CaptureRecordKind kind;
    uint64_t time_us; /* since 1970 */
    uint8_t mad[MAD_BYTES];
    uint16_t to_lid, from_lid; /* of a MAD */
    uint32_t tid;              /* of a MAD or a timeout */
    CapturedPort port;
} CaptureRecord;

typedef struct CaptureWriter CaptureWriter;

/* Takes over the descriptor. `name` is for messages. */
CaptureWriter *capture_writer_open(int fd, const char *name);
/* Each record is written at once. After a failure nothing more is, and closing reports it. */
void capture_write(CaptureWriter *writer, const CaptureRecord *record);
bool capture_writer_close(CaptureWriter *writer, Error *error);

/* Returns false to stop the reading, and then sets the error. */
typedef bool CaptureVisitor(CaptureRecord *record, void *context, Error *error);

/* Visits the records in order, and passes over other packets. A file that ends within a record is
 * read up to there, with a remark in `notes`. */
bool capture_read(Input *input, CaptureVisitor *visit, void *context, Strings *notes, Error *error);
