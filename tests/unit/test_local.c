/* What the soft-RoCE guest cannot show: InfiniBand, DCB replies, odd sysfs and odd drivers.
 * This file defines the libibverbs functions itself, and sysfs is a directory of its making. */
#include "testing.h"

#include "base/files.h"
#include "io/snapshot/snapshot.h"
#include "mad/local/local.h"
#include "mad/local/parts.h"
#include "report/reports.h"
#include "topo/parts/local.h"

#include <endian.h>
#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>
#include <string.h>
#include <sys/stat.h>

#undef ibv_query_port

enum { INFINIBAND, DENIED, ROCE, DEVICE_COUNT };

static struct ibv_device devices[DEVICE_COUNT] = {{.name = "mlx5_0", .ibdev_path = "sys/mlx5_0"},
                                                  {.name = "mlx5_2", .ibdev_path = "sys/mlx5_2"},
                                                  {.name = "mlx5_10", .ibdev_path = "sys/mlx5_10"}};
static struct ibv_context contexts[DEVICE_COUNT];
static bool has_v2_gid = true, has_gid_table;

struct ibv_device **ibv_get_device_list(int *num_devices)
{
    static struct ibv_device *list[DEVICE_COUNT + 1];
    for (int i = 0; i < DEVICE_COUNT; i++)
        list[i] = &devices[DEVICE_COUNT - 1 - i];
    *num_devices = DEVICE_COUNT;
    return list;
}

void ibv_free_device_list(struct ibv_device **list)
{
    (void)list;
}

__be64 ibv_get_device_guid(struct ibv_device *device)
{
    return htobe64(0x1000 + (uint64_t)(device - devices));
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    errno = EACCES;
    contexts[device - devices].device = device;
    return device == &devices[DENIED] ? NULL : &contexts[device - devices];
}

int ibv_close_device(struct ibv_context *context)
{
    return !context;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *device_attr)
{
    *device_attr = (struct ibv_device_attr){.fw_ver = "28.39.\x1b",
                                            .max_pd = 8,
                                            .max_cq = 16,
                                            .max_cqe = 4194303,
                                            .max_qp = 32,
                                            .max_mr = 64};
    device_attr->phys_port_cnt = context == &contexts[INFINIBAND] ? 2 : 1;
    return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port_num,
                   struct _compat_ibv_port_attr *port_attr)
{
    const bool is_roce = context == &contexts[ROCE];
    *(struct ibv_port_attr *)port_attr = (struct ibv_port_attr){
        .state = IBV_PORT_ACTIVE,
        .phys_state = 5,
        .active_mtu = IBV_MTU_4096,
        .active_width = is_roce ? 16 : 2,
        .active_speed = is_roce ? 64 : 128,
        .gid_tbl_len = 8,
        .pkey_tbl_len = is_roce ? 0 : 4,
        .lid = is_roce ? 0 : 12,
        .sm_lid = is_roce ? 0 : 1,
        .link_layer = is_roce ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND};
    return port_num == 2 ? EIO : 0;
}

int ibv_query_pkey(struct ibv_context *context, uint8_t port_num, int index, __be16 *pkey)
{
    static const uint16_t keys[] = {0x7FFF, 0, 0x8000, 0x8012};
    *pkey = htobe16(keys[index]);
    return !context || !port_num;
}

/* As the kernel does, it lists an InfiniBand port's unused slots. For the other devices it refuses,
 * so that the fallback is what runs. The guest tests the real call. */
ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries,
                             size_t max_entries, uint32_t flags,
                             size_t entry_size __attribute__((unused)))
{
    assert_true(max_entries <= 2047 && flags == 0);
    if (context != &contexts[INFINIBAND] || !has_gid_table)
        return -EOPNOTSUPP;
    for (uint32_t index = 0; index < 8; index++) {
        entries[index] =
            (struct ibv_gid_entry){.gid_index = index, .port_num = 1, .gid_type = IBV_GID_TYPE_IB};
        ibv_query_gid(context, 1, (int)index, &entries[index].gid);
    }
    return 8;
}

int ibv_query_gid(struct ibv_context *context, uint8_t port_num, int index, union ibv_gid *gid)
{
    *gid = (union ibv_gid){0};
    if (context == &contexts[INFINIBAND])
        *gid = (union ibv_gid){.global = {htobe64(0xFE80ULL << 48), htobe64(index ? 0 : 0x1001)}};
    else if (index == 1 && has_v2_gid)
        *gid = (union ibv_gid){.global = {htobe64(0xFE80ULL << 48), htobe64(7)}};
    else if (index == 4 || (index == 5 && has_v2_gid))
        gid->global.interface_id = htobe64(0xFFFFC0000207);
    return port_num != 1;
}

static void put_file(const char *name, const char *text)
{
    Label path = label("sys/%s", name);
    for (char *slash = strchr(path.text, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(label("%.*s", (int)(slash - path.text), path.text).text, 0777);
    FILE *file = fopen(path.text, "w");
    REQUIRE(file, "cannot write %s", path.text);
    fprintf(file, "%s\n", text);
    fclose(file);
}

static Fabric *read_fixture(void)
{
    put_file("mlx5_0/board_id", "MT_0000000838");
    put_file("mlx5_0/ports/1/counters/symbol_error", "17");
    put_file("mlx5_0/ports/1/counters/link_downed", "0");
    put_file("mlx5_0/ports/1/counters/port_rcv_errors", "N/A (no PMA)");
    put_file("mlx5_10/ports/1/hw_counters/np_cnp_sent", "0");
    put_file("mlx5_10/ports/1/hw_counters/np_ecn_marked_roce_packets", "1200");
    put_file("mlx5_10/ports/1/gid_attrs/types/1", "RoCE v2");
    put_file("mlx5_10/ports/1/gid_attrs/types/4", "IB/RoCE v1");
    put_file("mlx5_10/ports/1/gid_attrs/types/5", "RoCE v2");
    put_file("mlx5_10/ports/1/gid_attrs/ndevs/5", "fixture0");
    Fabric *fabric = builder_finish(&(Builder){0}, NULL);
    for (size_t i = 0; i < DEVICE_COUNT; i++)
        local_read(fabric_edit_local(fabric),
                   devices[i].name); /* by name, to keep this machine's own devices out */
    return fabric;
}

static void expect_lines(const Fabric *fabric, const char *const *expected, size_t count)
{
    Strings lines = local_description(fabric);
    size_t at = 0;
    for (size_t i = 0; i < count; i++) {
        while (at < lines.count && !strstr(lines.items[at], expected[i]))
            at++;
        REQUIRE(at < lines.count, "no line with '%s'", expected[i]);
    }
    strings_free(&lines);
}

TEST(one_odd_device_or_field_hides_nothing_else)
{
    static const char *const expected[] = {
        "mlx5_0: GUID 0x0000000000001000, firmware 28.39.\\x1b, board MT_0000000838",
        "16 CQs of depth 4,194,303",
        "Port 1: Active (LinkUp), InfiniBand",
        "4xNDR, 400 Gb/s; MTU 4096",
        "0x000C, LMC 0, SM LID 0x0001",
        "Port GUID   0x0000000000001001",
        "0x7fff at index 0, limited member",
        "0x8012 at index 3, full member",
        "GID 0       fe80:0000:0000:0000:0000:0000:0000:1001  IB",
        "symbol_errors 17",
        "1 counter at 0, 11 not reported",
        "it cannot be queried: Input/output error",
        "mlx5_2: GUID",
        "it cannot be opened: Permission denied",
        "mlx5_10: GUID",
        "2xHDR, 100 Gb/s",
        "GID 4       0000:0000:0000:0000:0000:ffff:c000:0207  RoCE v1",
        "192.0.2.7 on fixture0  <- use this one",
        "use GID index 5; UDP port 4791",
        "Errors      not reported",
        "PFC         not reported",
        "ecn_marked_packets 1,200",
        "cnp_sent 0",
        "2 not reported",
    };
    Fabric *fabric = read_fixture();
    expect_lines(fabric, expected, COUNT_OF(expected));
    assert_int_equal(fabric_local(fabric)->gids.count, 4);
    assert_int_equal(fabric_local(fabric)->pkeys.count, 2);
    assert_false(local_is_complete(fabric_local(fabric)));
    fabric_free(fabric);
}

TEST(unused_gid_slots_are_hidden_on_either_path)
{
    has_gid_table = true;
    Fabric *fabric = read_fixture();
    has_gid_table = false;
    assert_int_equal(fabric_local(fabric)->gids.count, 4);
    fabric_free(fabric);
}

/* What the kernel says of each net device. Those that are not listed have no DCB. */
static struct {
    const char *netdev;
    uint8_t enabled;
    size_t bytes;
} dcb_devices[2];
static Label dcb_asked;

ssize_t mnl_socket_sendto(const struct mnl_socket *nl, const void *req, size_t siz)
{
    (void)nl;
    dcb_asked =
        label("%s", mnl_attr_get_str(mnl_nlmsg_get_payload_offset(req, sizeof(struct dcbmsg))));
    return (ssize_t)siz;
}

ssize_t mnl_socket_recvfrom(const struct mnl_socket *nl, void *buf, size_t siz)
{
    (void)nl;
    memset(buf, 0, siz);
    struct nlmsghdr *message = mnl_nlmsg_put_header(buf);
    message->nlmsg_type = NLMSG_ERROR;
    for (size_t i = 0; i < COUNT_OF(dcb_devices); i++) {
        if (!dcb_devices[i].netdev || strcmp(dcb_devices[i].netdev, dcb_asked.text) != 0)
            continue;
        const struct ieee_pfc pfc = {.pfc_cap = 8,
                                     .pfc_en = dcb_devices[i].enabled,
                                     .requests = {[3] = 41},
                                     .indications = {[3] = 5}};
        message->nlmsg_type = RTM_GETDCB;
        mnl_nlmsg_put_extra_header(message, sizeof(struct dcbmsg));
        mnl_attr_put_strz(message, DCB_ATTR_IFNAME, dcb_asked.text);
        struct nlattr *nest = mnl_attr_nest_start(message, DCB_ATTR_IEEE);
        mnl_attr_put_u32(message, DCB_ATTR_IEEE_ETS, 0);
        mnl_attr_put(message, DCB_ATTR_IEEE_PFC, dcb_devices[i].bytes, &pfc);
        mnl_attr_nest_end(message, nest);
    }
    return (ssize_t)message->nlmsg_len;
}

static void set_dcb(size_t index, const char *netdev, uint8_t enabled, size_t bytes)
{
    dcb_devices[index].netdev = netdev;
    dcb_devices[index].enabled = enabled;
    dcb_devices[index].bytes = bytes;
}

static void read_pfc_of(Fabric *fabric, const char *netdev)
{
    TEXT_COPY(fabric_edit_local(fabric)->ports.items[2].netdev, netdev);
    local_read_pfc(fabric_edit_local(fabric), 2, "sys/net");
    memset(dcb_devices, 0, sizeof dcb_devices);
}

static void absorb_pfc(Fabric *fabric, uint8_t enabled, size_t bytes)
{
    set_dcb(0, "fixture0", enabled, bytes);
    read_pfc_of(fabric, "fixture0");
}

static Label warnings_of(const Fabric *fabric)
{
    Audit audit = audit_run(fabric, &(AuditRequest){.areas = AREA_BIT(LOCAL)});
    Label all = {""};
    ARRAY_EACH (const Finding, finding, audit.findings)
        all = label("%s%s;", all.text, finding->message);
    audit_free(&audit);
    return all;
}

TEST(flow_control_comes_from_dcb_replies)
{
    static const char *const expected[] = {
        "PFC         on for priorities: 3,4", "pause_sent_priority_3 41",
        "pause_received_priority_3 5", "pause_sent_priority_4 0"};
    Fabric *fabric = read_fixture();
    absorb_pfc(fabric, 0x18, 4);
    assert_int_equal(fabric_local(fabric)->ports.items[2].pfc_priorities, NOT_REPORTED);
    absorb_pfc(fabric, 0x18, sizeof(struct ieee_pfc));
    expect_lines(fabric, expected, COUNT_OF(expected));
    assert_string_equal(warnings_of(fabric).text, "");
    absorb_pfc(fabric, 0xFF, sizeof(struct ieee_pfc));
    assert_string_equal(warnings_of(fabric).text, "mlx5_10:1 has PFC on for every priority;");
    fabric_free(fabric);
}

TEST(a_lost_v2_gid_is_a_warning_and_a_change)
{
    Fabric *before = read_fixture();
    has_v2_gid = false;
    Fabric *after = read_fixture();
    has_v2_gid = true;
    assert_string_equal(warnings_of(after).text, "mlx5_10:1 has no RoCE v2 GID;");
    Diff diff = {0};
    diff_local(fabric_local(before), fabric_local(after), &diff);
    assert_int_equal(diff.changes.count, 2);
    assert_string_equal(
        change_label(&diff, &diff.changes.items[1]).text,
        "mlx5_10:1 GID 5 went from 0000:0000:0000:0000:0000:ffff:c000:0207 (RoCE v2) to absent");
    diff_free(&diff);
    fabric_free(before);
    fabric_free(after);
}

TEST(local_state_survives_a_snapshot)
{
    Error error;
    Fabric *fabric = read_fixture();
    absorb_pfc(fabric, 0x18, sizeof(struct ieee_pfc));
    assert_true(snapshot_write(fabric, 0, "local.fab", &error));
    const Fabric *loaded = snapshot_read_path("local.fab", NULL, &error);
    Strings lines = local_description(fabric);
    expect_lines(loaded, (const char *const *)lines.items, lines.count);
    strings_free(&lines);
    fabric_free(loaded);
    fabric_free(fabric);
}

TEST(a_bond_has_the_flow_control_of_its_members)
{
    static const struct {
        const char *second;
        uint8_t enabled;
        const char *lines[3], *warnings;
    } cases[] = {
        {"eth1",
         0x08,
         {"on for priorities: 3", "eth0: 3; eth1: 3", "pause_sent_priority_3 82"},
         ""},
        {"eth1",
         0,
         {"not known for the bond", "eth0: 3; eth1: none", ""},
         "mlx5_10:1 is a bond whose members differ in their PFC priorities (eth0: 3; eth1: none);"},
        {NULL, 0, {"not known for the bond", "eth0: 3; eth1: not reported", ""}, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        Fabric *fabric = read_fixture();
        put_file("net/bond0/bonding/slaves", "eth0 eth1");
        set_dcb(0, "eth0", 0x08, sizeof(struct ieee_pfc));
        set_dcb(1, cases[i].second, cases[i].enabled, sizeof(struct ieee_pfc));
        read_pfc_of(fabric, "bond0");
        assert_true(snapshot_write(fabric, 0, "local.fab", &error));
        AUTO_FABRIC const Fabric *loaded = snapshot_read_path("local.fab", NULL, &error);
        REQUIRE(loaded, "%s", error.text);
        expect_lines(loaded, cases[i].lines, COUNT_OF(cases[i].lines));
        assert_string_equal(warnings_of(loaded).text, cases[i].warnings);
        fabric_free(fabric);
    }
}

RUN_TESTS(CASE(a_bond_has_the_flow_control_of_its_members),
          CASE(one_odd_device_or_field_hides_nothing_else),
          CASE(unused_gid_slots_are_hidden_on_either_path),
          CASE(flow_control_comes_from_dcb_replies), CASE(a_lost_v2_gid_is_a_warning_and_a_change),
          CASE(local_state_survives_a_snapshot))
