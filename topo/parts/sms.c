#include "topo/parts/sms.h"

#include "topo/change/changes.h"
#include "topo/model/labels.h"

const Sms *fabric_sms(const Fabric *fabric)
{
    static const Sms none;
    return part_data(fabric, PART_SMS) ? part_data(fabric, PART_SMS) : &none;
}

Sms *fabric_edit_sms(Fabric *fabric)
{
    return part_edit(fabric, &part_sms);
}

size_t fabric_master_count(const Fabric *fabric)
{
    size_t count = 0;
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric))
        count += sm->state == SM_MASTER;
    return count;
}

const Sm *fabric_master(const Fabric *fabric)
{
    const Sm *master = NULL;
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric))
        if (sm->state == SM_MASTER && (!master || sm->priority > master->priority))
            master = sm;
    return master;
}

Label sm_label(const Sm *sm)
{
    return sm->state == SM_UNKNOWN
               ? label("no answer")
               : label("%s, priority %u", sm_state_name(sm->state), sm->priority);
}

const char *sm_state_name(SmState state)
{
    static const char *const names[] = {"inactive", "discovering", "standby", "master"};
    return state < COUNT_OF(names) ? names[state] : NULL;
}

static void free_sms(void *data)
{
    ARRAY_FREE(*(Sms *)data);
}

static int compare_sms(const void *left, const void *right)
{
    return ORDER(((const Sm *)left)->port, ((const Sm *)right)->port);
}

static const char *seal_sms(Fabric *fabric)
{
    Sms *sms = fabric_edit_sms(fabric);
    ARRAY_SORT(*sms, compare_sms);
    ARRAY_EACH (const Sm, sm, *sms)
        if (sm->port >= fabric->ports.count || sm->state > SM_UNKNOWN)
            return "a subnet manager";
    return NULL;
}

static void code_sm(Codec *codec, Sm *sm)
{
    codec_u8(codec, &sm->state);
    codec_u8(codec, &sm->priority);
    codec_u32(codec, &sm->activity);
}

static void write_sms(const Fabric *fabric, ChunkWriter *writer)
{
    ARRAY_EACH (const Sm, original, *fabric_sms(fabric)) {
        Sm sm = *original;
        write_place(chunk_codec(writer), fabric, sm.port);
        code_sm(chunk_codec(writer), &sm);
        chunk_write(writer, part_sms.tag);
    }
}

static const char *read_sm(Fabric *fabric, Codec *codec)
{
    Sm sm = {.port = read_place(codec, fabric)};
    if (sm.port == NONE)
        return DAMAGE_NO_SUCH_PORT;
    code_sm(codec, &sm);
    Sms *sms = fabric_edit_sms(fabric);
    ARRAY_PUSH(*sms, sm);
    return sms->count > fabric->ports.count ? "it has more subnet managers than ports" : NULL;
}

static const Sm *sm_on(const Fabric *fabric, const Port *port)
{
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric))
        if (fabric_port(fabric, sm->port) == port)
            return sm;
    return NULL;
}

static Label sm_role(const Sm *sm)
{
    return sm ? label("%s with priority %u", sm_state_name(sm->state), sm->priority)
              : label("not running");
}

static Label describe_sm_change(const Diff *diff, const Change *change)
{
    const Port *port = change->subject.port;
    const Port *now = change->subject.fabric == diff->after
                          ? port
                          : port_counterpart(diff->before, port, diff->after);
    return label("the subnet manager on %s was %s and is now %s",
                 port_label(change->subject.fabric, port).text,
                 sm_role(sm_on(diff->before, change->was)).text,
                 sm_role(sm_on(diff->after, now)).text);
}

static void diff_sm(Diff *diff, PortRef subject, const Sm *was, const Sm *now)
{
    if ((was && was->state == SM_UNKNOWN) || (now && now->state == SM_UNKNOWN) ||
        (was && now && was->state == now->state && was->priority == now->priority))
        return;
    Change *change = add_port_change(diff, CHANGE_SM, NULL, NULL,
                                     value_text(was ? sm_state_name(was->state) : NULL),
                                     value_text(now ? sm_state_name(now->state) : NULL));
    change->subject = subject;
    change->was = was ? subject.port : NULL;
    change->describe = describe_sm_change;
}

/* Whether `fabric` is known to have no SM on this counterpart of an SM's port. */
static bool surely_no_sm(const Fabric *fabric, const Port *port)
{
    return port && port_is_present(fabric, port) ? port->has_sm_lid && !port->is_sm
                                                 : !fabric_may_hide_nodes(fabric);
}

static void diff_sms(Diff *diff)
{
    ARRAY_EACH (const Sm, sm, *fabric_sms(diff->before)) {
        const Port *port = fabric_port(diff->before, sm->port);
        const Port *same = port_counterpart(diff->before, port, diff->after);
        const Sm *now = sm_on(diff->after, same);
        if (now || surely_no_sm(diff->after, same))
            diff_sm(diff, (PortRef){diff->before, port}, sm, now);
    }
    ARRAY_EACH (const Sm, sm, *fabric_sms(diff->after)) {
        const Port *port = fabric_port(diff->after, sm->port);
        if (surely_no_sm(diff->before, port_counterpart(diff->after, port, diff->before)))
            diff_sm(diff, (PortRef){diff->after, port}, NULL, sm);
    }
}

const PartKind part_sms = {
    .bit = PART_SMS,
    .key = "sms",
    .noun = "subnet managers",
    .hole = {"sm", "the subnet manager on ", PART_SMS | PART_LANES, .number = 5},
    .size = sizeof(Sms),
    .free = free_sms,
    .seal = seal_sms,
    .tag = 4,
    .tag_count = 1,
    .write = write_sms,
    .read = read_sm,
    .diff = diff_sms,
};
