#include "mad/engine/transport.h"

#include <unistd.h>

Label transport_host(const Transport *transport)
{
    char name[sizeof transport->host] = "";
    if (transport->is_replay)
        return label("%s", transport->host);
    gethostname(name, sizeof name - 1);
    Label printable;
    TEXT_COPY_PRINTABLE(printable.text, name);
    return printable;
}

Millis transport_time(Transport *transport)
{
    return transport->is_replay ? (Millis)(transport->now_us(transport) / 1000) : clock_wall();
}
