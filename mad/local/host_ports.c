#include "mad/local/host_ports.h"

#include "base/files.h"
#include "base/parse.h"
#include "mad/local/parts.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#define DEVICE_TYPE_LAST_INFINIBAND 3 /* iWARP and other transports follow */

/* Empty if the file cannot be read. */
static Label text_in(const char *directory, const char *name)
{
    Label value;
    sysfs_read(directory, name, value.text, sizeof value.text);
    return value;
}

/* The leading number of "4: ACTIVE" or "16.0 GT/s PCIe"; 0 if there is none. */
static double number_in(const char *directory, const char *name, double most)
{
    const double number = strtod(text_in(directory, name).text, NULL);
    return number >= 0 && number <= most ? number : 0;
}

/* "200 Gb/sec (4X HDR)". Older kernels give no name for SDR. */
static Rate rate_in(const char *directory)
{
    const Label text = text_in(directory, "rate");
    const char *at = strchr(text.text, '(');
    uint64_t lanes;
    if (!at || !take(&at, "(") || !take_decimal(&at, UINT8_MAX, &lanes) || !take(&at, "X") ||
        !lanes_are_valid(lanes))
        return (Rate){0};
    at = skip_blanks(at);
    return (Rate){.lanes = (uint8_t)lanes,
                  .speed = (uint8_t)(*at == ')' ? SPEED_SDR : speed_take_name(&at))};
}

static double gbps_in(const char *directory)
{
    const Label text = text_in(directory, "rate");
    char *unit;
    const double gbps = strtod(text.text, &unit);
    return starts_with(unit, " Gb/sec") && gbps > 0 && gbps <= UINT16_MAX ? gbps : 0;
}

/* From a GUID, or from the second half of a GID. */
static uint64_t guid_in(const char *directory, const char *name)
{
    const Label text = text_in(directory, name);
    const size_t length = strlen(text.text), guid_length = strlen("0002:c903:00a1:b2c1");
    uint64_t guid;
    return length >= guid_length && parse_guid(text.text + length - guid_length, &guid) ? guid : 0;
}

static PcieLink pcie_in(const char *device_path, const char *prefix)
{
    return (PcieLink){(uint8_t)number_in(device_path, label("%s_link_width", prefix).text, 32),
                      number_in(device_path, label("%s_link_speed", prefix).text, 1000)};
}

static HostPort read_port(const char *device_path, const char *device, uint8_t number)
{
    const Label path = sysfs_port_path(device_path, number),
                layer = text_in(path.text, "link_layer");
    const bool is_infiniband =
        (!*layer.text || !strcmp(layer.text, "InfiniBand")) &&
        number_in(device_path, "node_type", UINT8_MAX) <= DEVICE_TYPE_LAST_INFINIBAND;
    HostPort port = {
        .number = number,
        .layer = is_infiniband ? LAYER_INFINIBAND : LAYER_ETHERNET,
        .state = (uint8_t)MIN(number_in(path.text, "state", UINT8_MAX),
                              STATE_ACTIVE), /* 5 is ActiveDefer */
        .phys_state = (uint8_t)number_in(path.text, "phys_state", UINT8_MAX),
        .node_guid = guid_in(device_path, "node_guid"),
        .guid = guid_in(path.text, "gids/0"),
        .rate = rate_in(path.text),
        .stated_gbps = gbps_in(path.text),
        .link_downed = NOT_REPORTED,
        .pcie = pcie_in(device_path, "device/current"),
        .pcie_of_adapter = pcie_in(device_path, "device/max"),
        .pcie_of_slot = pcie_in(device_path, "device/../max"),
    };
    TEXT_COPY_PRINTABLE(port.device, device);
    TEXT_COPY(port.description, text_in(device_path, "node_desc").text);
    uint64_t downs;
    if (parse_number(text_in(path.text, "counters/link_downed").text, INT64_MAX, &downs))
        port.link_downed = (int64_t)downs;
    return port;
}

static void read_device(const char *path, const char *device, uint8_t only, HostPorts *host)
{
    AUTO(strings_free) Strings names = {0};
    Error unused;
    if (!list_directory(label("%s/ports", path).text, &names, &unused)) {
        ARRAY_PUSH(host->ports, read_port(path, device, 1)); /* with its state unknown */
        return;
    }
    ARRAY_EACH (char *const, name, names) {
        uint64_t number;
        if (parse_number(*name, PORT_NUMBER_MAX, &number) && (!only || number == only))
            ARRAY_PUSH(host->ports, read_port(path, device, (uint8_t)number));
    }
}

/* libibverbs takes the same variable. */
static const char *sysfs_root(void)
{
    const char *root = secure_getenv("SYSFS_PATH");
    return root ? root : "/sys";
}

HostPorts host_ports_read(const char *device, uint8_t number)
{
    HostPorts host = {0};
    char name[sizeof host.host] = "";
    gethostname(name, sizeof name - 1);
    name[strcspn(name, ".")] = '\0';
    TEXT_COPY_PRINTABLE(host.host, name);
    struct timespec up;
    clock_gettime(CLOCK_BOOTTIME, &up);
    host.uptime = (Millis)up.tv_sec * 1000;

    AUTO_FREE char *class_path = path_join(sysfs_root(), "class/infiniband");
    AUTO(strings_free) Strings devices = {0};
    Error unused;
    list_directory(class_path, &devices, &unused);
    ARRAY_EACH (char *const, found, devices) {
        AUTO_FREE char *path = path_join(class_path, *found);
        /* A host's own virtual functions, and the planes of a multi-plane adapter, share a cable
         * with another device. In a virtual machine, a function has no physfn. */
        const bool shares_a_cable =
            file_exists(label("%s/device/physfn", path).text) || starts_with(*found, "smi");
        if (device ? !strcmp(device, *found) : !shares_a_cable)
            read_device(path, *found, number, &host);
    }
    return host;
}
