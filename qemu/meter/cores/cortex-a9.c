/* Cortex-A9 as in an i.MX6 or Zynq, with the PL310 and the prefetcher off, as after a reset. */
#include "qemu/meter/core.h"

/* clang-format off */
const struct core core = {
    .timings = {
        [SIMPLE_ALU] = {1, 1, 1, EITHER},     /* gcc, down to the branch */
        [ALU] = {1, 1, 1, EITHER},
        [SHIFT] = {1, 1, 1, EITHER},
        [SHIFTED_ALU] = {1, 2, 2, EITHER},
        [VARIABLE_SHIFT] = {1, 2, 2, EITHER}, /* recalled: a cycle more than gcc has */
        [VARIABLE_ALU] = {1, 3, 3, EITHER},   /* likewise */
        [SHORT_MULTIPLY] = {1, 3, 3, EITHER},
        [MULTIPLY] = {2, 4, 4, EITHER},
        [LONG_MULTIPLY] = {3, 5, 5, EITHER},
        [BRANCH] = {1, 1, 1, EITHER},
        [SYSTEM] = {4, 4, 4},                 /* GUESS */
        [MAINTENANCE] = {8, 8, 8},            /* GUESS */
        [VECTOR] = {1, 3, 3, EITHER},         /* GUESS, and the next two */
        [TO_VECTOR] = {1, 3, 3, EITHER},
        [FROM_VECTOR] = {3, 12, 12, EITHER},
        [PRELOAD] = {1, 1, 1, EITHER},
        [LOAD] = {1, 3, 4, EITHER},           /* gcc, 7cpu */
        [NARROW_LOAD] = {2, 4, 5, EITHER},    /* trm B.3: one more of each */
        [MULTIPLE_LOAD] = {1, 3, 4, EITHER},
        [VECTOR_LOAD] = {1, 3, 3, EITHER},    /* GUESS */
        [STORE] = {1, 1, 1, EITHER},
        [MULTIPLE_STORE] = {1, 1, 1, EITHER},
        [VECTOR_STORE] = {1, 1, 1, EITHER},
    },
    .window = 24,                                                     /* GUESS */
    .beat = 8, .split_latency = 5,                                    /* trm; 7cpu */
    .free_scales = 1 << 0 | 1 << 2, .scale_latency = 1,               /* trm */
    .counters = 4096, .targets = 512, .returns = 8,                   /* 7cpu */
    .mispredict = 11,                                                 /* recalled */
    .history_bits = 8, .taken_bubble = 1, .fetch_lead = 2,            /* GUESS */
    .code_cache = {32 * KIB, 4, 32}, .data_cache = {32 * KIB, 4, 32}, /* 7cpu */
    .ram_latency = 120,                                               /* 7cpu: 110 ns + GUESS */
    .line_tail = 4, .ram_read_busy = 24, .ram_write_busy = 12,        /* GUESS */
    .fills = 2,                                                       /* 7cpu */
    .preloads = 4,                                                    /* GUESS */
    .write_allocates = true,                                          /* recalled: always */
    .store_slots = 2, .store_slot_size = 32,                          /* GUESS */
    .uncached_burst = 8, .uncached_store = 60,                        /* GUESS */
    .page_bits = 20, .micro_tlb = 32, .main_tlb = 128, .micro_tlb_miss = 7, /* 7cpu */
};
/* clang-format on */
