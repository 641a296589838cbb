/* Tagged, length-prefixed chunks in a zstd stream: the container of snapshots.
 * One Codec either writes or reads, so a single function describes a chunk's layout for both. */
#pragma once

#include "base/files.h"
#include "base/input.h"

#define CHUNK_BYTES_MAX ((size_t)1024 * 1024)

typedef struct {
    bool writing;
    uint16_t tag; /* of the chunk that was read */
    bool overrun; /* a read went past the end of the chunk */
    size_t position;
    ARRAY(uint8_t) bytes;          /* the chunk in hand */
    struct Anonymizer *anonymizer; /* for whoever writes a name, GUID or serial; may be NULL */
} Codec;

void codec_bytes(Codec *codec, void *bytes, size_t count);
void codec_bool(Codec *codec, bool *value);
void codec_u8(Codec *codec, uint8_t *value);
void codec_u16(Codec *codec, uint16_t *value);
void codec_u32(Codec *codec, uint32_t *value);
void codec_u64(Codec *codec, uint64_t *value);
void codec_i32(Codec *codec, int32_t *value);
void codec_i64(Codec *codec, int64_t *value);
void codec_raw_text(Codec *codec, char *text, size_t size);
/* These make what they read printable. The second allocates, and has NULL for empty. */
void codec_text(Codec *codec, char *text, size_t size);
void codec_optional_text(Codec *codec, char **text);

#define CODEC_TEXT(codec, array) codec_text(codec, array, sizeof(array))
/* Goes before fields that were added to a layout later: an older file's chunk ends here. */
bool codec_has_more(const Codec *codec);

typedef struct ChunkWriter ChunkWriter;

ChunkWriter *chunk_writer_open(const char *path, const void *header, size_t header_size,
                               Error *error);
/* Where the next chunk is put together. */
Codec *chunk_codec(ChunkWriter *writer);
/* Writes that chunk, and starts another. A failure shows when closing. */
void chunk_write(ChunkWriter *writer, uint16_t tag);
bool chunk_writer_close(ChunkWriter *writer, Error *error);

/* False if the input ends or fails first, or the chunk is too long. */
bool chunk_read(Input *input, Codec *codec);
