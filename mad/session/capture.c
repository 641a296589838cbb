#include "mad/session/capture.h"

#include "base/new_file.h"
#include "mad/engine/engine.h"
#include "mad/session/capture_file.h"
#include "mad/session/redact.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct Capture {
    CaptureWriter *writer;
    const char *path;
    int destination, original; /* if it is anonymous: the file, and memory with the real MADs */
};

/* A request that has had neither a reply nor a timeout. */
typedef struct {
    bool is_open;
    uint32_t tid;
    uint16_t lid;
} OpenTry;

typedef struct {
    Transport base;
    Transport *port;
    CaptureWriter *writer;
    uint64_t clock_offset_us; /* from the port's clock to the time of day */
    OpenTry tries[WINDOW_MAX];
} Tap;

static void write_now(Tap *tap, CaptureRecord record)
{
    record.time_us = tap->port->now_us(tap->port) + tap->clock_offset_us;
    capture_write(tap->writer, &record);
}

/* The kernel fills in this port's own LID, which is written as 0. */
static void write_mad(Tap *tap, const uint8_t *mad, uint16_t to_lid, uint16_t from_lid)
{
    const bool is_directed = wire_class(mad) == MAD_SMP;
    CaptureRecord record = {.kind = RECORD_MAD,
                            .to_lid = is_directed ? LID_PERMISSIVE : to_lid,
                            .from_lid = is_directed ? LID_PERMISSIVE : from_lid};
    memcpy(record.mad, mad, MAD_BYTES);
    mad_erase_keys(record.mad);
    write_now(tap, record);
}

static void write_timeout(Tap *tap, OpenTry *try)
{
    if (try->is_open)
        write_now(tap, (CaptureRecord){.kind = RECORD_TIMEOUT, .tid = try->tid});
    try->is_open = false;
}

static bool send_mad(Transport *base, const uint8_t mad[MAD_BYTES], uint16_t lid,
                     uint32_t timeout_ms)
{
    Tap *tap = (Tap *)base;
    OpenTry *try = &tap->tries[wire_tid(mad) % WINDOW_MAX];
    write_timeout(tap, try); /* the engine has given up on it, and the kernel never said so */
    write_mad(tap, mad, lid, 0);
    *try = (OpenTry){true, wire_tid(mad), lid};
    return tap->port->send(tap->port, mad, lid, timeout_ms);
}

static Received receive_mad(Transport *base, uint8_t mad[MAD_BYTES], uint32_t wait_ms)
{
    Tap *tap = (Tap *)base;
    const Received received = tap->port->receive(tap->port, mad, wait_ms);
    if (received == RECEIVED_NOTHING || received == RECEIVED_FAILURE)
        return received;
    OpenTry *try = &tap->tries[wire_tid(mad) % WINDOW_MAX];
    const bool is_awaited = try->tid == wire_tid(mad);
    if (received == RECEIVED_DATAGRAM)
        write_mad(tap, mad, 0, is_awaited ? try->lid : 0);
    if (is_awaited && received == RECEIVED_TIMEOUT)
        write_timeout(tap, try);
    try->is_open &= !is_awaited;
    return received;
}

static uint64_t now_us(Transport *base)
{
    Transport *port = ((Tap *)base)->port;
    return port->now_us(port);
}

static void close_tap(Transport *base)
{
    AUTO_FREE Tap *tap = (Tap *)base;
    for (size_t slot = 0; slot < WINDOW_MAX; slot++)
        write_timeout(tap, &tap->tries[slot]);
    tap->port->close(tap->port);
}

Transport *capture_tap(Capture *capture, Transport *port)
{
    Tap *tap = NEW(Tap, 1);
    *tap = (Tap){*port, port, .writer = capture->writer};
    tap->base.send = send_mad;
    tap->base.receive = receive_mad;
    tap->base.now_us = now_us;
    tap->base.close = close_tap;
    if (!port->is_replay)
        tap->clock_offset_us = (uint64_t)clock_wall() * 1000 - port->now_us(port);
    CaptureRecord record = {
        .kind = RECORD_PORT,
        .port = {.number = port->port, .is_limited_member = port->is_limited_member}};
    TEXT_COPY(record.port.host, transport_host(port).text);
    TEXT_COPY(record.port.device, port->device);
    write_now(tap, record);
    return &tap->base;
}

Capture *capture_open(const char *path, bool is_anonymous, Error *error)
{
    if (!new_file_possible(path, error))
        return NULL;
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return FAIL_WITH(NULL, error, "cannot write %s: %s", path, strerror(errno));
    file_protect(fd);
    Capture *capture = NEW(Capture, 1);
    *capture = (Capture){.path = path, .destination = fd, .original = -1};
    if (is_anonymous && (capture->original = memfd_create("capture", MFD_CLOEXEC)) < 0)
        out_of_memory();
    capture->writer = capture_writer_open(is_anonymous ? dup(capture->original) : fd, path);
    return capture;
}

typedef struct {
    Anonymizer *anonymizer;
    CaptureWriter *writer; /* NULL in the first pass */
} Rewriting;

static bool anonymize_record(CaptureRecord *record, void *context, Error *error)
{
    (void)error;
    const Rewriting *rewriting = context;
    if (record->kind == RECORD_MAD)
        mad_anonymize(record->mad, rewriting->anonymizer);
    anonymize_name(rewriting->anonymizer, record->port.host, sizeof record->port.host);
    anonymize_name(rewriting->anonymizer, record->port.device, sizeof record->port.device);
    if (rewriting->writer)
        capture_write(rewriting->writer, record);
    return true;
}

static bool run_pass(const Capture *capture, Rewriting rewriting, Error *error)
{
    AUTO_INPUT Input *input =
        input_open(label("/proc/self/fd/%d", capture->original).text, UINT64_MAX, error);
    AUTO(strings_free) Strings notes = {0};
    return input && capture_read(input, anonymize_record, &rewriting, &notes, error);
}

static bool write_anonymized(const Capture *capture, Error *error)
{
    AUTO_ANONYMIZER Anonymizer *anonymizer = anonymizer_create();
    CaptureWriter *writer = capture_writer_open(capture->destination, capture->path);
    bool is_whole = run_pass(capture, (Rewriting){anonymizer, NULL}, error);
    anonymizer_settle(anonymizer);
    is_whole = is_whole && anonymizer_write_mapping(anonymizer, capture->path, error) &&
               run_pass(capture, (Rewriting){anonymizer, writer}, error);
    return capture_writer_close(writer, error) && is_whole;
}

bool capture_close(Capture *capture, Error *error)
{
    if (!capture)
        return true;
    bool is_whole = capture_writer_close(capture->writer, error);
    if (capture->original >= 0) {
        is_whole = write_anonymized(capture, error) && is_whole;
        close(capture->original);
    }
    free(capture);
    return is_whole;
}
