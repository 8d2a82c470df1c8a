/* For rom_place.S, whose registers it shares: reads an ATAG list. */

#define TAG_CORE 0x54410001
#define TAG_MEM 0x54410002
#define TAG_CMDLINE 0x54410009
#define TAG_INITRD2 0x54420005
#define MAX_TAGS 0x8000

/* In: r8 = address. Returns if no ATAG list is there, and else goes on at `walked`. */
walk_if_tags:
    ldr r0, [r8, #4]
    ldr r1, =TAG_CORE
    cmp r0, r1
    movne pc, lr
    mov r6, r8
    add r7, r8, #MAX_TAGS
next_tag:
    ldmia r8, {r0, r5}
    add r4, r8, #8
    sub r1, r7, r8
    sub r2, r0, #1
    cmp r2, r1, lsr #2
    bhs 1f
    add r8, r8, r0, lsl #2
    ldr r2, =TAG_CMDLINE
    cmp r5, r2
    bleq avoid_initrd_arguments
    ldr r2, =TAG_INITRD2
    cmp r5, r2
    bne 2f
    ldmia r4, {r0, r1}
    tst r10, #FIRST_ROUND
    blne avoid_sized
2:  ldr r2, =TAG_MEM
    cmp r5, r2
    ldreq r1, [r4]
    ldreq r0, [r4, #4]
    bleq note_doubtful_bank
    b next_tag
1:  mov r0, r6
    mov r1, r4
    bl avoid
    b walked
