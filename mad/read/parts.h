/* The readers of a fabric's optional parts, each in the file of its name. False means that the
 * engine stopped. */
#pragma once

#include "mad/discover/explorer.h"

bool read_counters(Explorer *explorer);
bool read_multicast(Explorer *explorer);
/* Each node's firmware, and what it says of its features and its special ports. */
bool read_firmware(Explorer *explorer);
/* Each port's error correction, bit errors and module. It follows read_firmware, which finds the
 * nodes that offer their registers. */
bool read_phy(Explorer *explorer);
/* Where the routes have a cycle: the service levels of the paths across it from the SA, and the
 * SL-to-VL maps on their way. Otherwise it sends nothing. */
bool read_lanes(Explorer *explorer);
/* It only queues the queries, so that a hung SM's timeouts pass while the tables are read. */
bool ask_sms(Explorer *explorer);
/* The P_Key table of every end port, and of every switch port that faces one. */
bool read_partitions(Explorer *explorer);
/* Only those of a trace's ends, and of what is shown. The fabric does not then hold the part. */
bool has_named_partitions(const ScanRequest *request);
bool read_named_partitions(Explorer *explorer);

/* SwitchInfo, where the readers of tables find their sizes: of every switch, unless that has been
 * done. */
bool read_switch_info(Explorer *explorer);
/* Queues the query for one. */
void ask_switch_info(Agent *agent);

/* The unicast tables, as far as the request says. */
bool read_routes(Explorer *explorer);
/* The blocks that hold a LID which some port owns. */
bool read_owned_routes(Explorer *explorer);
/* Only the blocks on the request's trace, there and back. */
bool has_traced_routes(const ScanRequest *request);
bool read_traced_routes(Explorer *explorer);

/* Reads what one switch needs to route the LID, also before the fabric is assembled. False if the
 * entry is still unread. */
bool read_entry(Agent *agent, uint32_t lid);

/* readers.c: the parts that the request names, and what they need. */
bool readers_run(Explorer *explorer);
