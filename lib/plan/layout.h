/* What is where when the stub starts: the planner's input, and the steps that fill it in. */
#ifndef LIB_PLAN_LAYOUT_H
#define LIB_PLAN_LAYOUT_H

#include "lib/image/format.h"
#include "lib/plan/range.h"

enum {
    /* The base is where the kernel's RAM starts. Off a multiple of this, the kernel hangs. */
    BASE_ALIGNMENT = 2 << 20,
    /* By Linux's rule, the base is the load address rounded down to this. */
    LOAD_WINDOW = 128 << 20,
    /* 20 KiB: an LPAE kernel builds its first page tables just below itself. */
    FIRST_TABLES_SIZE = 0x5000,
    /* The work area is this much for page tables, stack and command line, then the stub. */
    WORK_AREA_OVERHEAD = 28 << 10,
    WORK_AREA_ALIGNMENT = 16 << 10,
    DEFAULT_LOWMEM_SIZE = 768 << 20, /* with PAGE_OFFSET at 0xc0000000 */
    LOWMEM_STEP = 256 << 20,
    TREE_ALIGNMENT = 8,
    ATAGS_ALIGNMENT = 4,
};

/* What the stub may have to move. "Params" are the device tree or ATAG list for the kernel. */
enum object { OBJECT_PARAMS, OBJECT_INITRD, OBJECT_PAYLOAD, OBJECT_COUNT };

struct layout {
    uint32_t base; /* the kernel's PHYS_OFFSET */
    uint32_t lowmem_size;
    uint32_t zreladdr;
    uint32_t image_size;
    uint32_t bss_size;
    uint32_t lead;
    uint32_t workspace_size;
    uint32_t work_area_size;

    struct range stub;       /* the file up to the payload; from ROM, the copy of that */
    struct range superseded; /* the loader's params, when an appended tree takes their place */
    struct range objects[OBJECT_COUNT];
    uint32_t params_alignment;
    uint32_t params_growth;
    uint32_t params_growth_if_initrd_moves;
    bool params_should_leave; /* a tree after the file would pass for appended at the next boot */

    bool has_map;
    struct range reservation_in_kernel; /* the last one that gave way to it */
    struct range_set ram;               /* what Linux can read */
    struct range_set free;              /* the part of that which nobody has reserved */
};

enum base_rule {
    BASE_FROM_LOAD_ADDRESS, /* with ATAGs */
    /* The same, unless the zImage is in RAM and neither that base nor its zreladdr is. */
    BASE_NEAR_RAM,
    BASE_INSIDE_RAM,      /* from the load address if that gives RAM, else as below */
    BASE_AT_START_OF_RAM, /* a crash kernel's linux,usable-memory-range */
};

enum reservation { RESERVED, RESERVED_NO_MAP, RESERVED_REUSABLE };

/* The kernel's base where no device tree says otherwise. */
uint32_t layout_default_base(const struct piggy_header *header, uint32_t load_addr);

/* First: the image at load_addr, and zreladdr by Linux's rule. `banks` may be empty. */
void layout_start(struct layout *layout, const struct piggy_header *header, uint32_t load_addr,
                  const struct range_set *banks, enum base_rule rule);

/* Chooses the base and zreladdr anew. */
void layout_place_kernel(struct layout *layout, const struct piggy_header *header,
                         const struct range_set *banks, enum base_rule rule);

/* Replaces the RAM banks, and forgets the reservations. */
void layout_set_ram(struct layout *layout, const struct range_set *banks);

/* As with Linux's wrapper, the kernel goes to its place even if that is reserved. */
void layout_reserve(struct layout *layout, struct range range, enum reservation kind);

/* The Image and the decoder's slack. */
struct range layout_output(const struct layout *layout);

/* That and the bss. */
struct range layout_kernel(const struct layout *layout);

#endif
