#include "mad/session/capture_file.h"

#include "base/files.h"
#include "base/parse.h"

#include <errno.h>
#include <pcap/pcap.h>
#include <string.h>
#include <unistd.h>

/* Wireshark reads InfiniBand only inside ERF, the format of Endace's capture cards. */
enum {
    ERF_AT_TYPE = 8,
    ERF_AT_FLAGS = 9,
    ERF_AT_LENGTH = 10,
    ERF_AT_WIRE_LENGTH = 14,
    ERF_BYTES = 16
};
enum { ERF_INFINIBAND = 21, ERF_META = 27, ERF_HAS_EXTENSION = 0x80, ERF_EXTENSION_BYTES = 8 };
enum { ERF_VARYING_LENGTH = 0x04, ERF_TAG_COMMENT = 1, ERF_TAG_BYTES = 4 };

enum { LRH_BYTES = 8, GRH_BYTES = 40, BTH_BYTES = 12, DETH_BYTES = 8, CRC_BYTES = 6 };
enum { LRH_LOCAL = 2, LRH_GLOBAL = 3, LRH_VL15 = 0xF0, OPCODE_UD_SEND = 0x64 };
#define PACKET_BYTES (LRH_BYTES + BTH_BYTES + DETH_BYTES + MAD_BYTES + CRC_BYTES)
#define RECORD_BYTES_MAX 512
#define MICROSECONDS 1000000U

/* What was no packet is a comment in a metadata record. */
#define TIMEOUT_COMMENT "fabscan: no reply to TID 0x"
#define PORT_COMMENT "fabscan: port "

struct CaptureWriter {
    pcap_t *pcap;
    pcap_dumper_t *dumper;
    int fd;
    off_t whole, written; /* bytes: up to the last whole record, and in all */
    int failure;          /* an errno */
    Label name;
};

static ssize_t write_bytes(void *cookie, const char *bytes, size_t count)
{
    CaptureWriter *writer = cookie;
    if (!writer->failure && !write_fully(writer->fd, bytes, count)) {
        writer->failure = errno;
        /* A pipe cannot be cut back, and the first cause is the one to report. */
        (void)!ftruncate(writer->fd, writer->whole);
    }
    writer->written += (off_t)count;
    return (ssize_t)count;
}

static void end_record(CaptureWriter *writer)
{
    pcap_dump_flush(writer->dumper);
    writer->whole = writer->written;
}

CaptureWriter *capture_writer_open(int fd, const char *name)
{
    CaptureWriter *writer = NEW(CaptureWriter, 1);
    *writer = (CaptureWriter){.pcap = pcap_open_dead(DLT_ERF, UINT16_MAX), .fd = fd};
    writer->name = label("%s", name);
    FILE *stream = fopencookie(writer, "w", (cookie_io_functions_t){.write = write_bytes});
    if (!writer->pcap || !stream || !(writer->dumper = pcap_dump_fopen(writer->pcap, stream)))
        out_of_memory();
    end_record(writer);
    return writer;
}

static size_t put_packet(uint8_t *lrh, const CaptureRecord *record)
{
    const MadClass mad_class = wire_class(record->mad);
    const bool is_smp = mad_class < MAD_CLASS_COUNT && class_layouts[mad_class].is_smp;
    uint8_t *bth = lrh + LRH_BYTES, *deth = bth + BTH_BYTES;
    lrh[0] = is_smp ? LRH_VL15 : 0;
    lrh[1] = LRH_LOCAL;
    wire_put(lrh + 2, record->to_lid, 2);
    wire_put(lrh + 4, PACKET_BYTES / 4, 2);
    wire_put(lrh + 6, record->from_lid, 2);
    bth[0] = OPCODE_UD_SEND;
    wire_put(bth + 2, PKEY_DEFAULT_FULL, 2);
    wire_put(bth + 4, is_smp ? 0 : GSI_QP, 4);
    wire_put(deth, is_smp ? 0 : GSI_QKEY, 4);
    wire_put(deth + 4, is_smp ? 0 : GSI_QP, 4);
    memcpy(deth + DETH_BYTES, record->mad, MAD_BYTES);
    return PACKET_BYTES;
}

static size_t put_comment(uint8_t *tag, const CaptureRecord *record)
{
    const CapturedPort *port = &record->port;
    const Label comment =
        record->kind == RECORD_TIMEOUT
            ? label(TIMEOUT_COMMENT "%08x", record->tid)
            : label(PORT_COMMENT "%u, %s member, of %s on %s", port->number,
                    port->is_limited_member ? "limited" : "full", port->device, port->host);
    const size_t length = strlen(comment.text);
    wire_put(tag, ERF_TAG_COMMENT, 2);
    wire_put(tag + 2, length, 2);
    memcpy(tag + ERF_TAG_BYTES, comment.text, length);
    return (ERF_TAG_BYTES + length + 7) / 8 * 8;
}

void capture_write(CaptureWriter *writer, const CaptureRecord *record)
{
    uint8_t erf[RECORD_BYTES_MAX] = {0};
    const bool is_packet = record->kind == RECORD_MAD;
    const size_t length = (is_packet ? put_packet : put_comment)(erf + ERF_BYTES, record);
    const uint64_t seconds = record->time_us / MICROSECONDS, rest = record->time_us % MICROSECONDS;
    /* Seconds in fixed point, and the only field that is little-endian. */
    wire_put(erf, __builtin_bswap64(seconds << 32 | (rest << 32) / MICROSECONDS), 8);
    erf[ERF_AT_TYPE] = is_packet ? ERF_INFINIBAND : ERF_META;
    erf[ERF_AT_FLAGS] = ERF_VARYING_LENGTH;
    wire_put(erf + ERF_AT_LENGTH, ERF_BYTES + length, 2);
    wire_put(erf + ERF_AT_WIRE_LENGTH, length, 2);
    const struct pcap_pkthdr header = {{(time_t)seconds, (suseconds_t)rest},
                                       (bpf_u_int32)(ERF_BYTES + length),
                                       (bpf_u_int32)(ERF_BYTES + length)};
    pcap_dump((u_char *)writer->dumper, &header, erf);
    end_record(writer);
}

bool capture_writer_close(CaptureWriter *writer, Error *error)
{
    pcap_dump_close(writer->dumper);
    pcap_close(writer->pcap);
    const int at_close = close(writer->fd) ? errno : 0;
    const int failure = writer->failure ? writer->failure : at_close;
    if (failure)
        error_set(error, "cannot write %s: %s; the capture ends early", writer->name.text,
                  strerror(failure));
    free(writer);
    return !failure;
}

static bool take_packet(const uint8_t *lrh, size_t length, CaptureRecord *record)
{
    if (length < LRH_BYTES || (lrh[1] & LRH_GLOBAL) < LRH_LOCAL)
        return false;
    const size_t bth = LRH_BYTES + ((lrh[1] & LRH_GLOBAL) == LRH_GLOBAL ? GRH_BYTES : 0);
    const size_t mad = bth + BTH_BYTES + DETH_BYTES;
    if (length < mad + MAD_BYTES || lrh[bth] != OPCODE_UD_SEND ||
        wire_get(lrh + bth + 5, 3) > GSI_QP)
        return false;
    record->kind = RECORD_MAD;
    record->to_lid = (uint16_t)wire_get(lrh + 2, 2);
    record->from_lid = (uint16_t)wire_get(lrh + 6, 2);
    memcpy(record->mad, lrh + mad, MAD_BYTES);
    record->tid = wire_tid(record->mad);
    return true;
}

static bool take_port(const char *at, CapturedPort *port)
{
    uint64_t number;
    if (!take_decimal(&at, UINT8_MAX, &number))
        return false;
    port->number = (uint8_t)number;
    port->is_limited_member = take(&at, ", limited member, of ");
    const char *on = strstr(at, " on ");
    if ((!port->is_limited_member && !take(&at, ", full member, of ")) || !on || on < at)
        return false;
    TEXT_COPY_PRINTABLE(port->device, label("%.*s", (int)(on - at), at).text);
    TEXT_COPY_PRINTABLE(port->host, on + strlen(" on "));
    return true;
}

static bool take_comment(const uint8_t *tag, size_t length, CaptureRecord *record)
{
    if (length < ERF_TAG_BYTES || wire_get(tag, 2) != ERF_TAG_COMMENT)
        return false;
    const Label comment = label("%.*s", (int)MIN(wire_get(tag + 2, 2), length - ERF_TAG_BYTES),
                                (const char *)tag + ERF_TAG_BYTES);
    const char *at = comment.text;
    uint64_t tid = 0;
    record->kind = take(&at, PORT_COMMENT) ? RECORD_PORT : RECORD_TIMEOUT;
    if (record->kind == RECORD_PORT)
        return take_port(at, &record->port);
    const bool is_timeout = take(&at, TIMEOUT_COMMENT) && take_hex(&at, UINT32_MAX, &tid);
    record->tid = (uint32_t)tid;
    return is_timeout;
}

static bool take_record(const uint8_t *erf, size_t length, CaptureRecord *record)
{
    if (length < ERF_BYTES)
        return false;
    size_t start = ERF_BYTES;
    for (uint8_t type = erf[ERF_AT_TYPE]; (type & ERF_HAS_EXTENSION) && start < length;
         start += ERF_EXTENSION_BYTES)
        type = erf[start];
    const uint64_t time = __builtin_bswap64(wire_get(erf, 8));
    record->time_us =
        (time >> 32) * MICROSECONDS + (((time & UINT32_MAX) * MICROSECONDS + (1U << 31)) >> 32);
    const int type = erf[ERF_AT_TYPE] & ~ERF_HAS_EXTENSION;
    return start < length &&
           ((type == ERF_INFINIBAND && take_packet(erf + start, length - start, record)) ||
            (type == ERF_META && take_comment(erf + start, length - start, record)));
}

static ssize_t read_bytes(void *input, char *to, size_t size)
{
    const uint8_t *bytes;
    const size_t available = input_peek(input, &bytes), count = MIN(available, size);
    if (count)
        memcpy(to, bytes, count);
    input_consume(input, count);
    return (ssize_t)count;
}

static bool read_records(pcap_t *pcap, Input *input, CaptureVisitor *visit, void *context,
                         Strings *notes, Error *error)
{
    const char *name = input_name(input);
    if (pcap_datalink(pcap) != DLT_ERF)
        return FAIL(error, "%s: its link type is %d, and not %d (ERF), which --capture writes",
                    name, pcap_datalink(pcap), DLT_ERF);
    struct pcap_pkthdr *header;
    const u_char *bytes;
    size_t number = 1;
    int status;
    for (; (status = pcap_next_ex(pcap, &header, &bytes)) == 1; number++) {
        CaptureRecord record = {.kind = RECORD_MAD};
        if (take_record(bytes, header->caplen, &record) && !visit(&record, context, error))
            return FAIL(error, "%s: packet %zu: %s", name, number, error->text);
    }
    if (input_failure(input))
        return FAIL(error, "%s", input_failure(input));
    if (status == PCAP_ERROR && !feof(pcap_file(pcap)))
        return FAIL(error, "%s: packet %zu: %s", name, number, pcap_geterr(pcap));
    if (status == PCAP_ERROR)
        strings_add(notes, "%s is cut off in packet %zu", name, number);
    return true;
}

bool capture_read(Input *input, CaptureVisitor *visit, void *context, Strings *notes, Error *error)
{
    FILE *stream = fopencookie(input, "r", (cookie_io_functions_t){.read = read_bytes});
    if (!stream)
        out_of_memory();
    char cause[PCAP_ERRBUF_SIZE];
    pcap_t *pcap = pcap_fopen_offline(stream, cause);
    if (!pcap) {
        fclose(stream);
        return input_failure(input)
                   ? FAIL(error, "%s", input_failure(input))
                   : FAIL(error, "%s: not a pcap file (%s); --load reads snapshots and dumps",
                          input_name(input), cause);
    }
    const bool is_read = read_records(pcap, input, visit, context, notes, error);
    pcap_close(pcap);
    return is_read;
}
