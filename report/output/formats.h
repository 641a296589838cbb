/* Every output format. A file in formats/ defines each. */
#pragma once

#include "report/output/output.h"

extern const Format format_text, format_json, format_csv;

/* It ends with NULL. */
extern const Format *const formats_all[];
