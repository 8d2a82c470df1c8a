/* For rom_place.S, whose registers it shares: reads a command line. */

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
