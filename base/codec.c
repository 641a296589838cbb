#include "base/codec.h"

#include "base/new_file.h"

#include <string.h>
#include <zstd.h>

#define TEXT_BYTES_MAX 4096
#define BATCH_BYTES 131072
/* Long matches find that one switch's table resembles another's, megabytes back. */
#define COMPRESSION_LEVEL 5
#define WINDOW_LOG 23

void codec_bytes(Codec *codec, void *bytes, size_t count)
{
    if (!count)
        return;
    if (codec->writing) {
        codec->bytes.items =
            array_grow(codec->bytes.items, &codec->bytes.capacity, codec->bytes.count + count, 1);
        memcpy(codec->bytes.items + codec->bytes.count, bytes, count);
        codec->bytes.count += count;
    } else if (count <= codec->bytes.count - codec->position) {
        memcpy(bytes, codec->bytes.items + codec->position, count);
        codec->position += count;
    } else {
        memset(bytes, 0, count);
        codec->overrun = true;
    }
}

/* A snapshot is mostly one-byte numbers, which are not worth a call to memcpy each. */
static inline uint8_t code_byte(Codec *codec, uint8_t byte)
{
    if (codec->writing && codec->bytes.count < codec->bytes.capacity)
        return codec->bytes.items[codec->bytes.count++] = byte;
    if (!codec->writing && codec->position < codec->bytes.count)
        return codec->bytes.items[codec->position++];
    codec_bytes(codec, &byte, 1);
    return byte;
}

/* Seven bits a byte, lowest first; the top bit says that more follow. */
static inline uint64_t code_number(Codec *codec, uint64_t value, uint64_t max)
{
    if (!codec->writing && codec->position < codec->bytes.count &&
        codec->bytes.items[codec->position] <= MIN(max, 0x7F))
        return codec->bytes.items[codec->position++];
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint64_t rest = value >> shift;
        const uint8_t byte = code_byte(codec, (uint8_t)((rest & 0x7F) | (rest > 0x7F ? 0x80 : 0)));
        result |= (uint64_t)(byte & 0x7F) << shift;
        if (!(byte & 0x80))
            break;
    }
    codec->overrun |= result > max;
    return result > max ? 0 : result;
}

void codec_bool(Codec *codec, bool *value)
{
    *value = code_number(codec, *value, 1);
}

void codec_u8(Codec *codec, uint8_t *value)
{
    *value = (uint8_t)code_number(codec, *value, UINT8_MAX);
}

void codec_u16(Codec *codec, uint16_t *value)
{
    *value = (uint16_t)code_number(codec, *value, UINT16_MAX);
}

void codec_u32(Codec *codec, uint32_t *value)
{
    *value = (uint32_t)code_number(codec, *value, UINT32_MAX);
}

void codec_u64(Codec *codec, uint64_t *value)
{
    *value = code_number(codec, *value, UINT64_MAX);
}

void codec_i32(Codec *codec, int32_t *value)
{
    *value = (int32_t)(uint32_t)code_number(codec, (uint32_t)*value, UINT32_MAX);
}

void codec_i64(Codec *codec, int64_t *value)
{
    *value = (int64_t)code_number(codec, (uint64_t)*value, UINT64_MAX);
}

void codec_raw_text(Codec *codec, char *text, size_t size)
{
    const size_t length = (size_t)code_number(codec, strnlen(text, size - 1), size - 1);
    codec_bytes(codec, text, length);
    text[length] = '\0';
}

void codec_text(Codec *codec, char *text, size_t size)
{
    codec_raw_text(codec, text, size);
    if (!codec->writing)
        text_copy_printable(text, size, text);
}

void codec_optional_text(Codec *codec, char **text)
{
    char buffer[TEXT_BYTES_MAX];
    TEXT_COPY(buffer, codec->writing && *text ? *text : "");
    codec_raw_text(codec, buffer, sizeof buffer);
    if (!codec->writing)
        *text = *buffer ? text_printable(buffer) : NULL;
}

bool codec_has_more(const Codec *codec)
{
    return codec->writing || codec->position < codec->bytes.count;
}

struct ChunkWriter {
    NewFile file;
    ZSTD_CCtx *zstd;
    Codec chunk, batch;
    bool failed;
    Error failure;
    uint8_t compressed[BATCH_BYTES];
};

static void compress_batch(ChunkWriter *writer, ZSTD_EndDirective directive)
{
    ZSTD_inBuffer from = {writer->batch.bytes.items, writer->batch.bytes.count, 0};
    for (bool done = false; !done && !writer->failed;) {
        ZSTD_outBuffer to = {writer->compressed, sizeof writer->compressed, 0};
        const size_t left = ZSTD_compressStream2(writer->zstd, &to, &from, directive);
        if (ZSTD_isError(left))
            error_set(&writer->failure, "cannot compress %s: %s", writer->file.path,
                      ZSTD_getErrorName(left));
        writer->failed =
            ZSTD_isError(left) || !new_file_write(&writer->file, to.dst, to.pos, &writer->failure);
        done = directive == ZSTD_e_end ? left == 0 : from.pos == from.size;
    }
    writer->batch.bytes.count = 0;
}

ChunkWriter *chunk_writer_open(const char *path, const void *header, size_t header_size,
                               Error *error)
{
    ChunkWriter *writer = NEW(ChunkWriter, 1);
    if (!new_file_open(&writer->file, path, error)) {
        free(writer);
        return NULL;
    }
    if (!(writer->zstd = ZSTD_createCCtx()))
        out_of_memory();
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_windowLog, WINDOW_LOG);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
    writer->chunk.writing = writer->batch.writing = true;
    codec_bytes(&writer->batch, (void *)header, header_size);
    return writer;
}

Codec *chunk_codec(ChunkWriter *writer)
{
    return &writer->chunk;
}

void chunk_write(ChunkWriter *writer, uint16_t tag)
{
    Codec *codec = &writer->chunk;
    const size_t length = codec->bytes.count;
    uint8_t prefix[6] = {(uint8_t)tag,           (uint8_t)(tag >> 8),     (uint8_t)length,
                         (uint8_t)(length >> 8), (uint8_t)(length >> 16), (uint8_t)(length >> 24)};
    codec_bytes(&writer->batch, prefix, sizeof prefix);
    codec_bytes(&writer->batch, codec->bytes.items, length);
    codec->bytes.count = 0;
    if (writer->batch.bytes.count >= BATCH_BYTES)
        compress_batch(writer, ZSTD_e_continue);
}

bool chunk_writer_close(ChunkWriter *writer, Error *error)
{
    compress_batch(writer, ZSTD_e_end);
    bool written = !writer->failed;
    if (written) {
        written = new_file_commit(&writer->file, error);
    } else {
        *error = writer->failure;
        new_file_abandon(&writer->file);
    }
    ZSTD_freeCCtx(writer->zstd);
    ARRAY_FREE(writer->chunk.bytes);
    ARRAY_FREE(writer->batch.bytes);
    free(writer);
    return written;
}

bool chunk_read(Input *input, Codec *codec)
{
    uint8_t prefix[6];
    if (!input_read(input, prefix, sizeof prefix))
        return false;
    codec->tag = (uint16_t)(prefix[0] | prefix[1] << 8);
    const size_t length =
        prefix[2] | (size_t)prefix[3] << 8 | (size_t)prefix[4] << 16 | (size_t)prefix[5] << 24;
    if (length > CHUNK_BYTES_MAX)
        return false;
    codec->bytes.items = array_grow(codec->bytes.items, &codec->bytes.capacity, length, 1);
    codec->bytes.count = length;
    codec->position = 0;
    codec->overrun = false;
    return input_read(input, codec->bytes.items, length);
}
