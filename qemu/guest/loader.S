/*
 * Leaves the core as a careless boot loader would, then enters the zImage. Runs at any address.
 * In:  r0-r2 for the zImage, r4 = bits to set in SCTLR, r5 = TTBCR, r6 = page table or 0,
 *      r7 = the zImage; SVC or HYP mode, MMU off.
 * Clobbers r3 and r8.
 */
#define MODE_MASK 0x1f
#define MODE_HYP 0x1a
#define MEMORY_TYPES 0xff00 /* index 0: strongly ordered; index 1: write-back */
#define ALL_DOMAINS_CLIENT 0x55555555

    .arch armv7ve
    mov r8, #0
    mrs r3, cpsr
    and r3, r3, #MODE_MASK
    cmp r3, #MODE_HYP
    mov r3, #MEMORY_TYPES
    beq hyp

    cmp r5, #0
    beq 1f                          /* older cores have no TTBCR */
    mcr p15, 0, r5, c2, c0, 2
    bpl 1f
    mcr p15, 0, r3, c10, c2, 0      /* TTBCR.EAE is set: MAIR0 */
    mcrr p15, 0, r6, r8, c2         /* TTBR0 */
    b 2f
1:  cmp r6, #0
    beq 2f
    mcr p15, 0, r6, c2, c0, 0       /* TTBR0 */
    ldr r3, =ALL_DOMAINS_CLIENT
    mcr p15, 0, r3, c3, c0, 0
2:  mrc p15, 0, r3, c1, c0, 0
    orr r3, r3, r4
    mcr p15, 0, r3, c1, c0, 0
    mov pc, r7

hyp:
    mcr p15, 4, r3, c10, c2, 0      /* HMAIR0 */
    mcr p15, 4, r5, c2, c0, 2       /* HTCR */
    mcrr p15, 4, r6, r8, c2         /* HTTBR */
    mrc p15, 4, r3, c1, c0, 0
    orr r3, r3, r4
    mcr p15, 4, r3, c1, c0, 0
    mov pc, r7
