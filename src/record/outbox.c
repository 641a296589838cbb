#include "src/record/outbox.h"

static void add_line(Outbox *outbox, const Event *event)
{
    AUTO_FREE char *line = outbox->format(event);
    text_add(&outbox->lines, "%s", line);
}

void outbox_add(Outbox *outbox, const Event *event)
{
    if (outbox->lines.length < OUTBOX_BYTES_MAX * (event_is_essential(event) ? 2 : 1)) {
        add_line(outbox, event);
        return;
    }
    if (!outbox->dropped++)
        outbox->first_dropped = event->time;
    outbox->last_dropped = event->time;
}

Text outbox_take(Outbox *outbox)
{
    if (outbox->dropped) {
        AUTO(event_free) Event notice =
            event_make(EVENT_FAULT, outbox->first_dropped, outbox->last_dropped, 0, "",
                       "%s since %s %s", counted(outbox->dropped, "event").text,
                       time_label(outbox->first_dropped).text, outbox->fate);
        notice.count = outbox->dropped;
        notice.cause = FAULT_DROPPED;
        add_line(outbox, &notice);
    }
    const Text lines = outbox->lines;
    outbox->lines = (Text){0};
    outbox->dropped = 0;
    return lines;
}
