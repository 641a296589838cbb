#include "src/cli/messages.h"

#include <stdio.h>
#include <string.h>

void print_error(const char *message)
{
    fflush(stdout);
    for (const char *prefix = "fabscan: "; *message; prefix = "  ") {
        const int length = (int)strcspn(message, "\n");
        fprintf(stderr, "%s%.*s\n", prefix, length, message);
        message += length + (message[length] != '\0');
    }
}

void print_notes(Strings *notes)
{
    ARRAY_EACH (char *const, note, *notes)
        print_error(*note);
    strings_free(notes);
}
