#include "analysis/log/succession.h"

#include "analysis/log/vigil.h"
#include "analysis/log/writers.h"
#include "topo/model/labels.h"

#include <string.h>

#define HANDOVER_MS (600 * 1000LL) /* its two halves may be this far apart, on different clocks */
#define SKEW_TOLD_MS 2000

typedef struct {
    const char *cause, *why;
} Loss;

static const Loss loss_silent = {LOSS_UNKNOWN,
                                 "its log ends without a word, as after a crash or a hang"};
static const Loss loss_unseen = {LOSS_UNKNOWN,
                                 "only its own log can tell a crash from a stop or a hang"};
static const Loss loss_lingers = {
    LOSS_UNKNOWN, "its log goes on, so it hung, was cut off, or has a clock that is ahead"};
static const Loss loss_hung = {LOSS_HUNG,
                               "it did not answer the standby, and stepped down only later"};
static const Loss loss_crashed = {LOSS_EXITED,
                                  "its log has no exit before its next start, as after a crash"};
static const Loss loss_stopped = {LOSS_EXITED, "it was stopped, and logged its exit"};
static const Loss loss_port_down = {LOSS_UNREACHABLE, "it logged that its own port was down"};
static const Loss loss_port_left = {LOSS_UNREACHABLE,
                                    "the standby found its port gone from the fabric"};
static const Loss loss_handed_over = {LOSS_HANDOVER, "it handed over to another SM"};
static const Loss loss_rediscovers = {LOSS_UNKNOWN, "it went back to discovering"};

/* One change of master. It is told only when the next begins, since later lines may explain it. */
typedef struct {
    const Loss *loss;   /* NULL for an election that followed none */
    uint32_t old, heir; /* writers, or NONE */
    const char *source, *heir_source;
    Millis last_sign, lost_at, elected_at, up_at;
    Millis deferred_at;  /* the old master came back as a standby, so there is another */
    bool heir_in_syslog; /* which need not have SUBNET UP */
    Vigil vigil;
} Handing;

struct Succession {
    Teller *teller;
    uint32_t master; /* a writer, or NONE */
    Vigil *vigils;   /* by writer */
    Handing handing;
    size_t told;
    bool told_skew;
    Reigns reigns;
};

Succession *succession_create(Teller *teller)
{
    Succession *succession = NEW(Succession, 1);
    *succession = (Succession){teller, NONE, NEW(Vigil, teller->logs->writers.count),
                               .handing = {.old = NONE, .heir = NONE}};
    return succession;
}

static Label name_of(const Succession *succession, uint32_t writer)
{
    return writer_name(succession->teller->logs, succession->teller->atlas, writer);
}

static uint64_t guid_of(const Succession *succession, uint32_t writer)
{
    return writer == NONE ? 0 : succession->teller->logs->writers.items[writer].port_guid;
}

static void tell_loss(Succession *succession, const Handing *handing)
{
    Teller *teller = succession->teller;
    const uint64_t own = guid_of(succession, handing->old);
    const Locus polled = own ? (Locus){0} : vigil_target(teller, &handing->vigil);
    const Label name = polled.port            ? port_label(polled.fabric, polled.port)
                       : handing->old != NONE ? name_of(succession, handing->old)
                                              : (Label){""};
    const Label detail =
        label("the master%s%s %s: %s", *name.text ? " on " : "", name.text,
              handing->loss == &loss_handed_over ? "stepped down" : "is lost", handing->loss->why);
    teller_add(teller, EVENT_INCIDENT_OPENED, handing->lost_at, 0, label("%s", ""), detail,
               handing->source);
    Event *event = teller_add(teller, EVENT_MASTER_LOST, handing->lost_at,
                              polled.port ? polled.port->guid : own, name, detail, handing->source);
    event->since = MIN(handing->last_sign, handing->lost_at);
    TEXT_COPY(event->cause, handing->loss->cause);
    if ((event = vigil_tell(teller, &handing->vigil, "")))
        TEXT_COPY(event->cause, SLOW_GAVE_UP);
}

static void tell_election(Succession *succession, const Handing *handing, Millis next)
{
    Teller *teller = succession->teller;
    const Label name = handing->heir == NONE ? (Label){""} : name_of(succession, handing->heir);
    const uint64_t guid = guid_of(succession, handing->heir);
    const char *source = handing->heir_source;
    teller_add(teller, EVENT_MASTER_ELECTED, handing->elected_at, guid, name,
               handing->heir == NONE ? label("an SM whose log is not given is master")
                                     : label("%s is master", name.text),
               source);
    if (handing->up_at)
        teller_add(teller, EVENT_ROUTES_CONVERGED, handing->up_at, guid, name,
                   label("SUBNET UP, %s after %s became master",
                         duration_label(handing->up_at - handing->elected_at).text, name.text),
                   source);
    /* Left open, it would swallow every later incident. */
    if (handing->loss && (handing->up_at || handing->heir == NONE || handing->heir_in_syslog ||
                          next - handing->elected_at > HANDOVER_MS))
        teller_add(teller, EVENT_INCIDENT_CLOSED, MAX(handing->up_at, handing->elected_at), 0,
                   label("%s", ""), label("there is a master"), source);
}

/* `next`: when the next change begins, or 0 at the end. */
static void tell_handing(Succession *succession, Millis next)
{
    Handing handing = succession->handing;
    Teller *teller = succession->teller;
    succession->handing = (Handing){.old = NONE, .heir = NONE};
    if ((handing.loss == &loss_handed_over || handing.deferred_at) && !handing.elected_at) {
        handing.elected_at = MAX(handing.lost_at, handing.deferred_at);
        handing.heir_source = handing.source;
    }
    const Millis first = handing.loss ? handing.lost_at : handing.elected_at;
    if (!first ||
        !window_meets(teller->window, first,
                      handing.elected_at ? MAX(handing.elected_at, handing.up_at) : INT64_MAX))
        return;
    if (succession->told++ >= LIMIT_LOG_REIGNS) {
        teller_has_room(teller, LIMIT_LOG_EVENTS, first);
        return;
    }
    if (handing.loss)
        tell_loss(succession, &handing);
    if (handing.elected_at)
        tell_election(succession, &handing, next);
}

static bool is_vacant(const Succession *succession)
{
    return succession->handing.loss && !succession->handing.elected_at;
}

static void end_reign(Succession *succession, Millis time, bool is_exact)
{
    if (succession->master != NONE && succession->reigns.count &&
        !ARRAY_LAST(succession->reigns).until) {
        Reign *reign = &ARRAY_LAST(succession->reigns);
        reign->until = MAX(time, reign->from);
        reign->ended = is_exact;
        if (!window_meets(succession->teller->window, reign->from,
                          is_exact ? reign->until : INT64_MAX))
            free(succession->reigns.items[--succession->reigns.count].name);
    }
    succession->master = NONE;
}

static void begin_reign(Succession *succession, const Sighting *sighting, bool is_exact)
{
    const uint32_t writer = succession->master = sighting->stream->writer;
    if (succession->reigns.count < LIMIT_LOG_REIGNS)
        ARRAY_PUSH(succession->reigns,
                   (Reign){mem_copy_text(name_of(succession, writer).text),
                           atlas_node_guid(succession->teller->atlas, guid_of(succession, writer)),
                           sighting->source, sighting->time, .began = is_exact});
}

static void lose_master(Succession *succession, const Loss *loss, Millis last_sign, Millis time,
                        const char *source)
{
    const uint32_t old = succession->master;
    tell_handing(succession, time);
    succession->handing =
        (Handing){loss, old, NONE, source, .last_sign = last_sign, .lost_at = time};
    end_reign(succession, time, true);
}

static Millis master_seen(const Succession *succession, const Sighting *sighting)
{
    const Conduct *conducts = succession->teller->conducts;
    /* Without the master's log, only the standby's last line shows a time when all was well. */
    const Millis seen = succession->master != NONE ? conducts[succession->master].last_seen
                                                   : conducts[sighting->stream->writer].last_seen;
    return seen ? MIN(seen, sighting->time) : sighting->time;
}

/* Takes the vigil of a standby that gave up. The master may have logged its own end by then. */
static void lose_to_vigil(Succession *succession, Vigil *vigil)
{
    Handing *handing = &succession->handing;
    const Millis began = vigil_began(vigil);
    if (!is_vacant(succession)) {
        const bool has_log = succession->master != NONE;
        const bool goes_on =
            has_log && succession->teller->conducts[succession->master].last_seen > began;
        lose_master(succession,
                    vigil->master_left ? &loss_port_left
                    : goes_on          ? &loss_lingers
                    : has_log          ? &loss_silent
                                       : &loss_unseen,
                    vigil_last_sign(vigil), began, vigil->source);
    } else if (began < handing->lost_at) {
        handing->lost_at = began;
        handing->last_sign = vigil_last_sign(vigil);
    }
    handing->vigil = *vigil;
    *vigil = (Vigil){0};
}

static void check_skew(Succession *succession, Millis stepped_down, Millis took_over,
                       const char *heir_source)
{
    if (llabs(stepped_down - took_over) <= SKEW_TOLD_MS || succession->told_skew)
        return;
    succession->told_skew = true;
    ARRAY_PUSH(*succession->teller->notes,
               mem_copy_text(label("the two halves of the handover at %s are %s apart, so the "
                                   "hosts' clocks may differ; --log-shift can add %+.1f s to %s",
                                   time_label(took_over).text,
                                   duration_label(llabs(stepped_down - took_over)).text,
                                   (double)(stepped_down - took_over) / 1000, heir_source)
                                 .text));
}

static void elect(Succession *succession, const Sighting *sighting)
{
    Handing *handing = &succession->handing;
    if (!is_vacant(succession))
        tell_handing(succession, sighting->time);
    handing->heir = sighting->stream->writer;
    handing->heir_source = sighting->source;
    handing->heir_in_syslog = sighting->stream->via != VIA_FILE;
    handing->elected_at = MAX(sighting->time, handing->lost_at);
    begin_reign(succession, sighting, true);
}

/* From standby, OpenSM becomes master at once only by a handover; otherwise it first discovers. */
static void on_master(Succession *succession, const Sighting *sighting, const Conduct *conduct)
{
    Handing *handing = &succession->handing;
    Vigil *vigil = &succession->vigils[sighting->stream->writer];
    if (succession->master == sighting->stream->writer)
        return;
    if (is_vacant(succession) && handing->deferred_at && handing->old == sighting->stream->writer)
        tell_handing(succession, sighting->time);
    if (is_vacant(succession) && handing->loss == &loss_handed_over) {
        if (vigil->gave_up || sighting->time - handing->lost_at > HANDOVER_MS)
            tell_handing(succession, sighting->time);
        else
            check_skew(succession, handing->lost_at, sighting->time, sighting->source);
    }
    if (vigil->gave_up)
        lose_to_vigil(succession, vigil);
    else if (!is_vacant(succession) && conduct->state == SM_STANDBY)
        lose_master(succession, &loss_handed_over, sighting->time, sighting->time,
                    sighting->source);
    else if (!is_vacant(succession) && succession->master != NONE)
        lose_master(succession, &loss_silent, master_seen(succession, sighting), sighting->time,
                    sighting->source);
    elect(succession, sighting);
}

static void on_sweep(Succession *succession, const Sighting *sighting, const Conduct *conduct)
{
    Handing *handing = &succession->handing;
    const uint32_t writer = sighting->stream->writer;
    if (succession->master == NONE &&
        (conduct->state == SM_MASTER || conduct->state == SM_UNKNOWN ||
         sighting->kind == FACT_SUBNET_UP)) {
        if (!is_vacant(succession))
            begin_reign(succession, sighting, false);
        else if (sighting->kind == FACT_SUBNET_UP && writer != handing->old)
            elect(succession, sighting);
    }
    if (sighting->kind == FACT_SUBNET_UP && handing->heir == writer && !handing->up_at &&
        (!handing->heir_in_syslog || sighting->stream->via != VIA_FILE))
        handing->up_at = MAX(sighting->time, handing->elected_at);
}

/* What the old master logs after it was replaced may say what had become of it. */
static void explain_loss(Succession *succession, const Sighting *sighting, const Conduct *conduct)
{
    Handing *handing = &succession->handing;
    const bool was_missed = handing->vigil.gave_up;
    if (!handing->loss || handing->old != sighting->stream->writer || conduct->state != SM_MASTER ||
        !handing->elected_at || handing->heir == handing->old)
        return;
    if (sighting->kind == FACT_STANDBY && !was_missed &&
        sighting->time - handing->elected_at <= HANDOVER_MS) {
        handing->loss = &loss_handed_over;
        handing->last_sign = handing->lost_at;
        check_skew(succession, sighting->time, handing->elected_at, handing->heir_source);
    } else if (handing->loss == &loss_silent || handing->loss == &loss_lingers) {
        handing->loss = sighting->kind == FACT_STARTED     ? &loss_crashed
                        : sighting->kind == FACT_PORT_DOWN ? &loss_port_down
                        : sighting->kind == FACT_STANDBY   ? &loss_hung
                                                           : &loss_lingers;
    }
}

static void on_change_of_state(Succession *succession, const Sighting *sighting,
                               const Conduct *conduct)
{
    static const struct {
        const char *news;
        const Loss *loss; /* if it was the master */
    } changes[FACT_LAST_OF_STATE + 1] = {
        [FACT_STARTED] = {"started", &loss_crashed},
        [FACT_DISCOVERING] = {NULL, &loss_rediscovers},
        [FACT_STANDBY] = {"is standby", &loss_handed_over},
        [FACT_INACTIVE] = {"was told to be inactive", &loss_rediscovers},
        [FACT_EXITING] = {"was stopped", &loss_stopped},
        [FACT_PORT_DOWN] = {"found its own port down", &loss_port_down},
        [FACT_PORT_UP] = {"found its own port up again", NULL},
    };
    Teller *teller = succession->teller;
    const FactKind kind = sighting->kind;
    const uint32_t writer = sighting->stream->writer;
    Vigil *vigil = &succession->vigils[writer];
    if (kind == FACT_DISCOVERING && !conduct->port_is_down &&
        (conduct->state == SM_STANDBY || conduct->state == SM_UNKNOWN)) {
        const Vigil ended = vigil_give_up(vigil, sighting, master_seen(succession, sighting));
        vigil_tell(teller, &ended, "did not take over");
        return;
    }
    vigil_tell(teller, vigil, "did not take over");
    *vigil = (Vigil){0};
    if (kind == FACT_STANDBY && is_vacant(succession) && succession->handing.old == writer &&
        !succession->handing.deferred_at)
        succession->handing.deferred_at = sighting->time;
    const bool ends_reign = succession->master == writer && changes[kind].loss;
    if (ends_reign) {
        const bool is_found_later = kind == FACT_STARTED || kind == FACT_PORT_DOWN;
        lose_master(succession, changes[kind].loss,
                    is_found_later ? conduct->last_seen : sighting->time, sighting->time,
                    sighting->source);
    }
    /* The version is logged twice. */
    const bool is_repeat = kind == FACT_STARTED && conduct->is_fresh &&
                           llabs(sighting->time - conduct->last_seen) < SKEW_TOLD_MS;
    if ((!ends_reign || kind == FACT_STARTED) && !is_repeat && changes[kind].news &&
        window_holds(teller->window, sighting->time) &&
        teller_has_spare_room(teller, sighting->time)) {
        const Label name = name_of(succession, writer);
        teller_add(teller, EVENT_SM_CHANGED, sighting->time, guid_of(succession, writer), name,
                   label("the SM on %s %s", name.text, changes[kind].news), sighting->source);
    }
}

bool is_missed_poll(const Teller *teller, const Sighting *sighting)
{
    const SmState state = conduct_of(teller, sighting)->state;
    return sighting->kind == FACT_MISS && (state == SM_STANDBY || state == SM_UNKNOWN);
}

void succession_take(Succession *succession, const Sighting *sighting)
{
    Teller *teller = succession->teller;
    const Conduct *conduct = conduct_of(teller, sighting);
    Vigil *vigil = &succession->vigils[sighting->stream->writer];
    explain_loss(succession, sighting, conduct);
    if (sighting->kind == FACT_MASTER) {
        on_master(succession, sighting, conduct);
    } else if (sighting->kind <= FACT_LAST_OF_STATE) {
        on_change_of_state(succession, sighting, conduct);
    } else if (is_missed_poll(teller, sighting)) {
        const Vigil ended = vigil_miss(vigil, sighting, master_seen(succession, sighting));
        vigil_tell(teller, &ended, "did not take over");
    } else if (shows_a_master(sighting)) {
        on_sweep(succession, sighting, conduct);
    } else if (sighting->kind == FACT_LEFT && vigil->gave_up) {
        const Locus polled = vigil_target(teller, vigil);
        const uint64_t guid = sighting->kept->fact.guid;
        vigil->master_left |= guid == guid_of(succession, succession->master) ||
                              (polled.port && guid == polled.port->guid);
    }
}

/* For a standby whose log ends before it has taken over. It also leaves standby over troubles of
 * its own. */
static bool shows_a_loss(const Succession *succession, const Vigil *vigil)
{
    const Handing *handing = &succession->handing;
    const bool goes_on =
        succession->master != NONE &&
        succession->teller->conducts[succession->master].last_seen > vigil->first_miss;
    return vigil->misses && vigil->gave_up > handing->elected_at && !goes_on &&
           !(is_vacant(succession) && handing->old == vigil->writer);
}

Reigns succession_finish(Succession *succession)
{
    Teller *teller = succession->teller;
    for (uint32_t writer = 0; writer < teller->logs->writers.count; writer++) {
        Vigil *vigil = &succession->vigils[writer];
        if (shows_a_loss(succession, vigil))
            lose_to_vigil(succession, vigil);
        vigil_tell(teller, vigil, "logged no more");
    }
    tell_handing(succession, 0);
    if (succession->master != NONE)
        end_reign(succession, teller->conducts[succession->master].last_seen, false);
    const Reigns reigns = succession->reigns;
    free(succession->vigils);
    free(succession);
    return reigns;
}
