#include "host/kernel/stext.h"

#define SETEND_BE 0xf1010200
#define ADR_R9_THUMB 0xe28f9001
#define BX_R9 0xe12fff19
#define MRS_R9_CPSR 0xe10f9000
#define MSR_CPSR_SVC 0xe321f0d3
#define MSR_CPSR_R0 0xe121f000
#define MRC_R9_MIDR 0xee109f10
#define MOVS_R10_R5 0xe1b0a005
#define TEQ_R10_0 0xe33a0000
#define MOV_R12_R0 0xe1a0c000
#define MOV_R7_R1 0xe1a07001
#define STR_R3_R0_NEXT 0xe4803004
#define TEQ_R8_R6_LSL_24 0xe1380c06
#define THUMB_MRC_R9_MIDR 0x9f10ee10
#define THUMB_MOV_R7_R1 0x460f
#define THUMB_LDR_R9_R9 0x9000f8d9
#define THUMB_STR_R3_R0_NEXT 0x3b04f840
#define THUMB_TEQ_R8_R6_LSL_24 0x6f06ea98

enum {
    BL_OPCODE = 0xeb,
    PREAMBLE_END = 0x20,  /* stext has entered SVC mode by this offset, */
    CPU_CHECK_END = 0x80, /* turned to the CPU's ID by this one, */
    STEXT_END = 0x400,    /* and named __mmap_switched by this one, with room for vendors' code */
    HEAD_END = 0x1000,    /* the routines that it calls before the MMU is on end here */
};

/* Old kernels first keep r0, or set r0 and the machine id in r1 for a loader that does not. */
static bool is_preamble(uint32_t word)
{
    return word == MOV_R12_R0 || (word & 0xffffe000) == 0xe3a00000 /* mov r0 or r1, #n */ ||
           (word & 0xfefff000) == 0xe2811000 /* add or orr r1, r1, #n */ ||
           (word & 0xfffff000) == 0xe59f1000 /* ldr r1, =n */;
}

static size_t first_instruction(struct code code)
{
    return code.order == ORDER_BE8 ? 4 : 0;
}

static bool enters_svc_mode(struct code code)
{
    size_t at = first_instruction(code);
    uint32_t word = code_instruction(code, at);

    if (word >> 24 == BL_OPCODE) /* to __hyp_stub_install */
        return code_instruction(code, at + 4) == MRS_R9_CPSR;
    while (at < PREAMBLE_END && is_preamble(word))
        word = code_instruction(code, at += 4);
    return word == MSR_CPSR_SVC || word == MRS_R9_CPSR || (word == MSR_CPSR_R0 && at != 0);
}

static bool switches_to_thumb(struct code code)
{
    size_t start = first_instruction(code);

    return code_instruction(code, start) == ADR_R9_THUMB &&
           code_instruction(code, start + 4) == BX_R9;
}

/* Cortex-M has no ARM state to start in, and its ID in memory. */
static bool is_for_cortex_m(struct code code)
{
    return (code_instruction(code, 0) & 0xf000ffff) == 0x9000f8df /* ldr.w r9, =address */ &&
           code_instruction(code, 4) == THUMB_LDR_R9_R9;
}

static bool has_early(struct code code, uint32_t instruction, bool is_thumb)
{
    for (size_t at = 0; at < CPU_CHECK_END; at += is_thumb ? 2 : 4)
        if (code_instruction(code, at) == instruction)
            return true;
    return false;
}

static bool reads_cpu_id(struct code code, bool is_thumb)
{
    return has_early(code, is_thumb ? THUMB_MRC_R9_MIDR : MRC_R9_MIDR, is_thumb);
}

/* It reads the ID itself, or tests what __lookup_processor_type made of it. */
static bool checks_cpu(struct code code)
{
    return reads_cpu_id(code, false) || has_early(code, MOVS_R10_R5, false) ||
           has_early(code, TEQ_R10_0, false);
}

static struct code code_of(struct span image)
{
    struct code be32 = {image, ORDER_BE32};

    if (span_le32(image, 0) == SETEND_BE)
        return (struct code){image, ORDER_BE8};
    return enters_svc_mode(be32) ? be32 : (struct code){image, ORDER_LITTLE};
}

bool stext_recognise(struct span data)
{
    struct code code = code_of(data);

    if (switches_to_thumb(code))
        return reads_cpu_id(code, true);
    return enters_svc_mode(code) ? checks_cpu(code) : is_for_cortex_m(code);
}

static void read_targets(struct stext *stext)
{
    for (size_t at = 0; at < STEXT_END && stext->target_count < MAX_STEXT_TARGETS;
         at += stext->is_thumb ? 2 : 4) {
        struct operation operation = code_decode(stext->code, at, stext->is_thumb);

        if (operation.kind == OPERATION_SUBTRACT && operation.target == 8 &&
            operation.source == 8 && stext->target_count == 0)
            stext->text_offset = known(operation.value);
        if (operation.kind == OPERATION_LOAD_LITERAL && operation.value != 0 &&
            (operation.target == REGISTER_SP || operation.target == REGISTER_LR))
            stext->targets[stext->target_count++] = operation.value & ~1U;
    }
}

/* __create_page_tables has always begun by clearing them, four entries at a time. */
static bool clears_page_tables(const struct stext *stext, size_t at)
{
    for (size_t i = 0; i < 4; i++)
        if (code_instruction(stext->code, at + 4 * i) !=
            (stext->is_thumb ? THUMB_STR_R3_R0_NEXT : STR_R3_R0_NEXT))
            return false;
    return true;
}

/* Three instructions set that loop up. The one before them puts the tables' address in r4. */
static struct optional page_tables_addr(const struct stext *stext, size_t loop)
{
    struct operation load = code_decode(stext->code, loop - 16, false);

    return (struct optional){load.kind == OPERATION_LOAD_LITERAL && load.target == 4, load.value};
}

static void read_routines(struct stext *stext)
{
    for (size_t at = 16; at < HEAD_END; at += stext->is_thumb ? 2 : 4) {
        if (!stext->builds_page_tables && clears_page_tables(stext, at)) {
            stext->builds_page_tables = true;
            stext->page_tables_addr = page_tables_addr(stext, at);
        }
        /* __fixup_pv_table stops unless the base has nothing in its low 24 bits. */
        stext->patches_in_16_mib_steps |=
            code_instruction(stext->code, at) ==
            (stext->is_thumb ? THUMB_TEQ_R8_R6_LSL_24 : TEQ_R8_R6_LSL_24);
    }
}

struct stext stext_read(struct span image)
{
    struct stext stext = {.code = code_of(image), .is_recognised = stext_recognise(image)};

    stext.is_cortex_m = is_for_cortex_m(stext.code);
    stext.is_thumb = stext.is_cortex_m || switches_to_thumb(stext.code);
    stext.reads_cpu_id = reads_cpu_id(stext.code, stext.is_thumb);
    read_targets(&stext);
    read_routines(&stext);
    return stext;
}

/* It starts by pointing r3 at its table, or since 4.15 by saving the machine id. */
bool stext_continues_at(const struct stext *stext, size_t offset)
{
    struct operation first = code_decode(stext->code, offset, stext->is_thumb);
    uint32_t word = code_instruction(stext->code, offset);

    return (first.kind == OPERATION_ADDRESS && first.target == 3) ||
           (stext->is_thumb ? (word & 0xffff) == THUMB_MOV_R7_R1 : word == MOV_R7_R1);
}
