/* For rom_place.S, whose registers it shares: reads a device tree. */

/* A tree's words, as a little-endian load gives them. */
#define TREE_MAGIC 0xedfe0dd0
#define BEGIN_NODE 0x01000000
#define END_NODE 0x02000000
#define PROPERTY 0x03000000
#define NOP 0x04000000
#define TWO_CELLS 0x02000000
#define MAX_TREE 0x400000

#define NAME_SIZE 20

.macro swap_bytes value, scratch
    eor \scratch, \value, \value, ror #16
    bic \scratch, \scratch, #0xff0000
    mov \value, \value, ror #8
    eor \value, \value, \scratch, lsr #8
.endm

/* A row of a table for look_up. */
.macro name text, handler
.Lrow\@:
    .ascii "\text"
    .space NAME_SIZE - (. - .Lrow\@)
    b \handler
.endm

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
