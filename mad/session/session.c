#include "mad/session/session.h"

#include "topo/model/labels.h"

#include <errno.h>
#include <string.h>

/* Why a port will not do. The last that applies to any port is the most useful to tell. */
typedef enum {
    REJECT_ABSENT,
    REJECT_BROKEN,
    REJECT_ETHERNET,
    REJECT_NO_SMI,
    REJECT_DOWN,
    REJECT_NO_ANSWER,
    REJECT_OPEN_FAILED,
    REJECT_DENIED
} RejectReason;

typedef struct {
    const PortChoice *choice;
    const EngineOptions *options;
    UmadPorts list;
    RejectReason worst;
    Error *error;
} Search;

static bool reject(Search *search, RejectReason why, Label message)
{
    if (why > search->worst) {
        search->worst = why;
        error_set(search->error, "%s", message.text);
    }
    return false;
}

static Label name_of(const UmadPort *port)
{
    return label("%s port %u", port->device, port->number);
}

static bool reject_without_smi(Search *search, const UmadPort *port)
{
    return reject(
        search, REJECT_NO_SMI,
        label("%s cannot send subnet management packets, as is usual for a virtual function.\nRun "
              "fabscan on the physical function, outside the virtual machine or container.",
              name_of(port).text));
}

static bool reject_unopened(Search *search, const UmadPort *port, int cause)
{
    if (cause == EACCES || cause == EPERM)
        return reject(search, REJECT_DENIED,
                      label("no permission to open %s.\nRun fabscan as root, or give this user "
                            "access to /dev/infiniband/umad*.",
                            name_of(port).text));
    if (cause == EPROTONOSUPPORT)
        return reject_without_smi(search, port);
    return reject(search, REJECT_OPEN_FAILED,
                  label("cannot open %s: %s.\nLoad the ib_umad module; in a container, also pass "
                        "/dev/infiniband in.",
                        name_of(port).text, strerror(cause)));
}

static void note_answer(const Query *query, const Reply *reply)
{
    *(bool *)query->context = reply->outcome == OUTCOME_ANSWERED;
}

/* A function without an SMI opens and registers like any other. Only asking it shows the
 * difference. */
static bool answers_itself(Engine *engine)
{
    bool answered = false;
    const Query query = {.request = {.attribute = ATTR_NODE_INFO},
                         .kind = QUERY_URGENT,
                         .done = note_answer,
                         .context = &answered};
    engine_submit(engine, &query);
    return engine_run(engine) && answered;
}

static void start(Session *session, Transport *transport, const PortChoice *choice,
                  const EngineOptions *options)
{
    session->transport = choice->capture ? capture_tap(choice->capture, transport) : transport;
    session->engine = engine_create(session->transport, options);
}

static bool try_port(Search *search, const UmadPort *port, Session *session)
{
    const UmadPort *partner = umad_ports_partner(&search->list, port);
    const UmadPort *smi = port->lacks_smi ? partner : port, *gsi = port->lacks_smi ? port : partner;
    if (smi->lacks_smi)
        return reject_without_smi(search, port);
    Transport *transport = umad_transport_open(smi, gsi, search->options->service_level);
    if (!transport)
        return reject_unopened(search, smi, errno);
    start(session, transport, search->choice, search->options);
    if (answers_itself(session->engine))
        return true;
    session_close(session);
    return reject(
        search, REJECT_NO_ANSWER,
        label("%s does not answer subnet management packets.\nOn a virtual function, run fabscan "
              "on the physical one instead; if the fabric uses M_Keys, pass the key with -y.",
              name_of(smi).text));
}

/* 0 for Active, 1 for merely up, as without an SM, and 2 for down. */
static int rank_of(const UmadPort *port)
{
    return port->state == STATE_ACTIVE                           ? 0
           : port->is_switch || port->phys_state == PHYS_LINK_UP ? 1
                                                                 : 2;
}

static bool is_eligible(Search *search, const UmadPort *port)
{
    const PortChoice *choice = search->choice;
    if ((choice->device && strcmp(choice->device, port->device) != 0) ||
        (choice->port && choice->port != port->number))
        return false;
    if (port->layer != LAYER_INFINIBAND)
        return reject(search, REJECT_ETHERNET,
                      label("%s is Ethernet (RoCE), which has no subnet to scan, and no InfiniBand "
                            "port was found.\n--local and --selftest work here; scan from a host "
                            "with an InfiniBand port.",
                            name_of(port).text));
    if (rank_of(port) == 2 && !choice->may_be_down)
        return reject(search, REJECT_DOWN,
                      label("%s is down (%s).\nCheck its cable and the switch port, or choose "
                            "another port with -C and -P.",
                            name_of(port).text, or_unknown(phys_state_name(port->phys_state))));
    return true;
}

static void explain_absence(Search *search)
{
    const PortChoice *choice = search->choice;
    AUTO(text_free) Text known = {0};
    ARRAY_EACH (const UmadPort, port, search->list.ports) {
        text_separate(&known, ", ");
        text_add(&known, "%s", name_of(port).text);
    }
    if (known.length && (choice->device || choice->port))
        error_set(search->error, "there is no %s%s.\nChoose with -C and -P from: %s.",
                  choice->device ? choice->device : "device",
                  choice->port ? label(" with a port %u", choice->port).text : "", text_of(&known));
    else
        error_set(search->error, "no InfiniBand device was found.\nLoad the adapter's driver (such "
                                 "as mlx5_ib) and ib_umad, or read a saved fabric with --load.");
    ARRAY_EACH (char *const, name, search->list.broken)
        if (!choice->device || !strcmp(choice->device, *name))
            reject(search, REJECT_BROKEN,
                   label("the ports of %s cannot be read from sysfs.\nLook at dmesg for the "
                         "driver's errors.",
                         *name));
}

static bool open_replay(Session *session, const PortChoice *choice, const EngineOptions *options,
                        Error *error)
{
    start(session, replay_transport(choice->replay), choice, options);
    if (answers_itself(session->engine))
        return true;
    session_close(session);
    return FAIL(error, "the capture holds no answer from its local port");
}

bool session_open(Session *session, const PortChoice *choice, const EngineOptions *options,
                  Error *error)
{
    if (choice->replay)
        return open_replay(session, choice, options, error);
    AUTO(umad_ports_free) UmadPorts own = choice->among ? (UmadPorts){0} : umad_ports_list();
    Search search = {choice, options, choice->among ? *choice->among : own, REJECT_ABSENT, error};
    *session = (Session){0};
    explain_absence(&search);
    bool opened = false;
    for (int rank = 0; rank <= 2; rank++)
        ARRAY_EACH (const UmadPort, port, search.list.ports)
            opened = opened || (rank_of(port) == rank && is_eligible(&search, port) &&
                                try_port(&search, port, session));
    return opened;
}

void session_close(Session *session)
{
    engine_destroy(session->engine);
    if (session->transport)
        session->transport->close(session->transport);
    *session = (Session){0};
}
