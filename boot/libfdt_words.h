/*
 * Comes before each of libfdt's sources. libfdt reads a tree's header a byte at a time, and does so
 * for every tag that it passes. Our trees are word-aligned, and without caches each load goes to
 * RAM.
 */
#include <libfdt.h>

#undef fdt_get_header
#define fdt_get_header(fdt, field) __builtin_bswap32(((const struct fdt_header *)(fdt))->field)
