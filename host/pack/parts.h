/* Which of the stub's parts (lib/image/part.h) an image uses. */
#ifndef HOST_PACK_PARTS_H
#define HOST_PACK_PARTS_H

#include "host/pack/assemble.h"

/* Links the codec's stub without the parts that this image does not use. */
bool parts_link_stub(const struct recipe *recipe, struct stub *stub);

#endif
