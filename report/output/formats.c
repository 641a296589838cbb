#include "report/output/output.h"

const Format *const formats_all[] = {&format_text, &format_json, &format_csv, &format_hostlist,
                                     NULL};
