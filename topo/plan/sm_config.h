/* The options of one OpenSM, as its opensm.conf sets them. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "topo/plan/sm_options.h"

typedef struct {
    char *name;
    char *value; /* printable. A number is in decimal, and a boolean is TRUE or FALSE */
    uint32_t line;
} SmSetting;

typedef struct {
    char *file; /* printable */
    ARRAY(SmSetting) settings;
    Map by_name;
} SmConfig;

/* A NULL value restores the default. */
void sm_config_set(SmConfig *config, const char *name, const char *value, uint32_t line);
void sm_config_free(SmConfig *config);

/* What is in effect: the file's value, or else the default, which may be NULL. */
const char *sm_config_text(const SmConfig *config, const char *name);
uint64_t sm_config_number(const SmConfig *config, const char *name);
bool sm_config_flag(const SmConfig *config, const char *name);
/* 0 if the file does not set it. */
uint32_t sm_config_line(const SmConfig *config, const char *name);
bool sm_config_uses(const SmConfig *config, const SmOption *option);
/* "FILE:12", or "OpenSM's default". */
Label sm_config_place(const SmConfig *config, const char *name);
