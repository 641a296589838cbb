#pragma once

#include "analysis/findings/area.h"

/* The checks of the `sm` area, for another that rests on them. */
void check_sms(const Fabric *fabric, Audit *audit);
