#include "io/log/logs.h"

static uint64_t hash_message(const Message *message)
{
    const Fact *fact = &message->fact;
    uint64_t hash =
        hash_mix(fact->guid) ^ ((uint64_t)fact->kind << 40 | (uint64_t)fact->port << 32 |
                                (uint64_t)fact->lid << 16 | fact->last_lid);
    const char *const texts[] = {fact->topic, message->about, message->name, message->path};
    hash += fact->wording;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = hash_mix(hash) ^ hash_text(texts[i]);
    return hash;
}

uint32_t logs_keep(Logs *logs, const Message *message)
{
    const uint64_t hash = hash_message(message);
    const uint32_t known = map_get(&logs->fact_index, hash);
    if (known != NONE || logs->facts.count >= LIMIT_LOG_FACTS)
        return known;
    KeptFact kept = {message->fact,
                     text_printable(message->about),
                     text_printable(message->path),
                     text_printable(message->example),
                     text_printable(message->name),
                     text_printable(message->port_label)};
    TEXT_COPY_PRINTABLE(kept.fact.topic, message->fact.topic);
    map_put(&logs->fact_index, hash, (uint32_t)logs->facts.count);
    ARRAY_PUSH(logs->facts, kept);
    return (uint32_t)logs->facts.count - 1;
}

void logs_drop_entries(Logs *logs)
{
    ARRAY_EACH (Stream, stream, logs->streams)
        ARRAY_FREE(stream->entries);
    ARRAY_EACH (const KeptFact, kept, logs->facts) {
        free(kept->about);
        free(kept->path);
        free(kept->example);
        free(kept->name);
        free(kept->port_label);
    }
    ARRAY_FREE(logs->facts);
    map_free(&logs->fact_index);
}

void logs_free(Logs *logs)
{
    logs_drop_entries(logs);
    ARRAY_EACH (const LogFile, file, logs->files) {
        free(file->name);
        free(file->clock);
    }
    ARRAY_FREE(logs->files);
    ARRAY_FREE(logs->streams);
    ARRAY_FREE(logs->writers);
}

typedef struct {
    const Stream *stream;
    const StoredEntry *next;
} Cursor;

static bool comes_first(const Cursor *a, const Cursor *b)
{
    return a->next->time != b->next->time ? a->next->time < b->next->time : a->stream < b->stream;
}

static void sift_down(Cursor *heap, size_t count, size_t at)
{
    for (size_t child; (child = at * 2 + 1) < count; at = child) {
        child += child + 1 < count && comes_first(&heap[child + 1], &heap[child]);
        if (!comes_first(&heap[child], &heap[at]))
            return;
        const Cursor parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

void logs_replay(const Logs *logs, LogEntryHandler *handler, void *context)
{
    AUTO_FREE Cursor *heap = NEW(Cursor, logs->streams.count);
    size_t count = 0;
    ARRAY_EACH (const Stream, stream, logs->streams)
        if (stream->entries.count)
            heap[count++] = (Cursor){stream, stream->entries.items};
    for (size_t at = count; at--;)
        sift_down(heap, count, at);
    while (count) {
        const Stream *stream = heap->stream;
        const StoredEntry *stored = heap->next++;
        const KeptFact *kept = entry_fact(logs, stored);
        handler(context,
                &(LogEntry){stored->time, stored->time + stored->span, stored->count,
                            kept->fact.kind, kept, stream, logs->files.items[stream->file].name});
        if (stored == &ARRAY_LAST(stream->entries))
            *heap = heap[--count];
        sift_down(heap, count, 0);
    }
}
