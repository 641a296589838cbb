/* Takes the actions through their steps, and works out the exit status from all of them. */
#pragma once

#include "src/command.h"

/* Returns the exit status, having said what went wrong. */
int execute(const Command *command);
