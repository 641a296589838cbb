/* Reads priority flow control from the net device by DCB netlink, which needs no privilege. */
#include "mad/local/parts.h"
#include "topo/model/local.h"

#include <libmnl/libmnl.h>
#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>
#include <string.h>

#define BUFFER_BYTES 32768

static const struct nlattr *find_attribute(const void *start, const void *end, uint16_t type)
{
    for (const struct nlattr *attribute = start;
         mnl_attr_ok(attribute, (int)((const char *)end - (const char *)attribute));
         attribute = mnl_attr_next(attribute))
        if (mnl_attr_get_type(attribute) == type)
            return attribute;
    return NULL;
}

static void add_pause_count(LocalState *local, uint32_t port, const char *direction, int priority,
                            uint64_t value)
{
    LocalCounter counter = {port, GROUP_PAUSE, true, MIN(value, INT64_MAX), ""};
    TEXT_COPY(counter.name, label("pause_%s_priority_%d", direction, priority).text);
    ARRAY_PUSH(local->counters, counter);
}

static bool decode_pfc(const struct nlmsghdr *reply, struct ieee_pfc *pfc)
{
    if (reply->nlmsg_type != RTM_GETDCB || mnl_nlmsg_get_payload_len(reply) < sizeof(struct dcbmsg))
        return false; /* mostly an error: the driver has no DCB */
    const struct nlattr *ieee =
        find_attribute(mnl_nlmsg_get_payload_offset(reply, sizeof(struct dcbmsg)),
                       (const char *)reply + reply->nlmsg_len, DCB_ATTR_IEEE);
    const struct nlattr *found =
        ieee ? find_attribute(mnl_attr_get_payload(ieee), (const char *)ieee + ieee->nla_len,
                              DCB_ATTR_IEEE_PFC)
             : NULL;
    if (!found || mnl_attr_get_payload_len(found) < sizeof *pfc)
        return false;
    memcpy(pfc, mnl_attr_get_payload(found), sizeof *pfc);
    return true;
}

static bool ask_pfc(const char *netdev, struct ieee_pfc *pfc)
{
    struct mnl_socket *socket =
        *netdev ? mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC | SOCK_NONBLOCK) : NULL;
    if (!socket)
        return false;
    AUTO_FREE void *buffer = mem_zeroed(BUFFER_BYTES, 1);
    struct nlmsghdr *message = mnl_nlmsg_put_header(buffer);
    message->nlmsg_type = RTM_GETDCB;
    message->nlmsg_flags = NLM_F_REQUEST;
    struct dcbmsg *request = mnl_nlmsg_put_extra_header(message, sizeof *request);
    request->cmd = DCB_CMD_IEEE_GET;
    mnl_attr_put_strz(message, DCB_ATTR_IFNAME, netdev);
    bool answered = false;
    /* The kernel answers before the send returns. */
    if (mnl_socket_bind(socket, 0, MNL_SOCKET_AUTOPID) == 0 &&
        mnl_socket_sendto(socket, message, message->nlmsg_len) > 0) {
        const ssize_t length = mnl_socket_recvfrom(socket, buffer, BUFFER_BYTES);
        answered = length > 0 && mnl_nlmsg_ok(message, (int)length) && decode_pfc(message, pfc);
    }
    mnl_socket_close(socket);
    return answered;
}

static void find_members(LocalPort *port, const char *net_path)
{
    char names[256];
    sysfs_read(net_path, label("%s/bonding/slaves", port->netdev).text, names, sizeof names);
    port->member_count = 0;
    for (char *rest = names, *name;
         port->member_count < BOND_MEMBERS_MAX && (name = strsep(&rest, " "));) {
        if (!*name)
            continue;
        BondMember *member = &port->members[port->member_count++];
        TEXT_COPY(member->netdev, name);
    }
}

/* A bond has no DCB operations of its own. Adds up its members' pauses, and returns whether they
 * all report the same priorities. */
static bool ask_members(LocalPort *port, struct ieee_pfc *sum)
{
    bool agree = true;
    for (BondMember *member = port->members; member < port->members + port->member_count;
         member++) {
        struct ieee_pfc pfc = {0};
        const bool answered = ask_pfc(member->netdev, &pfc);
        member->pfc_priorities = answered ? pfc.pfc_en : NOT_REPORTED;
        agree &= answered && member->pfc_priorities == port->members[0].pfc_priorities;
        sum->pfc_en = pfc.pfc_en;
        for (int priority = 0; priority < PRIORITY_COUNT; priority++) {
            sum->requests[priority] += pfc.requests[priority];
            sum->indications[priority] += pfc.indications[priority];
        }
    }
    return agree;
}

void local_read_pfc(LocalState *local, uint32_t port, const char *net_path)
{
    LocalPort *owner = &local->ports.items[port];
    struct ieee_pfc pfc = {0};
    find_members(owner, net_path);
    if (!(owner->member_count ? ask_members(owner, &pfc) : ask_pfc(owner->netdev, &pfc)))
        return;
    owner->pfc_priorities = pfc.pfc_en;
    for (int priority = 0; priority < PRIORITY_COUNT; priority++) {
        if ((pfc.pfc_en >> priority & 1) || pfc.requests[priority] || pfc.indications[priority]) {
            add_pause_count(local, port, "sent", priority, pfc.requests[priority]);
            add_pause_count(local, port, "received", priority, pfc.indications[priority]);
        }
    }
}
