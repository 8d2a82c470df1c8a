/* ATAG lists as words, with the numbers of the kernel's asm/setup.h. */
#ifndef TESTS_UNIT_TAGS_H
#define TESTS_UNIT_TAGS_H

#define TAG_CORE 5, 0x54410001, 1, 4096, 0
#define TAG_EMPTY_CORE 2, 0x54410001
#define TAG_MEM(start, size) 4, 0x54410002, size, start
#define TAG_SERIAL(high, low) 4, 0x54410006, low, high
#define TAG_REVISION 3, 0x54410007, 42
#define TAG_CMDLINE_AB 3, 0x54410009, 'a' | ' ' << 8 | 'b' << 16
#define TAG_INITRD(start, size) 4, 0x54420005, start, size
#define TAG_END 0, 0

#endif
