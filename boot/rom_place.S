/*
 * The entry of an image that runs from ROM: finds RAM for a copy of the stub, and enters the copy.
 *
 * No byte of RAM is known to be free yet, so this has no stack and stores nothing. A pass goes
 * through all that the loader passed, with one place in mind: ROM_COPY_SIZE bytes, at first at
 * zreladdr. If something lies there, the next pass tries the page after it. The search makes no
 * choice between sources, as the survey will: whatever might be an initrd is avoided. If
 * that leaves no place, then an initrd is stale or the planner will refuse, and a second round of
 * passes heeds none.
 *
 *   sp    r1 as the loader set it       r9    the distance up to the nearest bank, modulo 2^32:
 *   r12   r2 as the loader set it             0 if the place is in one, -1 if none is known
 *   r11   the place                     r8    the next token or tag
 *   r10   state, as below               r7    the end of the tree or list
 *   r5    one end of a tree's initrd    r6    the tree's strings, or the start of the list
 */
#include "boot/cpu/arm.h"
#include "boot/rom.h"

/* The state: these flags, the passes that are left in bits 8-13, and the node's depth above. */
#define OUTSIDE_KERNEL 0x01 /* the place is; inside, reservations give way as they do to Linux */
#define IN_APPENDED 0x02
#define WIDE_ADDRESSES 0x04
#define WIDE_SIZES 0x08
#define IN_ROOT 0x10
#define IN_CHOSEN 0x20
#define IN_MEMORY 0x40
#define IN_RESERVED 0x80
#define NODE_KINDS 0xf0
#define ONE_PASS 0x100
#define PASSES_OF_ROUND 0x1f00
#define FIRST_ROUND 0x2000
#define PASSES (FIRST_ROUND | PASSES_OF_ROUND)
#define ONE_LEVEL 0x10000

#define USUAL_TAGS 0x100

.macro address_of result, symbol
    ldr \result, .Ldistance\@
    add \result, pc, \result
    b .Lafter\@
.Ldistance\@:
    .word \symbol - .Ldistance\@
.Lafter\@:
.endm

/* Starts another pass if r0 to r1 overlaps the place. Clobbers r2. */
.macro avoid_range
    add r2, r11, #ROM_COPY_SIZE
    cmp r0, r2
    cmplo r0, r1
    cmplo r11, r1
    blo move_on
.endm

    .syntax unified
    .section .text.part.rom.0, "ax"
    .balign 4

/* In: r1 and r2 for the kernel. Goes on at entry_in_ram of the copy, with the same r1 and r2. */
FUNCTION(rom_entry)
    mov sp, r1
    mov r12, r2
    mov r10, #PASSES
start_round:
    bl locate
    ldr r11, [r4, #DESCRIPTOR_ZRELADDR]
    cmp r10, #0
    bmi found /* nothing better, after both rounds */
    b start_pass

/* In: r1 = the lowest address that may be free. */
move_on:
    and r10, r10, #PASSES
    cmn r1, #2 * ROM_COPY_SIZE
    biccs r10, r10, #PASSES_OF_ROUND
    tst r10, #PASSES_OF_ROUND
    sub r10, r10, #ONE_PASS
    beq start_round
    sub r11, r1, #1
    mov r11, r11, lsr #12
    add r11, r11, #1
    mov r11, r11, lsl #12

start_pass:
    bl locate
    mvn r9, #0
    ldr r0, [r4, #DESCRIPTOR_ZRELADDR]
    ldr r1, [r4, #DESCRIPTOR_IMAGE_SIZE]
    ldr r2, [r3, #HEADER_BSS_SIZE]
    add r1, r1, r2
    sub r0, r11, r0
    adds r0, r0, #ROM_COPY_SIZE
    cmpcc r0, r1
    orrcs r10, r10, #OUTSIDE_KERNEL
    /* A loader may have copied the file to RAM. */
    mov r0, r3
    mov r1, r8
    bl avoid
    /* The packed command line is among the settings. A damaged offset must not lead far. */
    ldrh r8, [r4, #DESCRIPTOR_OVERLAY_OFFSET]
    add r8, r3, r8
    add r4, r4, #DESCRIPTOR_SIZE
    bl avoid_initrd_arguments

    movs r8, r12
    beq 1f
    tst r8, #3
    bleq walk_if_tree
    tst r8, #3
    bleq walk_if_tags
1:  bl locate
    ldr r8, [r4, #DESCRIPTOR_ZRELADDR]
    ldr r0, [r3, #HEADER_TEXT_OFFSET]
    sub r8, r8, r0
    add r8, r8, #USUAL_TAGS
    bl walk_if_tags

walked:
    tst r10, #IN_APPENDED
    bne end_pass
    orr r10, r10, #IN_APPENDED
    bl locate
    ldr r0, [r4, #DESCRIPTOR_FLAGS]
    ldr r1, [r4, #DESCRIPTOR_DTB_SIZE]
    mvn r0, r0
    and r0, r0, #IGNORES_TRAILING_DTB
    orrs r0, r0, r1
    blne walk_if_tree
end_pass:
    add r1, r11, r9
    cmp r9, #0
    cmnne r9, #1
    bne move_on

found:
    mov r5, sp
    mov r6, r12
    bl locate
    sub r7, r11, r3
    address_of r0, current_boot
    add r0, r0, r7
    bic sp, r0, #7
    mov r0, r11
    bl rom_copy_stub
    mov r1, r5
    mov r2, r6
    address_of r0, entry_in_ram
    add pc, r0, r7

/* Out: r3 = the header, r4 = the descriptor, r8 = the file's end. Clobbers r0. */
locate:
    address_of r3, _start
    address_of r4, piggy_data
    ldr r0, [r3, #HEADER_START]
    ldr r8, [r3, #HEADER_END]
    sub r8, r8, r0
    add r8, r3, r8
    mov pc, lr

/* In: r0 = start, r1 = size, or for `avoid` the end. Clobbers r1 and r2, if it returns. */
avoid_sized:
    add r1, r0, r1
avoid:
    avoid_range
    mov pc, lr

/*
 * Tags and appended trees may misdescribe RAM, so they count only where zreladdr says nothing.
 * In: r0 = start, r1 = size. Updates r9. Clobbers r0-r2.
 */
note_doubtful_bank:
    tst r10, #OUTSIDE_KERNEL
    moveq pc, lr
note_bank:
    subs r1, r1, #ROM_COPY_SIZE
    movlo pc, lr
    sub r2, r11, r0
    cmp r2, r1
    movls r9, #0
    sub r0, r0, r11
    cmp r0, r9
    movlo r9, r0
    mov pc, lr

/* The readers of what a loader passed. They share the macros above, and one literal pool. */
#include "boot/rom_place_cmdline.inc"
#include "boot/rom_place_tags.inc"
#include "boot/rom_place_tree.inc"
    .ltorg
