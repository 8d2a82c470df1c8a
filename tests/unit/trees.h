/* Device trees for tests, by way of dtc. */
#ifndef TESTS_UNIT_TREES_H
#define TESTS_UNIT_TREES_H

#include <glob.h>

#include "lib/params/tree.h"

/* Of each, free params.data, which has room to grow to twice its size and 8 KiB. */

/* `root` is the inside of the root node; it may start with /memreserve/ lines. */
struct scanned_params trees_compile(const char *root, uint32_t addr);
struct scanned_params trees_load(const char *path, uint32_t addr);

/* Fails the test unless `tree` is sound and has just what `root` gives, in any order. */
void trees_assert_equal(const void *tree, const char *root);

/* Every DTB of Debian's installer for armhf. */
glob_t trees_of_debian(void);

#define DEBIAN_DTBS INSTALLER_ARMHF "/text/debian-installer/armhf/dtbs/"
#define ONE_CELL "#address-cells = <1>; #size-cells = <1>;"
#define TWO_CELLS "#address-cells = <2>; #size-cells = <2>;"
#define MEMORY(reg) "memory { device_type = \"memory\"; reg = <" reg ">; };"

#endif
