/* Each side is flattened into named facts, which are then paired. */
#include "topo/parts/local.h"

#include "topo/model/labels.h"

#include <string.h>

typedef struct {
    const LocalDevice *device;
    int port;
    char *subject; /* "mlx5_0:1 GID 3" */
    char *value;
} Fact;

typedef struct {
    ARRAY(Fact) items;
    Map by_subject;
} Facts;

static void add_fact(Facts *facts, const LocalDevice *device, int port, Label subject,
                     const char *value)
{
    map_put(&facts->by_subject, hash_text(subject.text), (uint32_t)facts->items.count);
    ARRAY_PUSH(facts->items,
               (Fact){device, port, mem_copy_text(subject.text), mem_copy_text(value)});
}

static void add_port_fact(Facts *facts, const LocalState *local, uint32_t index, const char *what,
                          const char *value)
{
    const LocalPort *port = &local->ports.items[index];
    add_fact(facts, &local->devices.items[port->device], port->number,
             label("%s %s", local_port_label(local, port).text, what), value);
}

/* LID and SM are left to the fabric's own changes. */
static Facts collect_facts(const LocalState *local)
{
    Facts facts = {0};
    ARRAY_EACH (const LocalDevice, device, local->devices)
        add_fact(&facts, device, -1, label("%s firmware", device->name), device->firmware);
    for (uint32_t index = 0; index < local->ports.count; index++) {
        const LocalPort *port = &local->ports.items[index];
        add_port_fact(&facts, local, index, "state", or_unknown(port_state_name(port->state)));
        add_port_fact(&facts, local, index, "rate", rate_label(port->rate).text);
        add_port_fact(&facts, local, index, "MTU", label("%u", mtu_bytes(port->mtu_code)).text);
        if (port->pfc_priorities != NOT_REPORTED)
            add_port_fact(&facts, local, index, "PFC priorities",
                          priorities_label(port->pfc_priorities).text);
        else if (port->member_count)
            add_port_fact(&facts, local, index, "PFC priorities", members_pfc_label(port).text);
    }
    ARRAY_EACH (const LocalGid, gid, local->gids)
        add_port_fact(
            &facts, local, gid->port, label("GID %u", gid->index).text,
            label("%s (%s)", gid_label(gid).text, or_unknown(gid_type_name(gid->type))).text);
    ARRAY_EACH (const LocalPkey, pkey, local->pkeys)
        add_port_fact(&facts, local, pkey->port, label("P_Key %u", pkey->index).text,
                      label("0x%04x", pkey->key).text);
    return facts;
}

static void free_facts(Facts *facts)
{
    ARRAY_EACH (Fact, fact, facts->items) {
        free(fact->subject);
        free(fact->value);
    }
    ARRAY_FREE(facts->items);
    map_free(&facts->by_subject);
}

static const char *value_in(const Facts *facts, const Fact *fact)
{
    const uint32_t index = map_get(&facts->by_subject, hash_text(fact->subject));
    return index < facts->items.count ? facts->items.items[index].value : NULL;
}

static bool had_trouble_reading(const LocalState *local, const char *name)
{
    ARRAY_EACH (const LocalDevice, device, local->devices) {
        if (strcmp(device->name, name) != 0)
            continue;
        if (*device->problem)
            return true;
        ARRAY_EACH (const LocalPort, port, local->ports)
            if (&local->devices.items[port->device] == device && *port->problem)
                return true;
    }
    return false;
}

static Label describe_change(const Diff *diff, const Change *change)
{
    (void)diff;
    return label("%s went from %s to %s", change->attribute,
                 change->before.text ? change->before.text : "absent",
                 change->after.text ? change->after.text : "absent");
}

static void add_local_change(Diff *diff, const Fact *fact, const char *before, const char *after)
{
    Change *change = add_port_change(diff, CHANGE_LOCAL, NULL, fact->subject, value_text(before),
                                     value_text(after));
    change->device = fact->device;
    change->device_port = fact->port;
    change->describe = describe_change;
}

static bool is_comparable(const LocalState *before, const LocalState *after, const Fact *fact)
{
    return !had_trouble_reading(before, fact->device->name) &&
           !had_trouble_reading(after, fact->device->name);
}

void diff_local(const LocalState *before, const LocalState *after, Diff *diff)
{
    AUTO(free_facts) Facts old_facts = collect_facts(before), new_facts = collect_facts(after);
    ARRAY_EACH (const Fact, fact, old_facts.items) {
        const char *now = value_in(&new_facts, fact);
        if ((!now || strcmp(now, fact->value) != 0) && is_comparable(before, after, fact))
            add_local_change(diff, fact, fact->value, now);
    }
    ARRAY_EACH (const Fact, fact, new_facts.items)
        if (!value_in(&old_facts, fact) && is_comparable(before, after, fact))
            add_local_change(diff, fact, NULL, fact->value);
}
