/* Writes names in Slurm's short form: cn001, cn002 and cn003 become cn[001-003]. */
#pragma once

#include "base/array.h"
#include "base/text.h"
#include "topo/model/hosts.h"

/* Sorts the names, and adds each once. */
void hostlist_add(Text *text, Strings *names);
/* The same for the named ones among the first `count` hosts. Returns how many those are. */
size_t hostlist_add_hosts(Text *text, const HostSet *hosts, size_t count);
/* For a sentence: "cn[009-016]", or "cn[001-200] and 56 more" if that is long. The set has been
 * normalized. */
Label hosts_label(const HostSet *hosts);
