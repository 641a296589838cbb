#include "mad/discover/progress.h"

void progress_begin(Progress *progress, const char *subject, size_t total)
{
    progress->total = (unsigned)total;
    progress->done = 0;
    progress->subject = subject;
}

Label progress_label(const Progress *progress)
{
    const uint64_t done = progress->done, total = progress->total;
    const char *subject = progress->subject;
    if (!subject)
        return label("discovering, %s", counted(done, "node").text);
    return label("reading %s, %u%%", subject, (unsigned)(MIN(done, total) * 100 / MAX(total, 1)));
}
