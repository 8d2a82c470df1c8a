/* Building the list of register writes that lib/image/writes.h describes. */
#ifndef HOST_PACK_WRITES_H
#define HOST_PACK_WRITES_H

#include "host/util/bytes.h"
#include "lib/image/writes.h"

void writes_append(struct bytes *list, const struct sized_write *write);

bool writes_include(struct bytes list, enum occasion occasion);

/* Replaces the writes of one occasion by those that `others` has for it. */
void writes_replace(struct bytes *list, enum occasion occasion, struct bytes others);

#endif
