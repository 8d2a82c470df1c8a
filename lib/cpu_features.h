/* What the core that is running may do. Assembly includes this file too. */
#ifndef LIB_CPU_FEATURES_H
#define LIB_CPU_FEATURES_H

/* With none of these, code must be plain ARMv4, and the caches may be off. */
#define FEATURE_V5 1        /* ARMv5TE: CLZ, LDRD, BLX */
#define FEATURE_UNALIGNED 2 /* ARMv6, MMU on: its instructions, and unaligned LDR, STR and LDRH */
#define FEATURE_V7 4        /* ARMv7-A: UBFX, MOVW, RBIT, but no divide */
#define FEATURE_NEON 8      /* enabled; d8-d15 need not be preserved */
/* PLD may be used: ARMv5TE and later, but for cores that it can hang. NEON implies it. */
#define FEATURE_PRELOAD 16
/* An ARMv7 core whose misses in the L1 cache go all the way to RAM. Implies FEATURE_PRELOAD. */
#define FEATURE_ONE_CACHE_LEVEL 32

#endif
