/* A query is known by its contents, and not by its place in the file, so a capture also serves
 * other actions and later releases. Replies come in the captured order, which makes discovery take
 * the captured routes. */
#include "mad/session/replay.h"

#include "base/limits.h"
#include "base/map.h"
#include "mad/session/capture_file.h"

#include <string.h>

/* One try of a query, and how it ended. */
typedef struct {
    uint64_t sent_us, ended_us;
    uint32_t order;        /* among the ends, from 1; 0 if the capture stops before it */
    uint32_t next;         /* try of the same query, or NONE */
    uint32_t reply;        /* in Replay.bytes */
    uint16_t reply_length; /* without the zeros at its end; 0 for a timeout */
} Try;

typedef struct {
    uint32_t upcoming, last; /* of its tries; `upcoming` is NONE when all are used */
} CapturedQuery;

typedef struct {
    uint8_t request[MAD_BYTES];
    const Try *try; /* NULL if the capture lacks it */
    uint64_t due_us;
} Pending;

struct Replay {
    Transport base;
    uint64_t now_us;
    ARRAY(Try) tries;
    ARRAY(CapturedQuery) queries;
    ARRAY(uint8_t) bytes;
    Map by_contents;
    Map open_tries; /* by TID, while the file is read */
    uint32_t ends;
    ARRAY(Pending) pending;
};

static uint64_t contents_key(const uint8_t *mad, uint16_t lid)
{
    const MadRequest request = wire_parse_get(mad, lid);
    uint64_t key = hash_mix((uint64_t)request.mad_class << 48 | (uint64_t)request.attribute << 32 |
                            request.modifier);
    key = hash_mix(key ^ request.lid) ^ request.component_mask;
    for (unsigned hop = 0; hop < request.path.hops; hop++)
        key = hash_mix(key) + request.path.ports[hop] + 1;
    for (unsigned at = 0; at < PAYLOAD_BYTES; at += 8)
        key = hash_mix(key) ^ wire_get(request.payload + at, 8);
    return key;
}

static void add_try(Replay *self, const CaptureRecord *record)
{
    const uint32_t try = (uint32_t)self->tries.count;
    const uint32_t query =
        map_number(&self->by_contents, contents_key(record->mad, record->to_lid));
    ARRAY_PUSH(self->tries, (Try){.sent_us = record->time_us, .next = NONE});
    if (query >= self->queries.count)
        ARRAY_PUSH(self->queries, (CapturedQuery){try, try});
    else
        self->tries.items[self->queries.items[query].last].next = try;
    self->queries.items[query].last = try;
    map_put(&self->open_tries, record->tid, try);
}

static void end_try(Replay *self, const CaptureRecord *record)
{
    const uint32_t index = map_get(&self->open_tries, record->tid);
    if (index >= self->tries.count || self->tries.items[index].order)
        return; /* late, duplicate, or not ours */
    uint16_t length = record->kind == RECORD_MAD ? MAD_BYTES : 0;
    while (length && !record->mad[length - 1])
        length--;
    Try *try = &self->tries.items[index];
    try->order = ++self->ends;
    try->ended_us = record->time_us;
    try->reply = (uint32_t)self->bytes.count;
    try->reply_length = length;
    self->bytes.items =
        array_grow(self->bytes.items, &self->bytes.capacity, self->bytes.count + MAD_BYTES, 1);
    memcpy(self->bytes.items + self->bytes.count, record->mad, length);
    self->bytes.count += length;
}

static void forget_tries(Replay *self)
{
    map_free(&self->by_contents);
    map_free(&self->open_tries);
    self->tries.count = self->queries.count = 0;
}

/* Ports are tried in turn, until one answers. */
static void take_port(Replay *self, const CapturedPort *port)
{
    if (self->bytes.count)
        return;
    forget_tries(self);
    TEXT_COPY(self->base.host, port->host);
    TEXT_COPY(self->base.device, port->device);
    self->base.port = port->number;
    self->base.is_limited_member = port->is_limited_member;
}

static bool take_record(CaptureRecord *record, void *context, Error *error)
{
    Replay *self = context;
    if (self->tries.count == LIMIT_CAPTURE_TRIES && wire_is_get(record->mad))
        return FAIL(error, "more than %s queries, which is the limit",
                    grouped_digits(LIMIT_CAPTURE_TRIES).text);
    if (record->kind == RECORD_PORT)
        take_port(self, &record->port);
    else if (record->kind == RECORD_TIMEOUT || wire_is_response(record->mad))
        end_try(self, record);
    else if (wire_is_get(record->mad))
        add_try(self, record);
    return true;
}

/* A scan may look at a node twice where the captured one did not, so an SMP's last try stands for
 * later ones. Counters do not repeat: they would show an idle link. */
static const Try *next_try(Replay *self, const uint8_t *mad, uint16_t lid)
{
    const uint32_t index = map_get(&self->by_contents, contents_key(mad, lid));
    if (index >= self->queries.count)
        return NULL;
    CapturedQuery *query = &self->queries.items[index];
    const Try *last = &self->tries.items[query->last];
    if (query->upcoming == NONE)
        return (wire_class(mad) != MAD_PMA || !last->reply_length) && last->order ? last : NULL;
    const Try *try = &self->tries.items[query->upcoming];
    query->upcoming = try->next;
    return try->order ?
    try : NULL
        ;
}

static bool send_mad(Transport *base, const uint8_t mad[MAD_BYTES], uint16_t lid,
                     uint32_t timeout_ms)
{
    Replay *self = (Replay *)base;
    Pending pending = {.try = next_try(self, mad, lid)};
    memcpy(pending.request, mad, MAD_BYTES);
    if (pending.try) {
        self->now_us = MAX(self->now_us, pending.try->sent_us);
        /* The capture may have been made with a longer timeout. */
        pending.due_us = MIN(pending.try->ended_us, self->now_us + timeout_ms * 1000ULL);
    }
    ARRAY_PUSH(self->pending, pending);
    return true;
}

static bool ends_before(const Pending *a, const Pending *b)
{
    if (a->due_us != b->due_us)
        return a->due_us < b->due_us;
    return a->try && b->try && a->try->order < b->try->order;
}

static Received receive_mad(Transport *base, uint8_t mad[MAD_BYTES], uint32_t wait_ms)
{
    Replay *self = (Replay *)base;
    Pending *first = NULL;
    ARRAY_EACH (Pending, pending, self->pending)
        first = !first || ends_before(pending, first) ? pending : first;
    if (!first || first->due_us > self->now_us + wait_ms * 1000ULL) {
        self->now_us += wait_ms * 1000ULL;
        return RECEIVED_NOTHING;
    }
    const Try *try = first->try;
    const uint32_t tid = wire_tid(first->request);
    self->now_us = MAX(self->now_us, first->due_us);
    memcpy(mad, first->request, MAD_BYTES);
    *first = self->pending.items[--self->pending.count];
    if (!try)
        return RECEIVED_UNCAPTURED;

    if (!try->reply_length)
        return RECEIVED_TIMEOUT;
    memset(mad, 0, MAD_BYTES);
    memcpy(mad, self->bytes.items + try->reply, try->reply_length);
    wire_set_tid(mad, tid);
    return RECEIVED_DATAGRAM;
}

static uint64_t now_us(Transport *base)
{
    return ((const Replay *)base)->now_us;
}

static void keep_open(Transport *base)
{
    (void)base;
}

Replay *replay_read(const char *path, Strings *notes, Error *error)
{
    AUTO_INPUT Input *input = input_open(path, LIMIT_DUMP_BYTES, error);
    if (!input)
        return NULL;
    input_protect(input);
    Replay *self = NEW(Replay, 1);
    self->base = (Transport){send_mad, receive_mad, now_us, keep_open, .is_replay = true};
    const bool is_read = capture_read(input, take_record, self, notes, error);
    map_free(&self->open_tries);
    if (is_read && self->tries.count) {
        self->now_us = self->tries.items[0].sent_us;
        return self;
    }
    if (is_read)
        error_set(error, "%s: holds no management queries", input_name(input));
    replay_free(self);
    return NULL;
}

Transport *replay_transport(Replay *replay)
{
    return &replay->base;
}

void replay_free(Replay *replay)
{
    if (!replay)
        return;
    forget_tries(replay);
    ARRAY_FREE(replay->tries);
    ARRAY_FREE(replay->queries);
    ARRAY_FREE(replay->bytes);
    ARRAY_FREE(replay->pending);
    free(replay);
}
