/* Values that several reports have. */
#pragma once

#include "analysis/audit/audit.h"

#include <jansson.h>

/* Their names. */
json_t *areas_json(Areas areas);
json_t *sentences_json(const Strings *sentences);
