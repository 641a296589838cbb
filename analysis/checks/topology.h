/* What the summary shares with the `topology` area. */
#pragma once

#include "topo/shape/shape.h"

#include <jansson.h>

json_t *shape_json(const Shape *shape);
