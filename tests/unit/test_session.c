/* Choosing the local port on hosts that ibsim cannot be. This file defines the libibumad functions
 * that would touch a device, with the return codes of the real ones. */
#include "testing.h"

#include "mad/session/session.h"

#include <endian.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef enum {
    GOOD,
    IN_INIT,
    DOWN,
    ETHERNET,
    BROKEN,
    VIRTUAL,
    DENIED,
    NO_MODULE,
    PLANES_GSI,
    PLANES_SMI
} Kind;

typedef struct {
    const char *name;
    Kind kind;
} Device;

static const Device *host;
static int descriptors[8];
static uint8_t reply[MAD_BYTES];
static bool has_reply;
static Label last_pma;
static unsigned last_sl;

static const Device *device_named(const char *name)
{
    const Device *device = host;
    while (strcmp(device->name, name) != 0)
        device++;
    return device;
}

struct umad_device_node *umad_get_ca_device_list(void)
{
    static struct umad_device_node nodes[8];
    size_t count = 0;
    for (; host[count].name; count++)
        nodes[count] = (struct umad_device_node){host[count + 1].name ? &nodes[count + 1] : NULL,
                                                 host[count].name};
    return count ? nodes : NULL;
}

void umad_free_ca_device_list(struct umad_device_node *head)
{
    (void)head;
}

int umad_get_ca(const char *ca_name, umad_ca_t *ca)
{
    static uint16_t pkeys[] = {0x8001, 0x7FFF, 0xFFFF};
    static umad_port_t port;
    const Kind kind = device_named(ca_name)->kind;
    port = (umad_port_t){.portnum = 1,
                         .state = kind == DOWN      ? 1
                                  : kind == IN_INIT ? 2
                                                    : 4,
                         .phys_state = kind == DOWN ? 2 : 5,
                         .capmask = htobe32(kind == PLANES_GSI ? 0x400 : 0),
                         .port_guid =
                             kind >= PLANES_GSI ? 1 : 2 + (uint64_t)(device_named(ca_name) - host),
                         .sm_sl = 3,
                         .pkeys_size = 3,
                         .pkeys = pkeys};
    TEXT_COPY(port.link_layer, kind == ETHERNET ? "Ethernet" : "InfiniBand");
    *ca = (umad_ca_t){.node_type = 1, .numports = 1, .ports = {NULL, &port}};
    TEXT_COPY(ca->ca_name, ca_name);
    return kind == BROKEN ? -ENOENT : 0;
}

int umad_release_ca(umad_ca_t *ca)
{
    return !ca;
}

/* The real ones use the older, shorter header until a real port has been opened. */
size_t umad_size(void)
{
    return sizeof(ib_user_mad_t);
}

void *umad_get_mad(void *umad)
{
    return ((ib_user_mad_t *)umad)->data;
}

int umad_set_pkey(void *umad, int pkey_index)
{
    umad_get_mad_addr(umad)->pkey_index = (uint16_t)pkey_index;
    return 0;
}

#ifdef HAVE_UMAD_SMI_GSI_PAIRS
int umad_get_smi_gsi_pair_by_ca_name(const char *devname, uint8_t portnum, struct umad_ca_pair *ca,
                                     unsigned enforce_smi)
{
    *ca = (struct umad_ca_pair){"smi0", portnum, "mlx5_0", portnum};
    return !enforce_smi || device_named(devname)->kind < PLANES_GSI;
}
#endif

int umad_open_port(const char *ca_name, int portnum)
{
    const Device *device = device_named(ca_name);
    errno = device->kind == DENIED ? EACCES : ENOENT;
    if (device->kind == DENIED || device->kind == NO_MODULE || portnum != 1)
        return device->kind == DENIED ? -EIO : -EOPNOTSUPP;
    return descriptors[device - host] =
               eventfd(device->kind != PLANES_GSI, 0); /* readable, for poll */
}

static const Device *device_at(int fd)
{
    const Device *device = host;
    while (descriptors[device - host] != fd)
        device++;
    return device;
}

int umad_close_port(int portid)
{
    descriptors[device_at(portid) - host] = 0;
    return close(portid);
}

int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
                  long method_mask[16 / sizeof(long)]) /* NOLINT: the signature is libibumad's */
{
    assert_true(portid > 0 && mgmt_version == 1 + (mgmt_class == CLASS_SA) && !rmpp_version &&
                !method_mask);
    return mgmt_class == CLASS_PERFORMANCE;
}

int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)
{
    const ib_mad_addr_t *address = umad_get_mad_addr(umad);
    const Device *device = device_at(portid);
    assert_true(length == MAD_BYTES && timeout_ms > 0 && retries == 0);
    last_sl = address->sl;
    if (agentid)
        last_pma = label("%s QP %u Q_Key %x P_Key index %u", device->name, be32toh(address->qpn),
                         be32toh(address->qkey), address->pkey_index);
    if (device->kind == VIRTUAL || (device->kind == PLANES_GSI && !agentid))
        return -EIO;
    memcpy(reply, umad_get_mad(umad), MAD_BYTES);
    reply[3] = METHOD_GET_RESPONSE;
    has_reply = true;
    return 0;
}

int umad_recv(int portid, void *umad, int *length, int timeout_ms)
{
    assert_true(portid > 0 && *length == MAD_BYTES && timeout_ms > 0);
    if (!has_reply) {
        *length = 0;
        return -ETIMEDOUT;
    }
    has_reply = false;
    memset(umad, 0, umad_size());
    memcpy(umad_get_mad(umad), reply, MAD_BYTES);
    return 0;
}

/* The device that was opened, or the error. */
static void expect_choice(const Device *devices, const char *named, const char *expected)
{
    const EngineOptions options = engine_defaults();
    Session session;
    Error error;
    host = devices;
    const bool opened = session_open(&session, &(PortChoice){.device = named}, &options, &error);
    const char *result = opened ? session.transport->device : error.text;
    REQUIRE(strstr(result, expected) && (opened || strchr(result, '\n')),
            "'%s' instead of '%s' and a remedy", result, expected);
    if (opened) {
        uint8_t mad[MAD_BYTES];
        wire_build_get(mad, &(MadRequest){.mad_class = MAD_PMA, .lid = 5}, 1, 0);
        session.transport->send(session.transport, mad, 5, 1);
        has_reply = false;
    }
    session_close(&session);
}

#define HOST(...) ((const Device[]){__VA_ARGS__, {NULL, GOOD}})

TEST(it_passes_over_ports_that_will_not_do)
{
    expect_choice(HOST({"mlx5_0", ETHERNET}, {"mlx5_1", BROKEN}, {"mlx5_2", VIRTUAL},
                       {"mlx5_3", DOWN}, {"mlx5_4", IN_INIT}),
                  NULL, "mlx5_4");
    expect_choice(HOST({"mlx5_0", IN_INIT}, {"mlx5_10", GOOD}, {"mlx5_2", GOOD}), NULL, "mlx5_2");
    expect_choice(HOST({"mlx5_0", IN_INIT}, {"mlx5_1", GOOD}), "mlx5_0", "mlx5_0");
    assert_string_equal(last_pma.text, "mlx5_0 QP 1 Q_Key 80010000 P_Key index 2");
}

TEST(a_multi_plane_adapter_uses_both_of_its_devices)
{
    expect_choice(HOST({"mlx5_0", PLANES_GSI}, {"smi0", PLANES_SMI}), "mlx5_0", "smi0");
    assert_string_equal(last_pma.text, "mlx5_0 QP 1 Q_Key 80010000 P_Key index 2");
}

TEST(each_kind_of_trouble_has_its_own_message)
{
    expect_choice((const Device[]){{NULL, GOOD}}, NULL, "no InfiniBand device was found");
    expect_choice(HOST({"mlx5_0", ETHERNET}), NULL, "mlx5_0 port 1 is Ethernet (RoCE)");
    expect_choice(HOST({"mlx5_0", ETHERNET}, {"mlx5_1", DOWN}), NULL,
                  "mlx5_1 port 1 is down (Polling)");
    expect_choice(HOST({"mlx5_0", DOWN}, {"mlx5_1", DENIED}), NULL,
                  "no permission to open mlx5_1 port 1");
    expect_choice(HOST({"mlx5_0", NO_MODULE}), NULL, "Load the ib_umad module");
    expect_choice(HOST({"mlx5_0", VIRTUAL}), NULL, "virtual function");
    expect_choice(HOST({"mlx5_0", PLANES_GSI}), NULL, "cannot send subnet management packets");
    expect_choice(HOST({"mlx5_0", BROKEN}), NULL, "cannot be read from sysfs");
    expect_choice(HOST({"mlx5_0", GOOD}), "mlx4_0",
                  "there is no mlx4_0.\nChoose with -C and -P from: mlx5_0 port 1");
}

TEST(each_class_has_its_service_level)
{
    static const unsigned expected[MAD_CLASS_COUNT] = {
        [MAD_PMA] = 5, [MAD_SA] = 3, [MAD_VENDOR] = 5};
    EngineOptions options = engine_defaults();
    options.service_level = 5;
    Session session;
    Error error;
    host = HOST({"mlx5_0", GOOD});
    REQUIRE(session_open(&session, &(PortChoice){0}, &options, &error), "%s", error.text);
    for (MadClass mad_class = 0; mad_class < MAD_CLASS_COUNT; mad_class++) {
        uint8_t mad[MAD_BYTES];
        wire_build_get(mad, &(MadRequest){.mad_class = mad_class, .lid = 5}, 1, 0);
        assert_true(session.transport->send(session.transport, mad, 5, 1));
        assert_int_equal(last_sl, expected[mad_class]);
    }
    has_reply = false;
    session_close(&session);
}

RUN_TESTS(CASE(each_class_has_its_service_level), CASE(it_passes_over_ports_that_will_not_do),
          CASE(a_multi_plane_adapter_uses_both_of_its_devices),
          CASE(each_kind_of_trouble_has_its_own_message))
