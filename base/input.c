#include "base/input.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define BUFFER_BYTES 131072
#define FIRST_PEEK_BYTES 64

typedef enum { CODEC_NONE, CODEC_GZIP, CODEC_ZSTD } Codec;

typedef struct {
    uint8_t *bytes;
    size_t start, end;
} Buffer;

struct Input {
    int fd;
    char *name;
    Codec codec;
    z_stream gzip;
    ZSTD_DStream *zstd;
    bool inside_frame, at_end, failed;
    Buffer stored, decoded;
    uint64_t limit, stored_total, decoded_total;
    Error failure;
};

static void give_up(Input *input, const char *cause)
{
    if (!input->failed)
        error_set(&input->failure, "%s: %s", input->name, cause);
    input->failed = true;
}

static void check_size(Input *input, uint64_t size, const char *when)
{
    if (size > input->limit)
        give_up(input, label("larger than the limit of %llu MiB%s", input->limit / MIB, when).text);
}

static void read_stored(Input *input)
{
    Buffer *stored = &input->stored;
    stored->start = stored->end = 0;
    while (stored->end < FIRST_PEEK_BYTES && !input->at_end && !input->failed) {
        const ssize_t count =
            read(input->fd, stored->bytes + stored->end, BUFFER_BYTES - stored->end);
        if (count < 0)
            give_up(input, strerror(errno));
        else if (count == 0)
            input->at_end = true;
        else
            stored->end += (size_t)count;
    }
    input->stored_total += stored->end;
    check_size(input, input->stored_total, "");
}

static void decode_gzip(Input *input)
{
    z_stream *stream = &input->gzip;
    stream->next_in = input->stored.bytes + input->stored.start;
    stream->avail_in = (uInt)(input->stored.end - input->stored.start);
    stream->next_out = input->decoded.bytes + input->decoded.end;
    stream->avail_out = (uInt)(BUFFER_BYTES - input->decoded.end);
    const int status = inflate(stream, Z_NO_FLUSH);
    input->stored.start = input->stored.end - stream->avail_in;
    input->decoded.end = BUFFER_BYTES - stream->avail_out;
    input->inside_frame = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        inflateReset(stream); /* members may follow one another */
    else if (status != Z_OK && status != Z_BUF_ERROR)
        give_up(input,
                label("damaged gzip data (%s)", stream->msg ? stream->msg : "no detail").text);
}

static void decode_zstd(Input *input)
{
    ZSTD_inBuffer from = {input->stored.bytes, input->stored.end, input->stored.start};
    ZSTD_outBuffer to = {input->decoded.bytes, BUFFER_BYTES, input->decoded.end};
    const size_t status = ZSTD_decompressStream(input->zstd, &to, &from);
    input->stored.start = from.pos;
    input->decoded.end = to.pos;
    input->inside_frame = status != 0;
    if (ZSTD_isError(status))
        give_up(input, label("damaged zstd data (%s)", ZSTD_getErrorName(status)).text);
}

static void decode_more(Input *input)
{
    Buffer *decoded = &input->decoded;
    decoded->start = decoded->end = 0;
    while (decoded->end < FIRST_PEEK_BYTES && !input->failed) {
        if (input->stored.start == input->stored.end)
            read_stored(input);
        const bool drained = input->stored.start == input->stored.end;
        if (drained && !input->inside_frame)
            break;
        const size_t before = decoded->end;
        (input->codec == CODEC_GZIP ? decode_gzip : decode_zstd)(input);
        if (drained && input->inside_frame && decoded->end == before)
            give_up(input, "truncated: the compressed data ends early");
    }
    input->decoded_total += decoded->end;
    check_size(input, input->decoded_total, " when decompressed");
}

static void choose_codec(Input *input)
{
    const Buffer *first = &input->stored;
    if (first->end >= 2 && !memcmp(first->bytes, "\x1f\x8b", 2)) {
        input->codec = CODEC_GZIP;
        if (inflateInit2(&input->gzip, MAX_WBITS + 16) != Z_OK)
            out_of_memory();
    } else if (first->end >= 4 && !memcmp(first->bytes, "\x28\xb5\x2f\xfd", 4)) {
        input->codec = CODEC_ZSTD;
        if (!(input->zstd = ZSTD_createDStream()))
            out_of_memory();
    }
    if (input->codec != CODEC_NONE)
        input->decoded.bytes = mem_resize(NULL, BUFFER_BYTES, 1);
}

Input *input_open(const char *path, uint64_t limit, Error *error)
{
    const bool is_stdin = !strcmp(path, "-");
    const int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_WITH(NULL, error, "%s: %s", path, strerror(errno));
    Input *input = NEW(Input, 1);
    input->fd = fd;
    input->name = text_printable(is_stdin ? "standard input" : path);
    input->limit = limit;
    input->stored.bytes = mem_resize(NULL, BUFFER_BYTES, 1);
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        check_size(input, (uint64_t)status.st_size, "");
    read_stored(input);
    choose_codec(input);
    if (!input->failed)
        return input;
    *error = input->failure;
    input_close(input);
    return NULL;
}

void input_close(Input *input)
{
    if (!input)
        return;
    if (input->codec == CODEC_GZIP)
        inflateEnd(&input->gzip);
    ZSTD_freeDStream(input->zstd);
    close(input->fd);
    free(input->stored.bytes);
    free(input->decoded.bytes);
    free(input->name);
    free(input);
}

static Buffer *output_of(Input *input)
{
    return input->codec == CODEC_NONE ? &input->stored : &input->decoded;
}

void input_close_at(Input *const *input)
{
    input_close(*input);
}

size_t input_peek(Input *input, const uint8_t **bytes)
{
    const Buffer *output = output_of(input);
    if (output->start == output->end)
        (input->codec == CODEC_NONE ? read_stored : decode_more)(input);
    *bytes = output->bytes + output->start;
    return input->failed ? 0 : output->end - output->start;
}

void input_consume(Input *input, size_t count)
{
    output_of(input)->start += count;
}

bool input_read(Input *input, void *to, size_t count)
{
    for (size_t done = 0; done < count;) {
        const uint8_t *bytes;
        const size_t available = input_peek(input, &bytes);
        if (!available)
            return false;
        const size_t step = MIN(available, count - done);
        memcpy((uint8_t *)to + done, bytes, step);
        input_consume(input, step);
        done += step;
    }
    return true;
}

const char *input_unsupported_compression(Input *input)
{
    static const char *const magic[][2] = {
        {"xz", "\3757zXZ"},   {"bzip2", "BZh"}, {"lz4", "\x04\x22\x4D\x18"}, {"zip", "PK\3\4"},
        {"7z", "7z\xBC\xAF"}, {"lzip", "LZIP"}, {"compress", "\x1F\x9D"}};
    const uint8_t *bytes;
    const size_t count = input_peek(input, &bytes);
    for (size_t i = 0; i < COUNT_OF(magic); i++)
        if (count >= strlen(magic[i][1]) && !memcmp(bytes, magic[i][1], strlen(magic[i][1])))
            return magic[i][0];
    return NULL;
}

void input_tighten_limit(Input *input, uint64_t limit)
{
    input->limit = MIN(input->limit, limit);
}

void input_protect(const Input *input)
{
    file_protect(input->fd);
}

const char *input_name(const Input *input)
{
    return input->name;
}

const char *input_failure(const Input *input)
{
    return input->failed ? input->failure.text : NULL;
}
