#include "analysis/list/list.h"

#define LIST_ROW(name) &list_##name,

const List *const lists_all[] = {ALL_LISTS(LIST_ROW) NULL};
