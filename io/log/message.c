#include "io/log/message.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/parse.h"
#include "io/log/fields.h"
#include "io/log/meanings.h"
#include "topo/model/fabric.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#define TRAP_LINK_STATE 128
#define LEVEL_ERROR 0x01
#define LEVEL_SYSTEM 0x80
#define WORDING_LETTERS 40
#define CODE_DIGITS 4
#define PREFIXES_MAX 3 /* the site's log_prefix, the function, and "PerfMgr" */

static void copy_path(const char *at, Message *message)
{
    size_t length = strspn(at, "0123456789,");
    length -= length && at[length - 1] == ',';
    field_copy(message->path, sizeof message->path, at, length);
}

/* A few errors print a key. */
static void keep_example(const char *text, Message *message)
{
    static const char *const secrets[] = {"m_key", "mkey", "smkey", "sm_key"};
    TEXT_COPY(message->example, text);
    for (size_t i = 0; i < COUNT_OF(secrets); i++) {
        char *at = strcasestr(message->example, secrets[i]);
        if (at)
            at[strlen(secrets[i])] = '\0';
    }
}

/* Lines of one kind differ in their numbers. */
static uint32_t wording_of(const char *text)
{
    char letters[WORDING_LETTERS + 1] = "";
    for (size_t length = 0; *text && length < WORDING_LETTERS; text++) {
        if (is_digit(*text))
            text += strspn(text, "0123456789abcdefABCDEFx") - 1;
        else
            letters[length++] = *text;
    }
    return (uint32_t)hash_text(letters);
}

/* Each parser is given what follows its row's words, and may take back the row's kind. */
typedef void Parser(const char *rest, Message *message);

static void parse_version(const char *rest, Message *message)
{
    if (!is_digit(*rest))
        message->fact.kind = FACT_ROUTINE;
}

static void parse_guid_only(const char *rest, Message *message)
{
    if (!(message->fact.guid = field_guid(rest)))
        message->fact.kind = FACT_ROUTINE;
}

/* "0x... LID range [3, 3] of node:cn003 HCA-1". */
static void parse_port(const char *rest, Message *message)
{
    parse_guid_only(rest, message);
    const char *range = field_after(rest, "LID range [");
    message->fact.lid = field_lid(range);
    message->fact.last_lid = field_lid(field_after(range, ","));
    TEXT_COPY(message->about, skip_blanks(field_after(rest, "of node:")));
    TEXT_COPY(message->name, message->about);
}

static void parse_path(const char *rest, Message *message)
{
    copy_path(field_after(rest, "ath = "), message);
}

/* "type:1 num:129 (...) Producer:2 (Switch) from LID:12 Port 3 TID:0x...". */
static void parse_trap(const char *rest, Message *message)
{
    Fact *fact = &message->fact;
    const unsigned number = field_lid(field_after(rest, "num:"));
    const char *from = field_after(rest, "from LID:");
    fact->lid = field_lid(from);
    if (number == TRAP_LINK_STATE && fact->lid)
        return;
    fact->meaning = trap_meaning(number);
    fact->kind = trap_is_routine(number) ? FACT_ROUTINE : FACT_ERROR;
    if (!fact->meaning)
        keep_example(rest, message);
    fact->port = field_port(field_after(from, " Port "));
    snprintf(fact->topic, sizeof fact->topic, "trap %u", number);
}

/* It repeats a trap, with the sender's GUID: "... from switch LID 12, GUID 0x...". Older versions
 * wrote "Generic Notice type:1 num:128 (...) from LID:12 GID:fe80::...". */
static void parse_notice(const char *rest, Message *message)
{
    Fact *fact = &message->fact;
    const char *from = field_after(field_after(rest, " from "), "LID");
    fact->lid = field_lid(from + (*from == ':'));
    fact->guid = *from == ':' ? field_guid_in_gid(field_after(from, "GID:"))
                              : field_guid(field_after(from, "GUID "));
    const unsigned number = field_lid(field_after(rest, "num:"));
    const bool is_routine = starts_with(rest, "Informational") ||
                            (starts_with(rest, "Generic") && trap_is_routine(number));
    fact->last_lid = fact->lid;
    fact->is_notice = true;
    if (is_routine) {
        /* The GID of the SM's own notices is not the sender's. */
        if (!fact->lid || !fact->guid || (*from == ':' && number < TRAP_LINK_STATE))
            fact->kind = FACT_ROUTINE;
    } else if (strstr(rest, "Link state change") && fact->lid && fact->guid) {
        fact->kind = FACT_TRAP;
    } else {
        fact->kind = FACT_ERROR;
        fact->port = field_port(field_after(from, " port "));
        fact->wording = wording_of(rest);
        TEXT_COPY(fact->topic, "notice");
        keep_example(rest, message);
    }
}

/* "0x... MF0;leaf1:MQM9700/U1 port 7 (1/4/1) changed state from ACTIVE to DOWN". A link that goes
 * from ACTIVE to INIT was down between two sweeps. */
static void parse_link_change(const char *rest, Message *message)
{
    Fact *fact = &message->fact;
    const char *end = strstr(rest, " changed state from "), *port = NULL;
    for (const char *at = rest; end && (at = strstr(at, " port ")) && at < end; at++)
        port = at;
    const char *change = end ? end + strlen(" changed state from ") : "";
    fact->is_drop = strstr(change, " to DOWN") || starts_with(change, "ACTIVE to INIT");
    fact->guid = field_guid(rest);
    fact->port = port ? field_port(port + strlen(" port ")) : 0;
    if (!port || !fact->guid || !fact->port || !(fact->is_drop || starts_with(change, "DOWN"))) {
        fact->kind = FACT_ROUTINE;
        return;
    }
    const char *name = MIN(skip_blanks(rest + strcspn(rest, " ")), port),
               *label = strchr(port, '(');
    field_copy(message->name, sizeof message->name, name, (size_t)(port - name));
    if (label && label < end)
        field_copy(message->port_label, sizeof message->port_label, label + 1,
                   strcspn(label + 1, ")"));
    TEXT_COPY(message->about, change);
}

/* "SubnGet(NodeInfo), attr_mod ...". */
static void keep_request(const char *text, Message *message)
{
    const char *request = strstr(text, "Subn");
    if (request && request[strcspn(request, "( ")] == '(')
        field_copy(message->about, sizeof message->about, request, strcspn(request, ","));
}

/* "0x... (cn1 HCA-1)", "0x... ('cn1 HCA-1' port 1)", or "node "cn1 HCA-1" (NodeGUID: 0x...)". */
static void keep_name(const char *text, const char *guid, Message *message)
{
    const char *quoted = field_after(text, "node \""),
               *name = guid + strspn(guid, "0123456789abcdefx");
    if (*quoted) {
        field_copy(message->name, sizeof message->name, quoted, strcspn(quoted, "\""));
        return;
    }
    if (!take(&name, "(") || starts_with(name, "IB_"))
        return;
    (void)(take(&name, "'") || (starts_with(name, "node ") && take(&name, "node ")));
    field_copy(message->name, sizeof message->name, name, strcspn(name, "')"));
    char *port = strstr(message->name, " port ");
    if (port)
        *port = '\0';
}

static void keep_subject(const char *text, Message *message)
{
    Fact *fact = &message->fact;
    const char *guid = field_find_guid(text), *mgid = field_after(text, "MGID");
    fact->guid = field_guid(guid);
    fact->port = field_port(field_after(guid, " port "));
    fact->lid = field_lid(field_after(text, ", LID "));
    if (fact->guid)
        keep_name(text, guid, message);
    keep_request(text, message);
    mgid += strspn(mgid, ": ");
    if (!strncasecmp(mgid, "ff", 2))
        snprintf(message->about, sizeof message->about, "MGID %.*s",
                 (int)MIN(strcspn(mgid, " ,"), INET6_ADDRSTRLEN), mgid);
}

static void parse_other_error(const char *text, Message *message)
{
    message->fact = (Fact){.kind = FACT_ERROR, .wording = wording_of(text), .topic = TOPIC_OTHER};
    keep_subject(text, message);
    keep_example(text, message);
}

static void parse_line_number(const char *rest, Message *message)
{
    snprintf(message->about, sizeof message->about, "line %.60s", rest);
}

static void parse_unknown_engine(const char *rest, Message *message)
{
    rest += *rest == '\'';
    field_copy(message->about, sizeof message->about, rest, strcspn(rest, "'"));
}

/* "lid 12, num 3". */
static void parse_disabled_port(const char *rest, Message *message)
{
    message->fact.guid = field_guid(rest);
    message->fact.port = field_port(field_after(rest, "num "));
}

static void parse_error(const char *rest, Message *message)
{
    Fact *fact = &message->fact;
    if (strcspn(rest, ":") != CODE_DIGITS || !rest[CODE_DIGITS]) {
        parse_other_error(rest, message);
        return;
    }
    const char *text = skip_blanks(rest + CODE_DIGITS + 1);
    memcpy(fact->topic, "ERR ", strlen("ERR "));
    memcpy(fact->topic + strlen("ERR "), rest, CODE_DIGITS);
    fact->meaning = error_meaning(rest, text);
    keep_subject(text, message);
    if (!fact->meaning)
        keep_example(text, message);
    if (!strcmp(fact->topic, "ERR 3113") && !strcmp(message->about, "SubnGet(SMInfo)")) {
        fact->kind = FACT_MISS;
        fact->meaning = "another SM did not answer";
    }
}

#define REJECTED "every port is a full member of the default partition, and isolation is off"

static const struct {
    const char *words;
    FactKind kind;
    Parser *parse;
    const char *topic, *meaning; /* of an error that has no number */
} wordings[] = {
    {"ERR ", FACT_ERROR, .parse = parse_error},
    {"Received Generic Notice ", FACT_TRAP, .parse = parse_trap},
    {"Reporting ", FACT_OWNS, .parse = parse_notice},
    {"Received SMP on ", FACT_PATH, .parse = parse_path},
    {"SM class trap 128: ", FACT_PATH, .parse = parse_path},
    {"Directed Path Dump ", FACT_PATH, .parse = parse_path},
    {"SUBNET UP", .kind = FACT_SUBNET_UP},
    {"Removed port with GUID:", FACT_LEFT, .parse = parse_port},
    {"Discovered new port with GUID:", FACT_CAME, .parse = parse_port},
    {"Switch ", FACT_LINK, .parse = parse_link_change},
    {"Bad P_Key", .kind = FACT_SEQUEL},
    {"Bad Q_Key", .kind = FACT_SEQUEL},
    {"OpenSM ", FACT_STARTED, .parse = parse_version},
    {"Setting IS_SM on port ", FACT_BOUND, .parse = parse_guid_only},
    {"Entering DISCOVERING state", .kind = FACT_DISCOVERING},
    {"Entering STANDBY state", .kind = FACT_STANDBY},
    {"Entering MASTER state", .kind = FACT_MASTER},
    {"Entering NOTACTIVE state", .kind = FACT_INACTIVE},
    {"Exiting SM", .kind = FACT_EXITING},
    {"SM port is down", .kind = FACT_PORT_DOWN},
    {"SM port is up", .kind = FACT_PORT_UP},
    {"Errors during initialization", FACT_ERROR, NULL, "sweep",
     "a sweep ended with errors, and the subnet was not brought up"},
    {"No routing engine able ", FACT_ERROR, NULL, "routing",
     "no routing engine could route the fabric"},
    {"Errors on subnet. Duplicate GUID", FACT_ERROR, NULL, "discovery",
     "two ports have the same GUID"},
    {"Found remote SM ", FACT_ERROR, NULL, TOPIC_OTHER_KEY, "another SM has a different SM_Key"},
    {"PARSE ERROR: line ", FACT_ERROR, parse_line_number, TOPIC_PARTITIONS, REJECTED},
    {"Partition configuration in error", FACT_ERROR, NULL, TOPIC_PARTITIONS, REJECTED},
    {"cannot build ", FACT_ERROR, NULL, TOPIC_ENGINE, "could not route the fabric"},
    {"cannot find or setup routing engine ", FACT_ERROR, parse_unknown_engine, TOPIC_ENGINE,
     "could not be set up"},
    {"Disabling noisy physical port ", FACT_ERROR, parse_disabled_port, "port",
     "the SM disabled a port that sent too many traps; it stays down until it is enabled"},
    {"Ignoring noisy traps", FACT_ERROR, NULL, "traps",
     "a port sends so many traps that the SM ignores them"},
    {"Failed to create MC group", FACT_ERROR, NULL, "multicast",
     "a group of partitions.conf could not be created"},
    {"SMP dump", .kind = FACT_SEQUEL},
    {"FATAL: ", FACT_ERROR, NULL, "fatal", "the SM met an error that it cannot run with"},
};

static bool is_about(const Message *message, const char *topic)
{
    return !strcmp(message->fact.topic, topic);
}

static bool parse_wording(const char *text, Message *message)
{
    for (size_t i = 0; i < COUNT_OF(wordings); i++) {
        const char *words = wordings[i].words;
        if (*text != *words || !starts_with(text, words))
            continue;
        message->fact = (Fact){.kind = (uint8_t)wordings[i].kind, .meaning = wordings[i].meaning};
        if (wordings[i].topic)
            TEXT_COPY(message->fact.topic, wordings[i].topic);
        if (wordings[i].parse)
            wordings[i].parse(text + strlen(words), message);
        return true;
    }
    return false;
}

/* A syslog has no levels, and OpenSM sends both news and errors there. */
static bool is_an_error(const char *text, uint8_t level)
{
    static const char *const words[] = {"error", "fail",   "cannot",
                                        "fatal", "unable", "falling back"};
    if (level == LEVEL_ERROR)
        return *text && !(ends_with(text, ":") && !strchr(text, ' ')); /* a banner follows that */
    return (!level || level == LEVEL_SYSTEM) && contains_any(text, words, COUNT_OF(words));
}

static void parse_unlisted(const char *text, uint8_t level, Message *message)
{
    const size_t word = strcspn(text, " ");
    if (starts_with(text + word, " tables configured on all switches")) {
        message->fact.kind = FACT_ENGINE;
        field_copy(message->about, sizeof message->about, text, word);
    } else if (is_an_error(text, level)) {
        parse_other_error(text, message);
    }
}

void message_parse(const char *text, uint8_t level, Message *message)
{
    const char *prefix = text, *body = text; /* after the function's name */
    message->fact = (Fact){.kind = FACT_ROUTINE};
    *message->about = *message->name = *message->port_label = *message->path = *message->example =
        '\0';
    for (int count = 0; !parse_wording(text, message); count++) {
        /* Only the site's may have blanks, or a node's description could pass for a message. */
        const char *end = strstr(text, ": ");
        const bool is_word = end && text + strcspn(text, " ") > end;
        if (count == PREFIXES_MAX || !end || (count && !is_word)) {
            parse_unlisted(body, level, message);
            return;
        }
        prefix = text;
        text = skip_blanks(end + 1);
        body = is_word ? text : body;
    }
    if (is_about(message, TOPIC_ENGINE) && !*message->about)
        field_copy(message->about, sizeof message->about, prefix,
                   prefix == text ? 0 : strcspn(prefix, ":"));
}

void message_continue(const char *text, Message *message)
{
    if (starts_with(text, "Initial path: "))
        copy_path(field_after(text, ": "), message);
    else if (starts_with(text, "Class "))
        message->fact.lid = field_lid(field_after(text, ", LID "));
    else if (starts_with(text, "Subn"))
        keep_request(text, message);
    /* A real adapter whose SM has stopped answers for it, with status 0xC. */
    if (is_about(message, "ERR 3111") && !strcmp(message->about, "SubnGetResp(SMInfo)")) {
        message->fact.kind = FACT_MISS;
        message->fact.meaning =
            "another SM's port refused the question, as when that SM has stopped";
    }
}

/* One request that times out is logged as ERR 5411 or 5410, its path, 3113, and 3120 or 3119. */
bool message_absorb(Message *message, const Message *next)
{
    Fact *fact = &message->fact;
    if (next->fact.kind == FACT_PATH && !*message->path) {
        memcpy(message->path, next->path, sizeof message->path);
        return true;
    }
    if (next->fact.is_notice && !fact->is_notice && next->fact.kind != FACT_ROUTINE &&
        !fact->guid && next->fact.lid == fact->lid) {
        fact->guid = next->fact.guid;
        return true;
    }
    if ((is_about(message, "ERR 5411") || is_about(message, "ERR 5410")) &&
        (is_about(next, "ERR 3113") || is_about(next, "ERR 1A06"))) {
        const uint16_t lid = fact->lid;
        *fact = next->fact;
        fact->lid = lid ? lid : fact->lid;
        memcpy(message->about, next->about, sizeof message->about);
        return true;
    }
    return next->fact.kind == FACT_SEQUEL ||
           (is_about(message, TOPIC_PARTITIONS) && is_about(next, TOPIC_PARTITIONS)) ||
           (is_about(message, "ERR 3113") &&
            (is_about(next, "ERR 3120") || is_about(next, "ERR 3119")));
}
