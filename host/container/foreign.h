/* Files that users may take for a 32-bit ARM kernel. */
#ifndef HOST_CONTAINER_FOREIGN_H
#define HOST_CONTAINER_FOREIGN_H

#include "host/util/bytes.h"

/* Why piggy cannot take the file, if it is one of those; or NULL. */
const char *foreign_refusal(struct span data);

#endif
