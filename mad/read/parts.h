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
