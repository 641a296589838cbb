#include "analysis/log/writers.h"

#include "base/parse.h"
#include "topo/parts/sms.h"

#include <string.h>

#define SYSLOG_SLACK_MS 1500 /* it has whole seconds */
#define SAMPLES_MAX 32
#define PATHS_MAX 64

static Millis first_time(const Stream *stream)
{
    return stream->entries.count ? stream->entries.items[0].time : 0;
}

static Millis last_time(const Stream *stream)
{
    return stream->entries.count ? ARRAY_LAST(stream->entries).time : 0;
}

static Millis slack_between(const Stream *a, const Stream *b)
{
    return a->via == VIA_FILE && b->via == VIA_FILE ? 0 : SYSLOG_SLACK_MS;
}

static bool overlap(const Stream *a, const Stream *b)
{
    const Millis slack = slack_between(a, b);
    return first_time(a) <= last_time(b) + slack && first_time(b) <= last_time(a) + slack;
}

static size_t first_from(const Stream *stream, Millis time)
{
    size_t low = 0;
    for (size_t high = stream->entries.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (stream->entries.items[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_echo(const Stream *stream, const StoredEntry *stored, Millis slack)
{
    for (size_t i = first_from(stream, stored->time - slack);
         i < stream->entries.count && stream->entries.items[i].time <= stored->time + slack; i++)
        if (stream->entries.items[i].fact == stored->fact)
            return true;
    return false;
}

/* Whether `whole` has what `part` says about the time that both cover. SMs that start together
 * write alike, so that alone does not count. */
static bool echoes(const Logs *logs, const Stream *whole, const Stream *part)
{
    const Millis slack = slack_between(whole, part);
    size_t samples = 0, telling = 0;
    for (size_t i = first_from(part, first_time(whole) - slack);
         i < part->entries.count && samples < SAMPLES_MAX; i++) {
        const StoredEntry *stored = &part->entries.items[i];
        const FactKind kind = entry_fact(logs, stored)->fact.kind;
        if (stored->time > last_time(whole))
            break;
        samples++;
        if (kind == FACT_ROUTINE || kind == FACT_ERROR || kind == FACT_ENGINE)
            continue;
        const bool is_echoed = has_echo(whole, stored, slack);
        if (!is_echoed && stored->time >= first_time(whole) &&
            stored->time + slack <= last_time(whole))
            return false;
        telling += is_echoed && kind != FACT_STARTED && kind != FACT_DISCOVERING;
    }
    return telling;
}

/* "opensm.log" of "opensm.log.2.gz" and "opensm.log-20260301". */
static size_t stem_length(const char *path)
{
    size_t length = strlen(path);
    length -= ends_with(path, ".gz") ? strlen(".gz") : ends_with(path, ".zst") ? strlen(".zst") : 0;
    for (size_t end = length; end; end--) {
        if (path[end - 1] == '.' || path[end - 1] == '-')
            length = end < length ? end - 1 : length;
        else if (!is_digit(path[end - 1]))
            break;
    }
    return length;
}

static bool are_rotations(const Logs *logs, const Stream *a, const Stream *b)
{
    const char *left = logs->files.items[a->file].path, *right = logs->files.items[b->file].path;
    const size_t length = stem_length(left);
    return a->via == VIA_FILE && b->via == VIA_FILE && !*a->host && !*b->host &&
           length == stem_length(right) && !strncmp(left, right, length) &&
           !starts_with(left, "/dev/fd") &&
           (last_time(a) <= first_time(b) || last_time(b) <= first_time(a));
}

static bool have_one_port(const Logs *logs, const Stream *a, const Stream *b)
{
    (void)logs;
    return a->port_guid && a->port_guid == b->port_guid;
}

static bool have_one_host(const Logs *logs, const Stream *a, const Stream *b)
{
    (void)logs;
    return *a->host && !strcmp(a->host, b->host);
}

static bool have_same_entries(const Logs *logs, const Stream *a, const Stream *b)
{
    return overlap(a, b) && (a->via <= b->via ? echoes(logs, a, b) : echoes(logs, b, a));
}

typedef bool SameWriterTest(const Logs *logs, const Stream *a, const Stream *b);

static const char *host_of(const Logs *logs, const Writer *writer)
{
    return logs->streams.items[writer->stream].host;
}

/* Each stream starts as a writer of its own. Two that have different GUIDs or hosts stay apart. */
static void merge_writers(Logs *logs, SameWriterTest *have_one_writer)
{
    ARRAY_EACH (const Stream, a, logs->streams) {
        for (const Stream *b = logs->streams.items; b < a; b++) {
            const uint32_t from = a->writer, into = b->writer;
            Writer *gone = &logs->writers.items[from], *kept = &logs->writers.items[into];
            const bool differ = gone->port_guid && kept->port_guid
                                    ? gone->port_guid != kept->port_guid
                                    : *host_of(logs, gone) && *host_of(logs, kept) &&
                                          strcmp(host_of(logs, gone), host_of(logs, kept)) != 0;
            if (from == into || differ || !have_one_writer(logs, a, b))
                continue;
            kept->port_guid = kept->port_guid ? kept->port_guid : gone->port_guid;
            kept->stream = *host_of(logs, gone) ? gone->stream : kept->stream;
            *gone = (Writer){.stream = NONE};
            ARRAY_EACH (Stream, stream, logs->streams)
                stream->writer = stream->writer == from ? into : stream->writer;
        }
    }
}

static void drop_covered(Stream *stream, const Stream *better)
{
    const Millis slack = slack_between(stream, better), from = first_time(better) - slack;
    const Millis to = slack ? last_time(better) / 1000 * 1000 + 999 : last_time(better);
    ARRAY_KEEP_IF(stored, stream->entries, stored->time < from || stored->time > to);
}

/* Streams that overlap and differ are no copies: a clock was set. */
static void drop_copies(Logs *logs)
{
    for (Via via = VIA_FILE; via <= VIA_STDOUT; via++)
        ARRAY_EACH (const Stream, better, logs->streams)
            ARRAY_EACH (Stream, stream, logs->streams)
                if (better->via == via && better->entries.count &&
                    stream->writer == better->writer &&
                    (stream->via > via || (stream->via == via && stream > better &&
                                           have_same_entries(logs, better, stream))))
                    drop_covered(stream, better);
}

static bool is_sm_port(const Fabric *fabric, const Port *port)
{
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric))
        if (fabric_port(fabric, sm->port) == port)
            return true;
    return false;
}

typedef struct {
    unsigned traps, polls; /* paths that end where they should */
    bool is_refuted;
} Fit;

/* A trap's path must lead to its switch, and a poll's to another SM. */
static Fit fit_origin(const Logs *logs, uint32_t writer, const Fabric *fabric, const Port *origin)
{
    Fit fit = {0};
    unsigned misfits = 0;
    ARRAY_EACH (const Stream, stream, logs->streams) {
        for (size_t i = stream->entries.count;
             stream->writer == writer && i-- && fit.traps + fit.polls + misfits < PATHS_MAX;) {
            const KeptFact *kept = entry_fact(logs, &stream->entries.items[i]);
            const bool is_trap =
                kept->fact.kind == FACT_TRAP && fabric_find_port(fabric, kept->fact.guid);
            if (!*kept->path || !(is_trap || kept->fact.kind == FACT_MISS))
                continue;
            const ResolvedPort end = fabric_follow(fabric, origin, kept->path);
            if (end.port && is_trap && end.port->guid == kept->fact.guid)
                fit.traps++;
            else if (end.port && !is_trap && end.port != origin && is_sm_port(fabric, end.port))
                fit.polls++;
            else
                misfits += end.port && !end.is_beyond && is_trap;
        }
    }
    fit.is_refuted = misfits || !(fit.traps + fit.polls);
    return fit;
}

static bool is_taken(const Logs *logs, uint64_t port_guid)
{
    ARRAY_EACH (const Writer, writer, logs->writers)
        if (writer->port_guid == port_guid)
            return true;
    return false;
}

static bool is_on_host(const Fabric *fabric, const Port *port, const char *host)
{
    const char *word = node_first_word(port_node(fabric, port));
    const size_t length = strcspn(host, ".");
    return length && strcspn(word, ".") == length && !strncasecmp(word, host, length);
}

/* Traps fit any port on the same switch, which serves to follow paths but not to name the SM. */
static void infer_port(Logs *logs, uint32_t index, const Fabric *fabric)
{
    Writer *writer = &logs->writers.items[index];
    uint64_t named = 0;
    unsigned candidates = 0;
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric)) {
        const Port *port = fabric_port(fabric, sm->port);
        const Fit fit = fit_origin(logs, index, fabric, port);
        if (!fit.is_refuted && fit.traps)
            writer->origin = port->guid;
        if (!is_taken(logs, port->guid) &&
            (*host_of(logs, writer) ? is_on_host(fabric, port, host_of(logs, writer))
                                    : !fit.is_refuted && fit.polls)) {
            named = port->guid;
            candidates++;
        }
    }
    if (candidates == 1) {
        writer->port_guid = named;
        writer->is_inferred = true;
    }
}

void writers_identify(Logs *logs, const NameResolver *resolver)
{
    static SameWriterTest *const tests[] = {have_one_port, have_one_host, have_same_entries,
                                            are_rotations};
    for (uint32_t i = 0; i < logs->streams.count; i++) {
        logs->streams.items[i].writer = i;
        ARRAY_PUSH(logs->writers, (Writer){logs->streams.items[i].port_guid, .stream = i});
    }
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        merge_writers(logs, tests[i]);
    drop_copies(logs);
    for (uint32_t index = 0; index < logs->writers.count; index++) {
        Writer *writer = &logs->writers.items[index];
        for (size_t i = 0; i < resolver->count && writer->stream != NONE && !writer->port_guid; i++)
            infer_port(logs, index, resolver->fabrics[i]);
        writer->origin = writer->port_guid ? writer->port_guid : writer->origin;
    }
}

Label writer_name(const Logs *logs, const NameResolver *resolver, uint32_t index)
{
    const Writer *writer = &logs->writers.items[index];
    const Stream *stream = &logs->streams.items[writer->stream];
    if (writer->port_guid)
        return resolver_name(resolver, writer->port_guid, stream->host);
    return *stream->host ? label("%s", stream->host)
                         : label("the host of %s", logs->files.items[stream->file].name);
}
