#include "io/log/logs.h"

#include "base/lines.h"
#include "base/parse.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_YEAR 1000 /* stamps count years from anywhere, as long as they stay positive */
/* A date that falls back by more is next year's; by less, it is a clock set or files joined. */
#define STEP_BACK_MAX_MS (62 * DAY_MS)
#define SEQUEL_WAIT_MS 1000
#define THREADS_MAX 16
#define SNIFFED_LINES 1000
#define SPLITS_MAX 64
#define START_ENTRIES_MAX 8 /* from the version to the port that it binds to */
#define ERROR_FOLD_MS 1000
#define ROUTINE_FOLD_MS 60000

/* A message to which its thread's next lines may add. */
typedef struct {
    Message message;
    Millis time;
    uint32_t thread, stream;
    bool is_interrupted; /* a path or a continuing line would be another message's */
} Pending;

typedef struct {
    Logs *logs;
    LogFile *file;
    Map current; /* the stream of each host and way */
    Millis year, latest;
    Millis second, within_second; /* of the last line from a syslog that has no fractions */
    Pending pending[THREADS_MAX];
    size_t pending_count;
    uint32_t last_thread;
    bool in_message; /* the last line was OpenSM's */
    unsigned splits;
    Indices last_entry; /* by fact: where in its stream it was last added */
    const char *excess; /* the limit that has been passed */
    unsigned limit;
} Reader;

static void exceed(Reader *reader, unsigned limit, const char *what)
{
    reader->excess = what;
    reader->limit = limit;
}

/* Only within one second or minute of the clock, so that no change of summer time is straddled. */
static bool fold(StoredEntry *stored, uint32_t fact, Millis time, Millis unit)
{
    if (stored->fact != fact || time < stored->time || time / unit != stored->time / unit)
        return false;
    stored->span = (uint16_t)MAX(stored->span, time - stored->time);
    stored->count = (uint16_t)MIN(stored->count + 1, UINT16_MAX);
    return true;
}

static void add_entry(Reader *reader, uint32_t stream_index, Millis time, const Message *message)
{
    Stream *stream = &reader->logs->streams.items[stream_index];
    const uint32_t fact = logs_keep(reader->logs, message);
    if (fact == NONE) {
        exceed(reader, LIMIT_LOG_FACTS, "distinct messages");
        return;
    }
    while (reader->last_entry.count <= fact)
        ARRAY_PUSH(reader->last_entry, NONE);
    uint32_t *last = &reader->last_entry.items[fact];
    if (message->fact.kind == FACT_ROUTINE && stream->entries.count &&
        fold(&ARRAY_LAST(stream->entries), fact, time, ROUTINE_FOLD_MS))
        return;
    if (message->fact.kind == FACT_ERROR && *last < stream->entries.count &&
        stream->entries.items[*last].count < UINT16_MAX &&
        fold(&stream->entries.items[*last], fact, time, ERROR_FOLD_MS))
        return;
    if (++reader->logs->entry_count > LIMIT_LOG_ENTRIES)
        exceed(reader, LIMIT_LOG_ENTRIES, "entries");
    *last = (uint32_t)stream->entries.count;
    ARRAY_PUSH(stream->entries, (StoredEntry){time, fact, 1, 0});
}

static void commit(Reader *reader, size_t index)
{
    Pending *pending = &reader->pending[index];
    add_entry(reader, pending->stream, pending->time, &pending->message);
    memmove(pending, pending + 1, (--reader->pending_count - index) * sizeof *pending);
}

static void commit_all(Reader *reader)
{
    while (reader->pending_count)
        commit(reader, 0);
}

static Pending *pending_of(Reader *reader, uint32_t thread)
{
    for (size_t i = 0; i < reader->pending_count; i++)
        if (reader->pending[i].thread == thread)
            return &reader->pending[i];
    return NULL;
}

static Millis add_year(Reader *reader, Millis stamp)
{
    const Millis step = reader->latest ? reader->year * STAMP_YEAR_MS + stamp - reader->latest : 0;
    if (step < -STEP_BACK_MAX_MS && reader->year < 2LL * FIRST_YEAR)
        reader->year++;
    else if (step > STAMP_YEAR_MS - STEP_BACK_MAX_MS && reader->year > 1)
        reader->year--;
    LogFile *file = reader->file;
    const Millis time = reader->latest = reader->year * STAMP_YEAR_MS + stamp;
    file->first_stamp = file->first_stamp ? MIN(file->first_stamp, time) : time;
    file->last_stamp = MAX(file->last_stamp, time);
    if (stamp / DAY_MS == STAMP_MONTH_DAYS + 28)
        file->leap_day = time;
    return time;
}

/* Logs that were joined into one file begin anew where time falls back, and are merged like any. */
static bool begins_anew(const Reader *reader, const Stream *stream, Millis time, FactKind kind)
{
    const Millis back = stream->entries.count ? ARRAY_LAST(stream->entries).time - time : 0;
    const Millis hour = DAY_MS / 24;
    return reader->splits < SPLITS_MAX &&
           (back > 2 * hour ||
            (back > SEQUEL_WAIT_MS && kind == FACT_STARTED && stream->via == VIA_FILE));
}

static uint64_t stream_key(const LineHead *head)
{
    return hash_text(head->host) + (uint64_t)head->via * 2 + head->is_dated;
}

static uint32_t add_stream(Reader *reader, const LineHead *head)
{
    Logs *logs = reader->logs;
    if (logs->streams.count >= LIMIT_LOG_STREAMS)
        exceed(reader, LIMIT_LOG_STREAMS, "files and hosts");
    reader->splits += map_get(&reader->current, stream_key(head)) != NONE;
    Stream stream = {
        .file = (uint32_t)logs->files.count - 1, .via = head->via, .is_dated = head->is_dated};
    TEXT_COPY(stream.host, head->host);
    map_put(&reader->current, stream_key(head), (uint32_t)logs->streams.count);
    ARRAY_PUSH(logs->streams, stream);
    return (uint32_t)logs->streams.count - 1;
}

static uint32_t stream_for(Reader *reader, const LineHead *head, Millis time, FactKind kind)
{
    const uint32_t known = map_get(&reader->current, stream_key(head));
    return known != NONE && !begins_anew(reader, &reader->logs->streams.items[known], time, kind)
               ? known
               : add_stream(reader, head);
}

/* An SM that starts on another port is another SM, and takes the lines of its start with it. */
static uint32_t bind_stream(Reader *reader, const LineHead *head, uint32_t index, uint64_t guid)
{
    Logs *logs = reader->logs;
    const uint64_t bound = logs->streams.items[index].port_guid;
    if (bound && bound != guid && reader->splits < SPLITS_MAX) {
        const uint32_t next = add_stream(reader, head);
        Stream *from = &logs->streams.items[index], *to = &logs->streams.items[next];
        size_t start = from->entries.count;
        for (size_t i = start; i-- && from->entries.count - i <= START_ENTRIES_MAX;) {
            const FactKind kind = entry_fact(logs, &from->entries.items[i])->fact.kind;
            if (kind != FACT_STARTED && kind != FACT_DISCOVERING && kind != FACT_ROUTINE)
                break;
            start = kind == FACT_STARTED ? i : start;
        }
        for (size_t i = start; i < from->entries.count; i++)
            ARRAY_PUSH(to->entries, from->entries.items[i]);
        from->entries.count = start;
        index = next;
    }
    logs->streams.items[index].port_guid = guid;
    return index;
}

/* False if the message only adds to an earlier one. */
static bool stands_alone(Reader *reader, uint32_t thread, Millis time, const Message *message)
{
    while (reader->pending_count && llabs(time - reader->pending->time) > SEQUEL_WAIT_MS)
        commit(reader, 0);
    Pending *pending = pending_of(reader, thread);
    if (!pending)
        return true;
    const FactKind kind = message->fact.kind;
    if (!(kind == FACT_PATH && pending->is_interrupted) &&
        message_absorb(&pending->message, message))
        return false;
    /* A verbose log has its remarks between the lines of one error. */
    pending->is_interrupted = true;
    if (kind != FACT_ROUTINE)
        commit(reader, (size_t)(pending - reader->pending));
    return true;
}

/* A syslog with whole seconds still has its hosts' lines in order. */
static Millis keep_order(Reader *reader, Millis time)
{
    reader->within_second = time == reader->second ? MIN(reader->within_second + 1, 999) : 0;
    reader->second = time;
    return time % 1000 ? time : time + reader->within_second;
}

static void take_message(Reader *reader, const LineHead *head, Millis time)
{
    Message message;
    message_parse(head->message, head->level, &message);
    reader->file->messages++;
    reader->last_thread = head->thread;
    if (!stands_alone(reader, head->thread, time, &message))
        return;
    FactKind kind = message.fact.kind;
    if (kind == FACT_ROUTINE || kind == FACT_PATH || kind == FACT_SEQUEL) {
        message.fact = (Fact){.kind = kind = FACT_ROUTINE};
        *message.about = *message.name = *message.port_label = *message.path = '\0';
        reader->file->routine++;
    }
    const bool may_go_on =
        head->via == VIA_FILE && (kind == FACT_TRAP || kind == FACT_ERROR || kind == FACT_MISS);
    /* What came before a change of state, or the end of a sweep, must stay before it. */
    if (kind <= FACT_LAST_OF_STATE || kind == FACT_SUBNET_UP || kind == FACT_LEFT ||
        kind == FACT_CAME || kind == FACT_LINK || kind == FACT_ENGINE ||
        reader->pending_count == THREADS_MAX)
        commit_all(reader);
    uint32_t stream = stream_for(reader, head, time, kind);
    if (kind == FACT_BOUND)
        stream = bind_stream(reader, head, stream, message.fact.guid);
    if (may_go_on)
        reader->pending[reader->pending_count++] =
            (Pending){message, time, head->thread, stream, false};
    else
        add_entry(reader, stream, time, &message);
}

/* Some messages run over several lines, not all of which are indented. */
static bool continues_message(const Line *line)
{
    return line->indented || *line->text == '*' || starts_with(line->text, "Node 0x") ||
           starts_with(line->text, "Paths are:") || starts_with(line->text, "Path = ");
}

static bool read_line(void *context, const Line *line, Error *error)
{
    Reader *reader = context;
    LineHead head;
    reader->file->lines++;
    /* A power cut leaves zeros, and the next start writes on behind them. */
    const char *gap = *line->text == '?' ? line->text + 1 : line->text;
    if (line_head_parse(gap, &head)) {
        const Millis time = head.is_dated ? head.stamp : add_year(reader, head.stamp);
        reader->in_message = head.message;
        if (head.message)
            take_message(reader, &head, *head.host ? keep_order(reader, time) : time);
        else
            reader->file->unknown++;
    } else if (*line->text) {
        Pending *pending = reader->in_message ? pending_of(reader, reader->last_thread) : NULL;
        if (pending && !pending->is_interrupted)
            message_continue(line->text, &pending->message);
        reader->in_message &= continues_message(line);
        reader->file->unknown += !reader->in_message;
    }
    return !reader->excess ||
           FAIL(error, "the logs hold more than the limit of %s %s; give fewer, or a part",
                grouped_digits(reader->limit).text, reader->excess);
}

static bool sniff_line(void *context, const Line *line, Error *error)
{
    LineHead head;
    bool *is_log = context;
    *is_log = line_head_parse(line->text, &head) && head.message;
    return (!*is_log && line->number < SNIFFED_LINES) || FAIL(error, "seen enough");
}

bool log_recognise(const char *path)
{
    Error unused;
    bool is_log = false;
    AUTO_INPUT Input *input = input_open(path, LIMIT_LOG_BYTES, &unused);
    if (input)
        lines_read(input, sniff_line, &is_log, &unused);
    return is_log;
}

static Millis modified_at(const char *path)
{
    struct stat status;
    const bool known =
        (strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status)) == 0;
    /* Some archives date every file 1970. */
    return known && S_ISREG(status.st_mode) && status.st_mtime > STAMP_YEAR_MS / 1000
               ? (Millis)status.st_mtime * 1000
               : clock_wall();
}

bool log_read(Logs *logs, const char *path, bool may_be_empty, Strings *notes, Error *error)
{
    if (logs->files.count >= LIMIT_LOG_FILES)
        return FAIL(error, "more than the limit of %d logs", LIMIT_LOG_FILES);
    AUTO_INPUT Input *input = input_open(path, LIMIT_LOG_BYTES, error);
    if (!input)
        return false;
    if (input_unsupported_compression(input))
        return FAIL(
            error,
            "%s: only gzip and zstd compression is supported; give --postmortem <(%s -dc FILE)",
            input_name(input), input_unsupported_compression(input));

    ARRAY_PUSH(logs->files,
               (LogFile){path, mem_copy_text(input_name(input)), .modified = modified_at(path)});
    LogFile *file = &ARRAY_LAST(logs->files);
    AUTO_FREE Reader *reader = NEW(Reader, 1);
    *reader = (Reader){logs, file, .year = FIRST_YEAR};
    file->is_cut = lines_read_past_zeros(input, read_line, reader, error) != LINES_READ;
    commit_all(reader);
    map_free(&reader->current);
    ARRAY_FREE(reader->last_entry);
    if (file->is_cut && (reader->excess || (!file->messages && input_failure(input))))
        return false;
    if (!file->messages && !(may_be_empty && !file->is_cut))
        return FAIL(error, "%s: not a recording, and no line in it is OpenSM's", file->name);
    if (file->is_cut)
        strings_add(notes, "%s; only the part before that is reported", error->text);
    return true;
}
