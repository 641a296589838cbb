#include "io/log/meanings.h"

#include "base/memory.h"
#include "base/parse.h"

#include <string.h>

#define CODE_DIGITS 4

static const struct {
    const char *code, *begins, *meaning;
} errors[] = {
    {"3113", "MAD completed in error (IB_TIMEOUT", "the SM's request got no answer"},
    {"3113", "", "the SM's request failed"},
    {"5411", "DR SMP", "the SM's request got no answer"},
    {"5410", "Send", "a packet sent by LID got no answer"},
    {"3120", "", "a node did not answer a Get: it is hung or gone, or has another M_Key"},
    {"3119", "", "a setting could not be written, so the sweep will be repeated"},
    {"3111", "", "a node refused the SM's request"},
    {"3315", "", "the link is up, and its far end does not answer"},
    {"3319", "", "a node did not give its description"},
    {"331D", "", "a switch's forwarding table is not what the SM wrote"},
    {"3203", "", "the master to be polled is no longer in the fabric"},
    {"3809", "", "a trap came from a LID that the SM does not know"},
    {"1B11", "", "a port asked to join a multicast group that does not exist"},
    {"1B10", "", "a port that is no full member asked to create a multicast group"},
    {"1B12", "", "a port could not join a multicast group: its rate, MTU or request does not fit"},
    {"1B13", "", "a port asked for a change to a multicast membership that is not its own to make"},
    {"1B14", "", "a port asked to join a multicast group outside its partitions"},
    {"1B19", "", "the multicast LIDs have run out"},
    {"1B25", "", "a port asked to leave a multicast group that it is not in"},
    {"1A04", "", "an SA query with a wrong SM_Key was ignored"},
    {"1A06", "", "a packet from the SA could not be delivered"},
    {"1F02", "", "a path query failed, because a switch has no route"},
    {"1F03", "", "a path query failed, because a switch has no route"},
    {"1F05", "", "a path query failed, because the route leads into a dead port"},
    {"1F07", "", "a path query failed, because the route ends at a switch"},
    {"1F1A", "", "a path query failed, because the ports do not share the P_Key asked for"},
    {"1F1B", "", "a path query failed, because the ports share no partition"},
    {"1F16", "", "a path query came from a port that the SM does not know"},
    {"2F18", "", "another SM has a different SM_Key, and is ignored"},
    {"0D01", "", "two nodes have the same GUID"},
    {"0D15", "", "two ports have the same GUID"},
    {"0307", "", "the LIDs have run out"},
    {"0312", "", "guid2lid gives a port an illegal range of LIDs"},
    {"0313", "", "guid2lid gives a port LIDs that are not aligned for the LMC"},
    {"0314", "", "guid2lid gives two ports the same LID"},
    {"0F04", "", "a port reported an invalid LID"},
    {"0F10", "", "a port refused the SM's settings"},
    {"3A04", "", "a port has no LID, and was left out of the routes"},
    {"0A06", "", "a member of a multicast group could not be routed to"},
    {"5402", "evicting", "too many of the SM's packets were waiting for answers"},
    {"5401", "evicting", "too many of the SM's packets were waiting for answers"},
    {"5413", "Failed to obtain", "an answer came after the SM had given up on it"},
    {"5430", "", "the SM's own port would not send"},
    {"5426", "", "the SM could not register with its port, as when another SM runs there"},
    {"0306", "", "guid2lid could not be read, so ports may get other LIDs"},
    {"0D0A", "", "a node answers wrongly, and was left out of the fabric"},
    {"0D16", "Got Zero", "a node has no GUID, and was left out of the fabric"},
    {"0D17", "", "a port has no GUID, and was left out of the fabric"},
    {"2F1A", "", "an SM with a different SM_Key asked this one, and is ignored"},
    {"2F1B", "", "an SM with a different SM_Key tried to hand over, and is ignored"},
    {"331A", "", "the configuration could not be read again, so the old one stays"},
    {"3811", "", "a port that sends too many traps could not be disabled"},
    {"3A10", "", "a forwarding table could not be written"},
    {"6302", "", "the file of forwarding tables could not be opened, so minhop computes them"},
    {"AA02", "", "the file of root GUIDs could not be read"},
    {"AB0D", "", "ftree does not take the fabric for a fat tree"},
    {"5424", "", "the SM could not open its port"},
};

/* Every host asks for groups that nobody has created. Only the broadcast group must exist. */
static const char *missing_group_meaning(const char *rest)
{
    const char *mgid = strstr(rest, "MGID");
    if (mgid && strcasestr(mgid, ":401b:") && strcasestr(mgid, "::ffff:ffff"))
        return "a port cannot join the IPoIB broadcast group, which does not exist, so its IPoIB "
               "stays down";
    if (mgid && strcasestr(mgid, ":601b:"))
        return "a port asked for an IPv6 multicast group that nobody has created, which is "
               "harmless";
    return NULL;
}

const char *error_meaning(const char *code, const char *rest)
{
    if (!memcmp(code, "1B11", CODE_DIGITS) && missing_group_meaning(rest))
        return missing_group_meaning(rest);
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (!memcmp(code, errors[i].code, CODE_DIGITS) && starts_with(rest, errors[i].begins))
            return errors[i].meaning;
    return NULL;
}

const char *trap_meaning(unsigned number)
{
    switch (number) {
    case 129: return "a link's errors passed its integrity threshold, as with a bad cable";
    case 130: return "a port's receive buffer overran again and again";
    case 131: return "a port's flow control stalled";
    case 256: return "a port was queried with a wrong M_Key";
    case 257: return "a port received packets with a wrong P_Key";
    case 258: return "a port received packets with a wrong Q_Key";
    case 259: return "a switch dropped packets with a wrong P_Key";
    default: return NULL;
    }
}

bool trap_is_routine(unsigned number)
{
    /* GIDs and groups that came or went, paths that changed; new capabilities or system GUID. */
    return (number >= 64 && number <= 69) || number == 144 || number == 145;
}
