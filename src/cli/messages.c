#include "src/cli/messages.h"

#include <stdio.h>
#include <string.h>

#include "topo/model/anonymizer.h"

void print_error(const char *format, ...)
{
    AUTO(text_free) Text text = {0};
    TEXT_ADD_ARGUMENTS(&text, format);
    fflush(stdout);
    for (const char *prefix = "fabscan: ", *message = text_of(&text); *message; prefix = "  ") {
        const int length = (int)strcspn(message, "\n");
        fprintf(stderr, "%s%.*s\n", prefix, length, message);
        message += length + (message[length] != '\0');
    }
}

void print_notes(Strings *notes)
{
    ARRAY_EACH (char *const, note, *notes)
        print_error("%s", *note);
    strings_free(notes);
}

void print_mapping_note(const char *path)
{
    AUTO_FREE char *mapping = anonymizer_mapping_path(path);
    print_error("%s is anonymized. Keep %s to yourself: it has the real names", path, mapping);
}
