/* What is kept of the logs while they are read. Each distinct fact is stored once, and each time
 * that it was logged takes 16 bytes at most. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/map.h"
#include "io/log/message.h"
#include "io/log/stamp.h"

#define LIMIT_LOG_BYTES (16384 * MIB) /* of one file, also after decompression */
#define LIMIT_LOG_FILES 1000
#define LIMIT_LOG_STREAMS 2000 /* files, or hosts within a syslog */
#define LIMIT_LOG_ENTRIES 8000000
#define LIMIT_LOG_FACTS 200000

/* Its texts are printable and never NULL. */
typedef struct {
    Fact fact;
    char *about, *path, *example, *name, *port_label;
} KeptFact;

typedef struct {
    Millis time; /* a stamp with its years at first, and UTC once the calendar has placed it */
    uint32_t fact;
    uint16_t count, span; /* it was logged so often, within so many milliseconds */
} StoredEntry;

/* What one SM wrote to one file, in the file's order. */
typedef struct {
    ARRAY(StoredEntry) entries;
    uint32_t file, writer;
    Via via;
    bool is_dated;
    uint64_t port_guid;    /* 0 if it does not say */
    char host[HOST_BYTES]; /* in syslog */
} Stream;

typedef struct {
    const char *path; /* borrowed */
    char *name;       /* printable */
    Millis modified;
    Millis first_stamp, last_stamp; /* the least and greatest that lack a year; 0 if none does */
    Millis leap_day;                /* a stamp of 29 February; 0 if there is none */
    uint64_t lines, messages;       /* some of OpenSM's messages take several lines */
    uint64_t unknown;               /* lines that are not OpenSM's */
    uint64_t routine;               /* messages that are not analysed */
    bool is_cut;                    /* it could not be read to its end */

    /* From the calendar. */
    Millis first, last; /* of OpenSM's lines */
    char *clock;        /* what was assumed about its times */
} LogFile;

/* An SM, as far as its streams can be attributed to one. */
typedef struct {
    uint64_t port_guid; /* 0 if unknown */
    uint64_t origin;    /* a port from which its directed paths can be followed; 0 if none */
    uint32_t stream;    /* the one that names it best */
    bool is_inferred;   /* its GUID is not in its logs */
} Writer;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(LogFile) files;
    ARRAY(Stream) streams;
    ARRAY(Writer) writers;
    ARRAY(KeptFact) facts;
    Map fact_index;
    uint64_t entry_count;
} Logs;

/* Its index; NONE if it is new and there is no more room. */
uint32_t logs_keep(Logs *logs, const Message *message);
/* Frees all but the files. */
void logs_drop_entries(Logs *logs);
void logs_free(Logs *logs);

static inline const KeptFact *entry_fact(const Logs *logs, const StoredEntry *stored)
{
    return &logs->facts.items[stored->fact];
}

typedef struct {
    Millis time, last; /* they differ if `count` is more than one */
    uint32_t count;
    FactKind kind;
    const KeptFact *kept;
    const Stream *stream;
    const char *source; /* the file's name */
} LogEntry;

typedef void LogEntryHandler(void *context, const LogEntry *entry);

/* Goes through all streams at once, by time; each keeps its own order. */
void logs_replay(const Logs *logs, LogEntryHandler *handler, void *context);

/* Whether one of the file's first lines is OpenSM's. */
bool log_recognise(const char *path);
/* The path is borrowed. A file that breaks off is kept as far as it goes, with a note. One that
 * has no line of OpenSM's is refused, unless `may_be_empty`: rotation leaves such files. */
bool log_read(Logs *logs, const char *path, bool may_be_empty, Strings *notes, Error *error);
