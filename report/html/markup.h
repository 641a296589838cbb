/* Text and tables as HTML. Whatever comes from the fabric or the user goes through here. */
#pragma once

#include "analysis/table/table.h"

#include <stdio.h>

/* A browser lays out only what is unfolded. */
#define UNFOLDED_INVENTORY 150
#define UNFOLDED_RESULTS 2000

/* All up to the start of the body. */
void html_head(FILE *out, const char *title);
/* Safe between tags, and within an attribute in double quotes. */
void html_text(FILE *out, const char *text);
void html_element(FILE *out, const char *tag, const char *text);
/* The columns that have titles. It starts folded if it has more rows than the limit. */
void html_table(FILE *out, const Table *table, const char *caption, size_t unfolded_limit);
