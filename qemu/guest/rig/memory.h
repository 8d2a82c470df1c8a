/* The rig's RAM, which starts at 0. The mebibyte below each of these areas is not mapped. */
#ifndef QEMU_GUEST_RIG_MEMORY_H
#define QEMU_GUEST_RIG_MEMORY_H

#define MIB 0x100000
#define STACK_START (2 * MIB)
#define STACK_SIZE (2048 + 192) /* a decoder's due, and the rig's own frames */
#define BUFFERS_START (4 * MIB)
#define BUFFER_SPACING (10 * MIB) /* the batch follows the last buffer */

#endif
