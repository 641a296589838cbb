#include "src/actions/actions.h"

#define ACTION_DECLARATION(NAME, name) extern const Action action_##name;
#define ACTION_ROW(NAME, name) [DO_##NAME] = &action_##name,

ALL_ACTIONS(ACTION_DECLARATION)

const Action *const actions_all[ACTION_COUNT] = {ALL_ACTIONS(ACTION_ROW)};
