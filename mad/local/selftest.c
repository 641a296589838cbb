#include "mad/local/local.h"

#include "base/clock.h"
#include "topo/model/labels.h"

#include <errno.h>
#include <infiniband/verbs.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define CQ_DEPTH 100
#define BUFFER_BYTES ((size_t)131072)
#define COMPLETION_WAIT_US 10000000
#define REMEDY_DRIVER "Look at dmesg for the driver's errors."
#define REMEDY_MEMLOCK                                                                             \
    "Raise the limit on locked memory: 'ulimit -l unlimited', memlock in limits.conf, or "         \
    "LimitMEMLOCK=infinity."
#define REMEDY_LOOPBACK                                                                            \
    "Check the port's GID or LID with --local, and look at dmesg for the driver's errors."

/* Three buffers: the source, the target, and a second target under another protection domain. */
enum { SOURCE, TARGET, FOREIGN, BUFFER_COUNT };

typedef struct {
    const LocalState *local;
    const LocalDevice *device;
    uint32_t port_index;
    SelftestStep *step;
    struct ibv_context *context;
    struct ibv_port_attr port;
    struct ibv_pd *pd, *foreign_pd;
    struct ibv_cq *cq;
    uint8_t *memory;
    struct ibv_mr *regions[BUFFER_COUNT];
    struct ibv_qp *qps[2];
} Test;

static bool pass(Test *test, Label detail)
{
    test->step->detail = detail;
    return true;
}

static bool fail_with(Test *test, Label detail, const char *remedy)
{
    test->step->detail = detail;
    test->step->remedy = remedy;
    return false;
}

/* Queues live in locked memory too, so any of these calls can meet that limit. */
static bool fail_call(Test *test, const char *call, int cause)
{
    struct rlimit limit;
    if ((cause == ENOMEM || cause == EPERM) && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
        limit.rlim_cur != RLIM_INFINITY)
        return fail_with(test,
                         label("%s: %s; the memlock limit is %llu KiB", call, strerror(cause),
                               (unsigned long long)limit.rlim_cur / 1024),
                         REMEDY_MEMLOCK);
    return fail_with(test, label("%s: %s", call, strerror(cause)), REMEDY_DRIVER);
}

static bool open_device(Test *test)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    int cause = ENODEV;
    for (size_t i = 0; devices && devices[i] && !test->context; i++) {
        if (!strcmp(ibv_get_device_name(devices[i]), test->device->name)) {
            test->context = ibv_open_device(devices[i]);
            cause = errno;
        }
    }
    if (devices)
        ibv_free_device_list(devices);
    if (test->context)
        return pass(test, label("opened %s", test->device->name));
    if (cause == EACCES || cause == EPERM || cause == ENOENT)
        return fail_with(test, label("ibv_open_device: %s", strerror(cause)),
                         "Give this user permission to read and write /dev/infiniband/uverbs*; in "
                         "a container, pass the device in.");
    return fail_call(test, "ibv_open_device", cause);
}

static bool check_port(Test *test)
{
    const int status = ibv_query_port(test->context, test->step->port, &test->port);
    if (status != 0)
        return fail_call(test, "ibv_query_port", status);
    const bool is_ethernet = test->port.link_layer == IBV_LINK_LAYER_ETHERNET;
    const Label state =
        label("port %u is %s", test->step->port, or_unknown(port_state_name(test->port.state)));
    if (test->port.state == IBV_PORT_ACTIVE)
        return pass(test, state);
    if (test->port.state != IBV_PORT_DOWN)
        return fail_with(
            test, state,
            "The link is up, but no subnet manager has activated it: run 'fabscan --check=sm'.");
    return fail_with(test, state,
                     is_ethernet ? "Bring its net device up, and check the cable."
                                 : "Check the cable and the switch port.");
}

static bool allocate_domains(Test *test)
{
    if (!(test->pd = ibv_alloc_pd(test->context)) ||
        !(test->foreign_pd = ibv_alloc_pd(test->context)))
        return fail_call(test, "ibv_alloc_pd", errno);
    return pass(test, label("allocated two protection domains"));
}

static bool create_queue(Test *test)
{
    if (!(test->cq = ibv_create_cq(test->context, CQ_DEPTH, NULL, NULL, 0)))
        return fail_call(test, "ibv_create_cq", errno);
    return pass(test, label("requested depth %d, granted %d", CQ_DEPTH, test->cq->cqe));
}

static uint8_t *buffer(const Test *test, size_t which)
{
    return test->memory + which * BUFFER_BYTES;
}

static bool register_memory(Test *test)
{
    void *memory = mmap(NULL, BUFFER_COUNT * BUFFER_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return fail_call(test, "mmap", errno);
    test->memory = memory;
    for (size_t i = 0; i < BUFFER_BYTES; i++)
        buffer(test, SOURCE)[i] = (uint8_t)(i % 251 + 1);
    for (size_t which = 0; which < BUFFER_COUNT; which++)
        if (!(test->regions[which] =
                  ibv_reg_mr(which == FOREIGN ? test->foreign_pd : test->pd, buffer(test, which),
                             BUFFER_BYTES, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE)))
            return fail_call(test, "ibv_reg_mr", errno);
    return pass(test, label("registered %d regions of %zu KiB", BUFFER_COUNT, BUFFER_BYTES / 1024));
}

static const LocalGid *own_gid(const Test *test)
{
    const LocalGid *best = local_best_roce_gid(test->local, test->port_index);
    ARRAY_EACH (const LocalGid, gid, test->local->gids)
        if (!best && gid->port == test->port_index)
            best = gid;
    return best;
}

/* A partition that the port is a full member of: two limited members may not talk. */
static uint16_t own_pkey_index(const Test *test)
{
    ARRAY_EACH (const LocalPkey, pkey, test->local->pkeys)
        if (pkey->port == test->port_index && (pkey->key & 0x8000))
            return (uint16_t)pkey->index;
    return 0;
}

static int bring_up(const Test *test, struct ibv_qp *qp, uint32_t peer, const LocalGid *gid)
{
    struct ibv_qp_attr init = {.qp_state = IBV_QPS_INIT,
                               .pkey_index = own_pkey_index(test),
                               .port_num = test->step->port,
                               .qp_access_flags = IBV_ACCESS_REMOTE_WRITE};
    struct ibv_qp_attr receive = {.qp_state = IBV_QPS_RTR,
                                  .path_mtu = test->port.active_mtu,
                                  .dest_qp_num = peer,
                                  .max_dest_rd_atomic = 1,
                                  .min_rnr_timer = 12,
                                  .ah_attr = {.dlid = test->port.lid,
                                              .port_num = test->step->port,
                                              .is_global = gid != NULL}};
    struct ibv_qp_attr send = {
        .qp_state = IBV_QPS_RTS, .timeout = 17, .retry_cnt = 7, .rnr_retry = 6, .max_rd_atomic = 1};
    if (gid) {
        receive.ah_attr.grh =
            (struct ibv_global_route){.sgid_index = (uint8_t)gid->index, .hop_limit = 1};
        memcpy(receive.ah_attr.grh.dgid.raw, gid->address, sizeof gid->address);
    }
    int status = ibv_modify_qp(
        qp, &init, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
    if (status == 0)
        status =
            ibv_modify_qp(qp, &receive,
                          IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
                              IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
    if (status == 0)
        status = ibv_modify_qp(qp, &send,
                               IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                                   IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC);
    return status;
}

static bool connect_pair(Test *test)
{
    const bool needs_gid = test->port.link_layer == IBV_LINK_LAYER_ETHERNET ||
                           (test->port.flags & IBV_QPF_GRH_REQUIRED);
    const LocalGid *gid = needs_gid ? own_gid(test) : NULL;
    if (needs_gid && !gid)
        return fail_with(test, label("the port has no GID"), "Give its net device an IP address.");
    for (size_t i = 0; i < 2; i++) {
        struct ibv_qp_init_attr attributes = {.send_cq = test->cq,
                                              .recv_cq = test->cq,
                                              .cap = {4, 4, 1, 1, 0},
                                              .qp_type = IBV_QPT_RC};
        if (!(test->qps[i] = ibv_create_qp(test->pd, &attributes)))
            return fail_call(test, "ibv_create_qp", errno);
    }
    for (size_t i = 0; i < 2; i++) {
        const int status = bring_up(test, test->qps[i], test->qps[1 - i]->qp_num, gid);
        if (status != 0)
            return fail_with(test, label("ibv_modify_qp: %s", strerror(status)), REMEDY_LOOPBACK);
    }
    const Label address =
        gid ? label("GID index %u (%s)", gid->index, or_unknown(gid_type_name(gid->type)))
            : label("LID %s", lid_label(test->port.lid).text);
    return pass(test, label("connected two RC queue pairs in loopback by %s", address.text));
}

/* False, with the step failed, unless the write completes with the expected status. */
static bool write_to(Test *test, size_t which, enum ibv_wc_status expected)
{
    struct ibv_sge piece = {(uintptr_t)buffer(test, SOURCE), BUFFER_BYTES,
                            test->regions[SOURCE]->lkey};
    struct ibv_send_wr *rejected,
        request = {.sg_list = &piece,
                   .num_sge = 1,
                   .opcode = IBV_WR_RDMA_WRITE,
                   .send_flags = IBV_SEND_SIGNALED,
                   .wr.rdma = {(uintptr_t)buffer(test, which), test->regions[which]->rkey}};
    const int status = ibv_post_send(test->qps[0], &request, &rejected);
    if (status != 0)
        return fail_call(test, "ibv_post_send", status);
    struct ibv_wc completion;
    int count;
    for (const uint64_t deadline = clock_steady_us() + COMPLETION_WAIT_US;
         (count = ibv_poll_cq(test->cq, 1, &completion)) == 0 && clock_steady_us() < deadline;)
        usleep(1000);
    if (count != 1)
        return fail_with(test, label("the write never completed"), REMEDY_LOOPBACK);
    if (completion.status != expected)
        return fail_with(test,
                         label("the write ended with '%s' instead of '%s'",
                               ibv_wc_status_str(completion.status), ibv_wc_status_str(expected)),
                         REMEDY_LOOPBACK);
    return true;
}

static bool write_and_compare(Test *test)
{
    if (!write_to(test, TARGET, IBV_WC_SUCCESS))
        return false;
    if (memcmp(buffer(test, SOURCE), buffer(test, TARGET), BUFFER_BYTES) != 0)
        return fail_with(
            test, label("the write completed, but the bytes differ"),
            "Do not run jobs here: suspect the IOMMU setup, the memory or the adapter.");
    return pass(test, label("wrote %zu bytes, and they match", BUFFER_BYTES));
}

static bool check_protection(Test *test)
{
    if (!write_to(test, FOREIGN, IBV_WC_REM_ACCESS_ERR))
        return false;
    for (size_t i = 0; i < BUFFER_BYTES; i++)
        if (buffer(test, FOREIGN)[i])
            return fail_with(
                test, label("the write was refused, but changed the memory"),
                "The adapter does not keep protection domains apart: update its firmware.");
    return pass(test, label("a key from another PD was refused with a remote access error"));
}

/* In the reverse order of their making, or the kernel answers EBUSY. */
static bool release_all(Test *test)
{
    int status = 0;
    for (size_t i = 0; i < 2; i++)
        status |= test->qps[i] ? ibv_destroy_qp(test->qps[i]) : 0;
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        status |= test->regions[i] ? ibv_dereg_mr(test->regions[i]) : 0;
    status |= test->cq ? ibv_destroy_cq(test->cq) : 0;
    status |= test->foreign_pd ? ibv_dealloc_pd(test->foreign_pd) : 0;
    status |= test->pd ? ibv_dealloc_pd(test->pd) : 0;
    status |= test->context ? ibv_close_device(test->context) : 0;
    if (test->memory)
        munmap(test->memory, BUFFER_COUNT * BUFFER_BYTES);
    return status ? fail_with(test, label("a resource could not be released"), REMEDY_DRIVER)
                  : pass(test, label("released everything"));
}

static void test_port(const LocalState *local, const LocalDevice *device, uint32_t port_index,
                      SelftestSteps *steps)
{
    static const struct {
        const char *name;
        bool (*run)(Test *test);
    } plan[] = {
        {"open-device", open_device},
        {"port-state", check_port},
        {"alloc-pd", allocate_domains},
        {"create-cq", create_queue},
        {"register-memory", register_memory},
        {"connect-qps", connect_pair},
        {"rdma-write", write_and_compare},
        {"foreign-key", check_protection},
        {"release", release_all},
    };
    Test test = {.local = local, .device = device, .port_index = port_index};
    bool sound = true;
    for (size_t i = 0; i < COUNT_OF(plan); i++) {
        ARRAY_PUSH(
            *steps,
            (SelftestStep){.port = port_index == NONE ? 1 : local->ports.items[port_index].number,
                           .name = plan[i].name,
                           .status = STEP_SKIPPED});
        test.step = &ARRAY_LAST(*steps);
        TEXT_COPY(test.step->device, device->name);
        if (sound || plan[i].run == release_all) {
            sound = plan[i].run(&test);
            test.step->status = sound ? STEP_OK : STEP_FAILED;
        }
    }
}

SelftestSteps selftest_run(const LocalState *local, const char *only, uint8_t port)
{
    SelftestSteps steps = {0};
    uint32_t first = NONE;
    ARRAY_EACH (const LocalDevice, device, local->devices)
        if (*device->problem && (!only || !strcmp(only, device->name)))
            test_port(local, device, NONE, &steps);
    for (uint32_t index = 0; index < local->ports.count; index++) {
        const LocalPort *candidate = &local->ports.items[index];
        const LocalDevice *device = &local->devices.items[candidate->device];
        if (device->from_umad || (only && strcmp(only, device->name) != 0) ||
            (port && port != candidate->number))
            continue;
        first = MIN(first, index);
        if (candidate->state == STATE_ACTIVE)
            test_port(local, device, index, &steps);
    }
    if (!steps.count && first != NONE)
        test_port(local, &local->devices.items[local->ports.items[first].device], first, &steps);
    return steps;
}
