/* Text files line by line, however they were saved. Every parser reads through here, so each
 * sees clean UTF-8: no BOM, UTF-16, Windows-1252, CR, no-break space or terminal escape. */
#pragma once

#include "base/input.h"

typedef struct {
    const char *file;
    uint32_t number;
    char *text;      /* trimmed; the handler may change it, but not keep it */
    bool indented;   /* blanks were trimmed from its start */
    bool terminated; /* false for a last line without a line end */
    bool had_return; /* it ended in CR or CRLF */
} Line;

/* Returning false stops the reading; "FILE:LINE: " is then put before the error. */
typedef bool LineHandler(void *context, const Line *line, Error *error);

typedef enum { LINES_READ, LINES_NOT_TEXT, LINES_FAILED } LinesResult;

LinesResult lines_read(Input *input, LineHandler *handler, void *context, Error *error);
/* For a log. Each run of zeros, as a power cut leaves, reads as a question mark, and a line over
 * the limit is cut short. */
LinesResult lines_read_past_zeros(Input *input, LineHandler *handler, void *context, Error *error);
/* For the small files that people write: plans, name maps, thresholds. */
bool lines_read_config(const char *path, LineHandler *handler, void *context, Error *error);

/* Turns the dashes and quotes of word processors into ASCII, in place. */
void line_normalize_punctuation(char *text);
/* Ends the text at the first of `markers` that stands outside double quotes, and trims it. */
char *line_strip_comment(char *text, const char *markers);
