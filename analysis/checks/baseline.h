#pragma once

#include "analysis/findings/finding.h"

/* --check-local reports it too. */
extern const Rule rule_link_moved;
