#include "report/export/export.h"

Label backslash_quotes(const char *text)
{
    char longer[sizeof(Label) * 2];
    size_t length = 0;
    for (; *text && length + 3 < sizeof(Label); text++) {
        if (*text == '"' || *text == '\\')
            longer[length++] = '\\';
        longer[length++] = *text;
    }
    longer[length] = '\0';
    return label("%s", longer);
}
