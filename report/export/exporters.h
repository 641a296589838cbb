/* Every format of --export. */
#pragma once

#include "report/export/export.h"

/* It ends with a row that has no name. */
extern const Exporter exporters_all[];
