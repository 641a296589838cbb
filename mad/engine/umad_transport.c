#include "mad/engine/umad_ports.h"

#include "base/clock.h"

#include <errno.h>
#include <infiniband/umad.h>
#include <limits.h>
#include <poll.h>
#include <string.h>

#define UMAD_HEADER_MAX 64 /* umad_size() grows to this once a port is open */

#define UNREGISTERED INT_MIN

typedef struct {
    Transport base;
    int smi, gsi;                /* descriptors, often the same; negative if not open */
    int agents[MAD_CLASS_COUNT]; /* negative after a failure */
    uint16_t pkey_index;
    uint8_t service_levels[MAD_CLASS_COUNT];
    _Alignas(8) uint8_t buffer[UMAD_HEADER_MAX + MAD_BYTES];
} UmadTransport;

static int descriptor_for(const UmadTransport *self, MadClass mad_class)
{
    return class_layouts[mad_class].is_smp ? self->smi : self->gsi;
}

/* A class is registered on first use. Negative if that failed, with the cause in errno. */
static int agent_for(UmadTransport *self, MadClass mad_class)
{
    const ClassLayout *layout = &class_layouts[mad_class];
    const int fd = descriptor_for(self, mad_class);
    if (self->agents[mad_class] == UNREGISTERED && fd >= 0)
        self->agents[mad_class] = umad_register(fd, layout->number, layout->version, 0, NULL);
    return self->agents[mad_class];
}

static bool send_mad(Transport *base, const uint8_t mad[MAD_BYTES], uint16_t lid,
                     uint32_t timeout_ms)
{
    UmadTransport *self = (UmadTransport *)base;
    const MadClass mad_class = wire_class(mad);

    const int agent = mad_class < MAD_CLASS_COUNT ? agent_for(self, mad_class) : -1;
    if (agent < 0)
        return false;
    const bool is_smp = class_layouts[mad_class].is_smp;
    memset(self->buffer, 0, UMAD_HEADER_MAX);
    memcpy(umad_get_mad(self->buffer), mad, MAD_BYTES);
    umad_set_addr(self->buffer, lid, is_smp ? 0 : GSI_QP, self->service_levels[mad_class],
                  is_smp ? 0 : (int)GSI_QKEY);
    umad_set_pkey(self->buffer, is_smp ? 0 : self->pkey_index);
    /* With a timeout of 0 the kernel would discard the reply. */
    return umad_send(descriptor_for(self, mad_class), agent, self->buffer, MAD_BYTES,
                     (int)MAX(timeout_ms, 1), 0) == 0;
}

/* The descriptor to read, or -1 on a timeout. ibsim's shim intercepts poll, but not ppoll. */
static int choose_descriptor(const UmadTransport *self, uint32_t wait_ms)
{
    if (self->smi < 0 || self->gsi < 0 || self->smi == self->gsi)
        return MAX(self->smi, self->gsi);
    struct pollfd both[] = {{self->smi, POLLIN, 0}, {self->gsi, POLLIN, 0}};
    if (poll(both, COUNT_OF(both), (int)wait_ms) <= 0)
        return -1;
    return both[0].revents ? self->smi : self->gsi;
}

static Received receive_mad(Transport *base, uint8_t mad[MAD_BYTES], uint32_t wait_ms)
{
    UmadTransport *self = (UmadTransport *)base;
    const int fd = choose_descriptor(self, wait_ms);
    if (fd < 0)
        return RECEIVED_NOTHING;
    int length = MAD_BYTES; /* a failed call changes it, so it is set every time */
    errno = 0;
    const int status = umad_recv(fd, self->buffer, &length, (int)wait_ms);
    if (status < 0)
        return status == -ETIMEDOUT || status == -EAGAIN || errno == EINTR ? RECEIVED_NOTHING
                                                                           : RECEIVED_FAILURE;
    /* A timeout comes as a successful read of the request's header, with MAD status 0. */
    const bool timed_out = umad_status(self->buffer) != 0;
    if (length < (timed_out ? MAD_HEADER_BYTES : MAD_DATA_OFFSET))
        return RECEIVED_NOTHING;
    memset(mad, 0, MAD_BYTES);
    memcpy(mad, umad_get_mad(self->buffer), (size_t)MIN(length, MAD_BYTES));
    return timed_out ? RECEIVED_TIMEOUT : RECEIVED_DATAGRAM;
}

static uint64_t now_us(Transport *base)
{
    (void)base;
    return clock_steady_us();
}

static void close_transport(Transport *base)
{
    AUTO_FREE UmadTransport *self = (UmadTransport *)base;
    if (self->gsi >= 0 && self->gsi != self->smi)
        umad_close_port(self->gsi);
    if (self->smi >= 0)
        umad_close_port(self->smi);
}

/* libibumad's own return codes hide the cause, which is left in errno. */
static int open_port(const UmadPort *port)
{
    errno = 0;
    const int fd = umad_open_port(port->device, port->number);
    if (fd < 0 && (fd != -EIO || !errno))
        errno = -fd;
    return fd;
}

static UmadTransport *new_transport(const UmadPort *named, const UmadPort *gsi)
{
    UmadTransport *self = NEW(UmadTransport, 1);
    self->base = (Transport){
        send_mad,        receive_mad,           now_us,
        close_transport, .port = named->number, .is_limited_member = gsi->is_limited_member};
    TEXT_COPY(self->base.device, named->device);
    self->smi = self->gsi = -1;
    for (MadClass each = 0; each < MAD_CLASS_COUNT; each++)
        self->agents[each] = UNREGISTERED;
    self->pkey_index = gsi->pkey_index;
    self->service_levels[MAD_SA] = gsi->sm_sl;
    return self;
}

static Transport *keep_if(UmadTransport *self, bool usable)
{
    const int cause = errno;
    if (usable)
        return &self->base;
    close_transport(&self->base);
    errno = cause;
    return NULL;
}

Transport *umad_transport_open(const UmadPort *smi, const UmadPort *gsi, unsigned service_level)
{
    UmadTransport *self = new_transport(smi, gsi);
    self->service_levels[MAD_PMA] = self->service_levels[MAD_VENDOR] = (uint8_t)service_level;
    self->smi = open_port(smi);
    const bool usable = agent_for(self, MAD_SMP) >= 0;
    /* Without a GSI only what is LID-routed is lost, and that then shows as unread. */
    if (usable)
        self->gsi = gsi == smi ? self->smi : open_port(gsi);
    return keep_if(self, usable);
}

Transport *umad_transport_open_gsi(const UmadPort *gsi)
{
    UmadTransport *self = new_transport(gsi, gsi);
    self->gsi = open_port(gsi);
    return keep_if(self, agent_for(self, MAD_PMA) >= 0);
}
