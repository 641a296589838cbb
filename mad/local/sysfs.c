/* What verbs has no call for: the board, and the counters. */
#include "mad/local/parts.h"

#include "base/files.h"
#include "base/parse.h"
#include "topo/model/local.h"
#include "topo/parts/counters.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool sysfs_read(const char *directory, const char *name, char *text, size_t size)
{
    AUTO_FREE char *path = path_join(directory, name);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    char raw[256];
    const ssize_t length = fd < 0 ? -1 : read(fd, raw, sizeof raw - 1);
    if (fd >= 0)
        close(fd);
    raw[MAX(length, 0)] = '\0';
    raw[strcspn(raw, "\n")] = '\0';
    text_copy_printable(text, size, trim(raw));
    return length > 0;
}

Label sysfs_port_path(const char *device_path, unsigned number)
{
    return label("%s/ports/%u", device_path, number);
}

/* A counter may be missing, unreadable, or hold "N/A (no PMA)". */
static void add_counter(LocalState *local, uint32_t port, CounterGroup group, const char *name,
                        const char *directory, const char *const *files, size_t file_count)
{
    LocalCounter counter = {.port = port, .group = (uint8_t)group};
    TEXT_COPY(counter.name, name);
    for (size_t i = 0; i < file_count && !counter.reported; i++) {
        char text[64];
        counter.reported = files[i] && sysfs_read(directory, files[i], text, sizeof text) &&
                           parse_number(text, INT64_MAX, &counter.value);
    }
    counter.value = counter.reported ? counter.value : 0;
    ARRAY_PUSH(local->counters, counter);
}

void local_read_counters(LocalState *local, uint32_t port, const char *device_path)
{
    static const char *const error_files[THRESHOLD_COUNTER_COUNT] = {
        "symbol_error",
        "link_error_recovery",
        "link_downed",
        "port_rcv_errors",
        "port_rcv_remote_physical_errors",
        "port_rcv_switch_relay_errors",
        "port_xmit_discards",
        "port_xmit_constraint_errors",
        "port_rcv_constraint_errors",
        "local_link_integrity_errors",
        "excessive_buffer_overrun_errors",
        "VL15_dropped",
        "port_xmit_wait",
    };
    /* Our name, then those of mlx5, bnxt_re and irdma. */
    static const char *const congestion_files[][4] = {
        {"ecn_marked_packets", "np_ecn_marked_roce_packets", "rx_ecn_marked_pkts", "RxECNMrkd"},
        {"cnp_sent", "np_cnp_sent", "tx_cnp_pkts", "cnpSent"},
        {"cnp_handled", "rp_cnp_handled", "rx_cnp_pkts", "cnpHandled"},
        {"cnp_ignored", "rp_cnp_ignored", NULL, "cnpIgnored"},
    };
    const LocalPort *owner = &local->ports.items[port];
    const Label path = sysfs_port_path(device_path, owner->number);
    for (Counter counter = 0; counter < THRESHOLD_COUNTER_COUNT; counter++)
        add_counter(local, port, GROUP_ERRORS, counter_names(counter)->key,
                    label("%s/counters", path.text).text, &error_files[counter], 1);
    for (size_t i = 0; owner->layer == LAYER_ETHERNET && i < COUNT_OF(congestion_files); i++)
        add_counter(local, port, GROUP_CONGESTION, congestion_files[i][0],
                    label("%s/hw_counters", path.text).text, congestion_files[i] + 1, 3);
}
