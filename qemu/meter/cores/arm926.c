/* ARM926EJ-S as in an AT91SAM9G20 or i.MX28, with the bus at a third of the clock. */
#include "qemu/meter/core.h"

/* clang-format off */
const struct core core = {
    .timings = {
        [SIMPLE_ALU] = {1, 1, 1},     /* gcc, down to the long multiply */
        [ALU] = {1, 1, 1},
        [SHIFT] = {1, 1, 1},
        [SHIFTED_ALU] = {1, 1, 1},
        [VARIABLE_SHIFT] = {2, 2, 2},
        [VARIABLE_ALU] = {2, 2, 2},
        [SHORT_MULTIPLY] = {1, 2, 2},
        [MULTIPLY] = {2, 3, 3},
        [LONG_MULTIPLY] = {3, 4, 4},
        [BRANCH] = {1, 1, 1},
        [SYSTEM] = {2, 2, 2},         /* GUESS */
        [MAINTENANCE] = {4, 4, 4},    /* GUESS */
        [PRELOAD] = {1, 1, 1},
        [LOAD] = {1, 2, 2},           /* trm */
        [NARROW_LOAD] = {1, 3, 3},    /* trm: DDI 0165B. 0214B has 2 if used at once */
        [MULTIPLE_LOAD] = {1, 2, 2},  /* gcc */
        [STORE] = {1},
        [MULTIPLE_STORE] = {1},
    },
    .beat = 4,
    .free_scales = 1 << 0, .scale_busy = 1, .scale_latency = 1, /* trm, gcc */
    .mispredict = 2,                                            /* trm */
    .code_cache = {16 * KIB, 4, 32}, .data_cache = {16 * KIB, 4, 32},
    .ram_latency = 36, .line_tail = 21,                         /* GUESS: 12 + 7 bus cycles */
    .ram_read_busy = 57, .ram_write_busy = 33,                  /* GUESS */
    .fills = 1,
    .store_slots = 4,                                           /* recalled: four addresses */
    .store_busy = 6, .store_word_busy = 3,                      /* GUESS */
    .uncached_burst = 16, .uncached_store = 15,                 /* GUESS */
    .page_bits = 20, .micro_tlb = 8, .main_tlb = 64,            /* recalled */
    .micro_tlb_miss = 2,                                        /* GUESS */
};
/* clang-format on */
