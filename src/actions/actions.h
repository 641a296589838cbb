/* Every action. */
#pragma once

#include "src/cli/action.h"

/* In the order of their reports. A file in actions/ defines each `action_NAME`. */
// clang-format off
#define ALL_ACTIONS(ACTION) \
    ACTION(SAVE, save) \
    ACTION(INIT_SITE, init_site) \
    ACTION(EXPLAIN, explain) \
    ACTION(SUMMARY, summary) \
    ACTION(LIST, list) \
    ACTION(SHOW, show) \
    ACTION(LOCAL, local) \
    ACTION(CHECK, check) \
    ACTION(CHECK_LOCAL, check_local) \
    ACTION(TRACE, trace) \
    ACTION(BANDWIDTH, bandwidth) \
    ACTION(IMPACT, impact) \
    ACTION(DIFF, diff) \
    ACTION(POSTMORTEM, postmortem) \
    ACTION(TREND, trend) \
    ACTION(SELFTEST, selftest) \
    ACTION(EXPORT, export) \
    ACTION(BROWSE, browse) \
    ACTION(RECORD, record)
// clang-format on

#define ACTION_NUMBER(NAME, name) DO_##NAME,
enum { ALL_ACTIONS(ACTION_NUMBER) ACTION_COUNT };

extern const Action *const actions_all[ACTION_COUNT];
