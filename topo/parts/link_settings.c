#include "topo/parts/link_settings.h"

#include "topo/model/labels.h"

typedef struct {
    EventKind kind;
    const char *noun;
    unsigned (*value)(const Port *port);
} Setting;

static unsigned mtu_of(const Port *port)
{
    return mtu_bytes(port->mtu_code);
}

static unsigned vls_of(const Port *port)
{
    return vl_count(port->vls_code);
}

/* Until a port is Active, it shows its defaults. */
static bool diff_end(Diff *diff, const Setting *setting, const Port *port)
{
    const Port *was = port_counterpart(diff->after, port, diff->before);
    const unsigned before = was && was->state == STATE_ACTIVE ? setting->value(was) : 0,
                   after = port->state == STATE_ACTIVE ? setting->value(port) : 0;
    if (!before || !after || before == after)
        return false;
    add_port_change(diff, setting->kind, port, setting->noun, value_number(before),
                    value_number(after));
    return true;
}

void diff_link_settings(Diff *diff)
{
    static const Setting settings[] = {{CHANGE_MTU, "MTU", mtu_of},
                                       {CHANGE_VLS, "number of VLs", vls_of}};
    PORTS_EACH (port, diff->after, diff->after->links)
        for (const Setting *setting = settings; setting < settings + COUNT_OF(settings); setting++)
            if (!diff_end(diff, setting, port))
                diff_end(diff, setting, port_peer(diff->after, port));
}
