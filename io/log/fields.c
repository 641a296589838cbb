#include "io/log/fields.h"

#include "base/parse.h"
#include "topo/model/fabric.h"

#include <arpa/inet.h>
#include <string.h>

#define GUID_DIGITS_MIN 6 /* some are printed without their leading zeros */

const char *field_after(const char *text, const char *words)
{
    const char *at = strstr(text, words);
    return at ? at + strlen(words) : "";
}

void field_copy(char *to, size_t size, const char *from, size_t length)
{
    length = MIN(length, size - 1);
    memcpy(to, from, length);
    to[length] = '\0';
}

uint16_t field_lid(const char *at)
{
    uint64_t lid;
    return take_decimal(&at, LID_MAX, &lid) ? (uint16_t)lid : 0;
}

uint8_t field_port(const char *at)
{
    uint64_t port;
    return take_decimal(&at, PORT_NUMBER_MAX, &port) ? (uint8_t)port : 0;
}

uint64_t field_guid(const char *at)
{
    uint64_t guid;
    return take_hex(&at, UINT64_MAX, &guid) ? guid : 0;
}

uint64_t field_guid_in_gid(const char *at)
{
    char text[INET6_ADDRSTRLEN];
    uint8_t gid[16];
    uint64_t guid = 0;
    field_copy(text, sizeof text, at, strcspn(at, " ,"));
    if (inet_pton(AF_INET6, text, gid) != 1)
        return 0;
    for (size_t i = sizeof guid; i < sizeof gid; i++)
        guid = guid << 8 | gid[i];
    return guid;
}

const char *field_find_guid(const char *text)
{
    static const char *const nouns[] = {"guid", "port", "node", "switch"};
    for (const char *at = text; (at = strstr(at, "0x")); at++) {
        const char *end = at;
        while (end > text && (end[-1] == ' ' || end[-1] == ':'))
            end--;
        for (size_t i = 0; i < COUNT_OF(nouns); i++) {
            const size_t length = strlen(nouns[i]);
            if ((size_t)(end - text) >= length && !strncasecmp(end - length, nouns[i], length) &&
                strspn(at + 2, "0123456789abcdef") >= GUID_DIGITS_MIN)
                return at;
        }
    }
    return "";
}
