/* ibnetdiscover's format cannot say "unknown", so our export says it in comments. */
#pragma once

#define MARK_INCOMPLETE "# fabscan: part of this fabric could not be read"
#define MARK_NO_LMC "# fabscan: the LMC is not known, and 0 stands for it"

/* It has no escapes either. These give the next node's texts in hex where needed. */
#define MARK_DESCRIPTION "# fabscan: description in hex:"
#define MARK_NAME "# fabscan: mapped name in hex:"
