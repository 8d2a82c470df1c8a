/* Cortex-A7 as in an Allwinner H3, with an i.MX6UL's or Raspberry Pi 2's smaller L2. */
#include "qemu/meter/core.h"

/* clang-format off */
const struct core core = {
    .timings = {
        [SIMPLE_ALU] = {1, 1, 2, EITHER},    /* hwbug and gcc, down to the branch */
        [ALU] = {1, 1, 2, OLDER},
        [SHIFT] = {1, 1, 2, OLDER},
        [SHIFTED_ALU] = {1, 1, 2, OLDER},
        [VARIABLE_SHIFT] = {1, 1, 2, OLDER},
        [VARIABLE_ALU] = {1, 1, 2, OLDER},
        [SHORT_MULTIPLY] = {1, 3, 3},
        [MULTIPLY] = {1, 3, 3},
        [LONG_MULTIPLY] = {1, 3, 3},
        [DIVIDE] = {10, 12, 12},
        [BRANCH] = {1, 1, 2, EITHER},
        [SYSTEM] = {4, 4, 4},                /* GUESS */
        [MAINTENANCE] = {12, 12, 12},        /* GUESS */
        [VECTOR] = {1, 4, 4},                /* gcc, down to the preload */
        [TO_VECTOR] = {1, 4, 4},
        [FROM_VECTOR] = {1, 2, 3},
        [PRELOAD] = {1, 1, 1, OLDER},
        [LOAD] = {1, 2, 3, OLDER},           /* gcc; 3 by hwbug's early operands */
        [NARROW_LOAD] = {1, 2, 3, OLDER},
        [MULTIPLE_LOAD] = {1, 2, 3},
        [VECTOR_LOAD] = {1, 3, 3},           /* GUESS: gcc has 2 and 4 */
        [STORE] = {1, 0, 0, OLDER},          /* gcc */
        [MULTIPLE_STORE] = {1},
        [VECTOR_STORE] = {1},
    },
    .beat = 8, .split_latency = 0,                                    /* gcc; GUESS */
    .free_scales = 0xf, .scale_busy = 1, .scale_latency = 1,          /* GUESS */
    .counters = 256, .targets = 8, .returns = 8, .mispredict = 8,     /* recalled */
    .ready_targets = 4,                                               /* trm */
    .history_bits = 4, .taken_bubble = 1, .fetch_lead = 2,            /* GUESS */
    .code_cache = {32 * KIB, 2, 32},                                  /* trm */
    .data_cache = {32 * KIB, 4, 64}, .level2 = {256 * KIB, 8, 64},    /* recalled */
    .level2_latency = 11, .ram_latency = 180,                         /* tmb */
    .ram_read_busy = 44, .ram_write_busy = 17,                        /* tmb */
    .line_tail = 6,                                                   /* GUESS */
    .fills = 2, .preloads = 4, .prefetch_depth = 4,                   /* fitted to tmb */
    .write_allocates = true,                                          /* recalled: always */
    .store_slot_size = 16,                                            /* tmb's shuffled fills */
    .store_slots = 4,                                                 /* GUESS */
    .uncached_burst = 8, .uncached_store = 90,                        /* GUESS */
    .page_bits = 20, .micro_tlb_miss = 2,                             /* GUESS */
    .micro_tlb = 10, .main_tlb = 256,                                 /* recalled */
};
/* clang-format on */
