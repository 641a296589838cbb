/* The findings about one standby. Its port is their subject, and their hosts are those that a
 * takeover would affect. */
#pragma once

#include "analysis/failover/takeover.h"

extern const Rule rule_failover_renumbers, rule_failover_prefix, rule_failover_partitions,
    rule_failover_keys, rule_failover_reroutes, rule_failover_settings, rule_failover_cache_stale;

/* The finding's count is that of the ports, which may be NULL. */
Finding *takeover_finding_add(Audit *audit, const Rule *rule, const Takeover *takeover,
                              const Indices *ports, Describe *describe);

void report_new_addresses(const Takeover *takeover, Audit *audit);
void report_stale_cache(const Takeover *takeover, SmRef master, Audit *audit);
void report_new_pkeys(const Takeover *takeover, Audit *audit);
void report_other_settings(const Takeover *takeover, SmRef master, Audit *audit);
