/* Agents: adding them, asking them by directed route, and noting what they left unread. */
#pragma once

#include "mad/discover/explorer.h"

/* NULL at the limit on nodes or ports. */
Agent *agent_add(Explorer *explorer, const NodeInfo *info, Agent *parent, uint8_t parent_port,
                 uint64_t seen_at);
void agent_link(Agent *a, uint8_t a_port, Agent *b, uint8_t b_port);
bool agent_is_switch(const Agent *agent);
/* Its port that holds a LID. */
uint8_t agent_endpoint(const Agent *agent);
bool agent_is_cut_off(const Agent *agent);

/* Its node in the fabric, or before that is assembled, the draft of it. */
Node *agent_node(const Agent *agent);
/* Once the topology is assembled: the agent that speaks for a port, or NULL for an adapter's port
 * that was not reached; and an agent's port. */
Agent *agent_at(const Explorer *explorer, const Port *port);
const Port *agent_port(const Agent *agent, uint8_t number);

/* An SMP to the agent, with the agent as its context. */
Query agent_query(Agent *agent, uint16_t attribute, uint32_t modifier, QueryDone *done);
void agent_ask(Agent *agent, uint16_t attribute, uint32_t modifier, QueryDone *done);

/* SMSupportsExtendedSpeeds, in PortInfo's modifier: without it a port may leave them out. */
#define PORT_INFO_EXTENDED_SPEEDS 0x80000000U
/* The port's number, with that bit where the agent is known to have such speeds. */
uint32_t port_info_modifier(const Agent *agent, uint8_t number);

/* Becomes a hole if this pass is the last. */
void agent_fault(Agent *agent, const HoleKind *kind, HoleCause cause, uint8_t port);
/* `reason`, a constant, says more than the cause can. */
void agent_fault_because(Agent *agent, const HoleKind *kind, HoleCause cause, uint8_t port,
                         const char *reason);
HoleCause cause_of(const Reply *reply);
uint64_t cable_key(uint64_t guid, uint8_t port);

/* Only NodeInfo says who is answering. Other replies are credited to the node that the route led
 * to when it was found, so that is checked again wherever a cable could have moved since. */

/* Takes note of a reply that came by the agent's route. Returns whether it is an answer. */
bool agent_heard(Agent *agent, const Reply *reply);
/* The same, and records a hole if it is not. */
bool agent_expect(Agent *agent, const Reply *reply, const HoleKind *kind, uint8_t port);

/* Asks who is at the end of the agent's route now. */
void identity_suspect(Agent *agent);
/* Does so wherever it is in doubt. False if the engine stopped. */
bool identities_confirm(Explorer *explorer);
