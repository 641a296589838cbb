/* mcast_join GROUP STATE: joins the simulated host to an IPv4 multicast group, as IPoIB does, so
 * that OpenSM builds a tree. STATE is 1 for a full member and 4 for one that only sends. It prints
 * the group's MLID. This is a Set, which fabscan itself cannot send. */
#include "mad/engine/wire.h"

#include <endian.h>
#include <infiniband/umad.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define METHOD_SET 0x02
#define ATTR_MEMBER_RECORD 0x38
#define GSI_Q_KEY 0x80010000
/* MGID, PortGID and JoinState; and what it takes to create a group: Q_Key, TClass, P_Key, SL and
 * FlowLabel. */
#define COMPONENTS 0x130C7
#define TIMEOUT_MS 10000

enum { AT_METHOD = 3, AT_PORT_GID = 16, AT_Q_KEY = 32, AT_MLID = 36, AT_P_KEY = 40, AT_STATE = 48 };

static void build_join(uint8_t mad[MAD_BYTES], const umad_port_t *port, uint32_t group,
                       uint8_t state)
{
    MadRequest request = {
        .mad_class = MAD_SA, .attribute = ATTR_MEMBER_RECORD, .component_mask = COMPONENTS};
    uint8_t *record = request.payload;
    wire_put(record, 0xFF12401BFFFF0000, 8);
    wire_put(record + 8, group, 8);
    wire_put(record + AT_PORT_GID, 0xFE80000000000000, 8);
    wire_put(record + AT_PORT_GID + 8, be64toh(port->port_guid), 8);
    wire_put(record + AT_Q_KEY, 0x0B1B, 4);
    wire_put(record + AT_P_KEY, 0xFFFF, 2);
    record[AT_STATE] = state;
    wire_build_get(mad, &request, 1, 0);
    mad[AT_METHOD] = METHOD_SET;
}

int main(int argc, char **argv)
{
    umad_port_t port;
    if (argc != 3 || !getenv("SIM_HOST") || umad_init() || umad_get_port(NULL, 0, &port)) {
        fputs("usage, under ibsim only: mcast_join GROUP STATE\n", stderr);
        return 2;
    }
    const int fd = umad_open_port(NULL, 0);
    const int agent = umad_register(fd, CLASS_SA, class_layouts[MAD_SA].version, 0, NULL);
    _Alignas(8) uint8_t umad[64 + MAD_BYTES] = {0};
    uint8_t *mad = umad_get_mad(umad);
    build_join(mad, &port, (uint32_t)strtoul(argv[1], NULL, 0), (uint8_t)strtoul(argv[2], NULL, 0));
    umad_set_addr(umad, (int)port.sm_lid, 1, 0, (int)GSI_Q_KEY);
    int length = MAD_BYTES;
    const bool joined = umad_send(fd, agent, umad, MAD_BYTES, TIMEOUT_MS, 0) == 0 &&
                        umad_recv(fd, umad, &length, TIMEOUT_MS) >= 0 && !umad_status(umad) &&
                        !wire_status(mad);
    if (joined)
        printf("%u\n", (unsigned)wire_get(mad + class_layouts[MAD_SA].data_offset + AT_MLID, 2));
    else
        fprintf(stderr, "mcast_join: refused with status 0x%04x\n", wire_status(mad));
    umad_release_port(&port);
    umad_close_port(fd);
    return !joined;
}
