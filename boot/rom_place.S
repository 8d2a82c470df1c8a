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

/* A tree's words, as a little-endian load gives them. */
#define TREE_MAGIC 0xedfe0dd0
#define BEGIN_NODE 0x01000000
#define END_NODE 0x02000000
#define PROPERTY 0x03000000
#define NOP 0x04000000
#define TWO_CELLS 0x02000000
#define MAX_TREE 0x400000

#define TAG_CORE 0x54410001
#define TAG_MEM 0x54410002
#define TAG_CMDLINE 0x54410009
#define TAG_INITRD2 0x54420005
#define MAX_TAGS 0x8000
#define USUAL_TAGS 0x100

#define NAME_SIZE 20

.macro swap_bytes value, scratch
    eor \scratch, \value, \value, ror #16
    bic \scratch, \scratch, #0xff0000
    mov \value, \value, ror #8
    eor \value, \value, \scratch, lsr #8
.endm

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

/* A row of a table for look_up. */
.macro name text, handler
.Lrow\@:
    .ascii "\text"
    .space NAME_SIZE - (. - .Lrow\@)
    b \handler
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

/* Avoids each initrd=ADDR,SIZE and initrdmem=ADDR,SIZE. In: r4 to r8 = text. Clobbers r0-r4. */
avoid_initrd_arguments:
    tst r10, #FIRST_ROUND
    moveq pc, lr
    mov r0, #0 /* the last four characters */
1:  cmp r4, r8
    movhs pc, lr
    ldrb r2, [r4], #1
    cmp r2, #'='
    orrne r0, r2, r0, lsl #8
    bne 1b
    ldr r1, =('i' << 24 | 't' << 16 | 'r' << 8 | 'd')
    cmp r0, r1
    ldrne r1, =('d' << 24 | 'm' << 16 | 'e' << 8 | 'm')
    cmpne r0, r1
    bne avoid_initrd_arguments
    ldrb r2, [r4]
    cmp r2, #0x22 /* a double quote */
    addeq r4, r4, #1
    mvn r0, #0 /* the number before this one */
number:
    mov r1, #0
    mov r3, #10
    ldrb r2, [r4]
    cmp r2, #'0'
    bne digit
    mov r3, #8
    ldrb r2, [r4, #1]
    orr r2, r2, #0x20
    cmp r2, #'x'
    moveq r3, #16
    addeq r4, r4, #2
digit:
    ldrb r2, [r4]
    sub r2, r2, #'0'
    cmp r2, #9
    bls 2f
    ldrb r2, [r4]
    orr r2, r2, #0x20
    subs r2, r2, #'a'
    addhs r2, r2, #10
2:  cmp r2, r3
    mlalo r1, r3, r1, r2
    addlo r4, r4, #1
    blo digit
    mov r3, #0
    cmp r2, #'k' - 'a' + 10
    moveq r3, #10
    cmp r2, #'m' - 'a' + 10
    moveq r3, #20
    cmp r2, #'g' - 'a' + 10
    moveq r3, #30
    cmp r3, #0
    addne r4, r4, #1
    mov r3, r1, lsl r3
    add r1, r0, r3
    avoid_range
    mov r0, r3
    ldrb r2, [r4]
    cmp r2, #','
    bne avoid_initrd_arguments
    add r4, r4, #1
    b number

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

/* In: r8 = address. Returns if no tree is there, and else goes on at `walked`. */
walk_if_tree:
    ldr r0, [r8]
    ldr r1, =TREE_MAGIC
    cmp r0, r1
    movne pc, lr
    ldmib r8, {r1, r3, r6, r7} /* the size; the offsets of structure, strings and reservations */
    ldr r4, [r8, #32]          /* the strings' size, which the first may fail to include */
    .irp value, r1, r3, r4, r6, r7
    swap_bytes \value, r2
    .endr
    add r4, r6, r4
    cmp r1, r4
    movlo r1, r4
    cmp r1, #MAX_TREE
    movhi r1, #MAX_TREE
    mov r0, r8
    bl avoid_sized
    sub r0, r1, r8
    cmp r3, r0
    cmpls r6, r0
    cmpls r7, r0
    bhi walked
    orr r0, r3, r7
    tst r0, #3
    bne walked
    add r4, r8, r7
    add r6, r8, r6
    add r8, r8, r3
    mov r7, r1
    mvn r5, #0
    and r0, r10, #OUTSIDE_KERNEL | IN_APPENDED
    and r10, r10, #PASSES
    orr r10, r10, r0
    orr r10, r10, #IN_ROOT
next_reservation:
    tst r10, #OUTSIDE_KERNEL
    beq next_token
    cmp r4, r7
    bhs next_token
    ldmia r4!, {r0-r3}
    orrs r2, r2, r3
    beq next_token
    cmp r0, #0
    bne next_reservation
    swap_bytes r1, r2
    swap_bytes r3, r2
    mov r0, r1
    mov r1, r3
    bl avoid_sized
    b next_reservation

next_token:
    cmp r8, r7
    bhs walked
    ldr r0, [r8], #4
    cmp r0, #PROPERTY
    bne other_token
    ldmia r8!, {r1, r2} /* the value's size, the name's offset */
    swap_bytes r1, r3
    mov lr, r8
    add r1, r1, #3
    bic r1, r1, #3
    adds r8, r8, r1
    bcs walked
    tst r10, #NODE_KINDS
    beq next_token
    swap_bytes r2, r3
    sub r3, r7, r6
    cmp r2, r3
    cmplo r8, r7
    bhs next_token
    add r0, r6, r2
    adr r1, properties
    b look_up
other_token:
    cmp r0, #END_NODE
    subeq r10, r10, #ONE_LEVEL
    cmpne r0, #NOP
    beq next_token
    cmp r0, #BEGIN_NODE
    bne walked
    mov r0, r8
1:  ldr r1, [r8], #4
    tst r1, #0xff
    tstne r1, #0xff00
    tstne r1, #0xff0000
    tstne r1, #0xff000000
    bne 1b
    add r10, r10, #ONE_LEVEL
    mov r1, r10, lsr #16
    cmp r1, #2
    bne next_token
    bic r10, r10, #NODE_KINDS
    adr r1, roots_children

/* Goes to the handler of the name at r0 in the table at r1, or to next_token. Keeps lr. */
look_up:
    mov r2, #0
1:  ldrb r3, [r0, r2]
    ldrb r4, [r1, r2]
    add r2, r2, #1
    cmp r3, #0x40 /* an at sign, before the unit address */
    moveq r3, #0
    cmp r3, r4
    bne 2f
    cmp r3, #0
    bne 1b
    add pc, r1, #NAME_SIZE
2:  ldrb r4, [r1, #NAME_SIZE + 4]!
    cmp r4, #0
    bne look_up
    b next_token

roots_children:
    name "chosen", chosen
    name "memory", memory
    name "reserved-memory", reserved_memory
    .word 0
properties:
    name "reg", reg
    name "bootargs", bootargs
    name "linux,initrd-start", initrd_bound
    name "linux,initrd-end", initrd_bound
    name "#address-cells", address_cells
    name "#size-cells", size_cells
    .word 0

chosen:
    orr r10, r10, #IN_CHOSEN
    b next_token
memory:
    orr r10, r10, #IN_MEMORY
    b next_token
reserved_memory:
    tst r10, #OUTSIDE_KERNEL
    orrne r10, r10, #IN_RESERVED
    b next_token

/* The handlers of properties. In: lr to r8 = the value. */
bootargs:
    mov r4, lr
    bl avoid_initrd_arguments
    b next_token

initrd_bound:
    mov r0, r5
    ldr r5, [r8, #-4]
    swap_bytes r5, r2
    cmn r0, #1
    beq next_token
    mov r1, r5
    cmp r0, r5
    movhi r1, r0
    movhi r0, r5
    tst r10, #FIRST_ROUND
    blne avoid
    b next_token

/* Linux takes /reserved-memory only if it has the root's counts. */
address_cells:
    mov r1, #WIDE_ADDRESSES
    b 1f
size_cells:
    mov r1, #WIDE_SIZES
1:  tst r10, #IN_ROOT
    beq next_token
    ldr r0, [r8, #-4]
    cmp r0, #TWO_CELLS
    orreq r10, r10, r1
    b next_token

reg:
    tst r10, #IN_MEMORY | IN_RESERVED
    beq next_token
    mov r4, lr
next_region:
    cmp r4, r8
    bhs next_token
    mov r2, #0
    mov r3, #0
    tst r10, #WIDE_ADDRESSES
    ldrne r2, [r4], #4
    ldr r0, [r4], #4
    tst r10, #WIDE_SIZES
    ldrne r3, [r4], #4
    ldr r1, [r4], #4
    cmp r2, #0
    bne next_region
    swap_bytes r0, r2
    swap_bytes r1, r2
    /* Only the part below 4 GiB counts. */
    cmp r3, #1
    cmnlo r0, r1
    mvncs r1, r0
    adr lr, next_region
    tst r10, #IN_RESERVED
    bne avoid_sized
    tst r10, #IN_APPENDED
    bne note_doubtful_bank
    b note_bank
    .ltorg
