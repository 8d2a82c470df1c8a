#include "host/kernel/write_through.h"

#include <string.h>

/* Such a kernel sets the core's override bit that forces write-through, as it sets the core up. */
bool image_avoids_write_back(struct span image)
{
    static const uint8_t forces_write_through[] = {
        0x04, 0x00, 0xa0, 0xe3, /* mov r0, #4 */
        0x10, 0x0f, 0xef, 0xee, /* mcr p15, 7, r0, c15, c0, 0 */
    };

    return span_contains(image, forces_write_through, sizeof forces_write_through);
}
