/* What the rows of the command line say about themselves. */
#pragma once

#include <stdio.h>

void print_help(FILE *stream);
/* A line for each word that the option takes. `name` has no dashes. */
void print_choices(FILE *stream, const char *name);
