/*
 * A32 and T32 to struct insn. Capstone names the operands; their roles are worked out here, since
 * its own lists of registers read and written are unreliable in version 4.
 */
#include <capstone/capstone.h>
#include <stdio.h>
#include <string.h>

#include "qemu/meter/insn.h"

#define CORE_REGISTERS (BIT(FLAGS) - 1)

/* `prefixes` is a list of words, each followed by a space. */
static bool starts_with(const char *name, const char *prefixes)
{
    for (size_t length; (length = strcspn(prefixes, " ")); prefixes += length + 1) {
        if (!strncmp(name, prefixes, length))
            return true;
    }
    return false;
}

static uint64_t register_set(int reg)
{
    if (reg >= ARM_REG_R0 && reg <= ARM_REG_R12)
        return BIT(reg - ARM_REG_R0);
    if (reg >= ARM_REG_D0 && reg <= ARM_REG_D31)
        return BIT(D0 + reg - ARM_REG_D0);
    if (reg >= ARM_REG_Q0 && reg <= ARM_REG_Q15)
        return 3 * BIT(D0 + 2 * (reg - ARM_REG_Q0));
    if (reg >= ARM_REG_S0 && reg <= ARM_REG_S31)
        return BIT(D0 + (reg - ARM_REG_S0) / 2);
    return reg == ARM_REG_SP   ? BIT(SP)
           : reg == ARM_REG_LR ? BIT(LR)
           : reg == ARM_REG_PC ? BIT(PC)
                               : 0;
}

static int8_t register_number(int reg)
{
    uint64_t set = register_set(reg);

    return (int8_t)(set ? __builtin_ctzll(set) : NO_REGISTER);
}

/* The registers among operands `from` up to `to`. */
static uint64_t operands(const cs_arm *arm, int from, int to)
{
    uint64_t set = 0;

    for (int i = from; i < to && i < arm->op_count; i++) {
        if (arm->operands[i].type == ARM_OP_REG)
            set |= register_set(arm->operands[i].reg);
    }
    return set;
}

static void move_data(struct insn *insn, uint64_t registers)
{
    if (insn->kind >= STORE)
        insn->reads |= registers;
    else
        insn->writes |= registers;
}

static void decode_multiple(struct insn *insn, const char *name, const cs_arm *arm)
{
    bool on_stack = starts_with(name, "push pop vpush vpop ");
    bool loads = starts_with(name, "ldm pop vldm vpop ");
    int base = on_stack ? ARM_REG_SP : arm->operands[0].reg;
    uint64_t list = operands(arm, !on_stack, arm->op_count);

    if (name[0] == 'v')
        insn->kind = loads ? VECTOR_LOAD : VECTOR_STORE;
    else if (on_stack && arm->op_count == 1)
        insn->kind = loads ? LOAD : STORE;
    else
        insn->kind = loads ? MULTIPLE_LOAD : MULTIPLE_STORE;
    insn->base = register_number(base);
    insn->reads_early = register_set(base);
    insn->writes_back = on_stack || arm->writeback ? register_set(base) : 0;
    move_data(insn, list);
}

static void decode_single(struct insn *insn, const char *name, const cs_arm *arm, int at)
{
    const cs_arm_op *memory = &arm->operands[at], *last = &arm->operands[arm->op_count - 1];

    insn->kind = starts_with(name, "pld pli ")                         ? PRELOAD
                 : starts_with(name, "vld ")                           ? VECTOR_LOAD
                 : starts_with(name, "vst ")                           ? VECTOR_STORE
                 : starts_with(name, "ldrd ")                          ? MULTIPLE_LOAD
                 : starts_with(name, "strd ")                          ? MULTIPLE_STORE
                 : starts_with(name, "ldrb ldrh ldrsb ldrsh tbb tbh ") ? NARROW_LOAD
                 : starts_with(name, "st ")                            ? STORE
                                                                       : LOAD;
    insn->base = register_number(memory->mem.base);
    insn->index = register_number(memory->mem.index);
    insn->offset = memory->mem.disp;
    insn->subtracts = memory->subtracted || memory->mem.scale < 0;
    if (last->shift.type)
        insn->scale = last->shift.type == ARM_SFT_LSL ? (uint8_t)last->shift.value : 31;
    insn->reads_early = register_set(memory->mem.base) | register_set(memory->mem.index) |
                        operands(arm, at + 1, arm->op_count);
    if (arm->writeback || last != memory)
        insn->writes_back = register_set(memory->mem.base);
    move_data(insn, name[0] == 't' ? BIT(PC) : operands(arm, 0, at));
}

static void decode_vector(struct insn *insn, const char *name, const cs_arm *arm)
{
    int results =
        operands(arm, 0, 1) & CORE_REGISTERS && operands(arm, 1, 2) & CORE_REGISTERS ? 2 : 1;

    insn->writes = operands(arm, 0, results);
    insn->reads = operands(arm, results, arm->op_count);
    if (starts_with(name,
                    "vpadal vml vaba vsli vsri vsra vrsra vbsl vbit vbif vtbx vzip vuzp vtrn "))
        insn->reads |= insn->writes;
    insn->kind = insn->writes & CORE_REGISTERS  ? FROM_VECTOR
                 : insn->reads & CORE_REGISTERS ? TO_VECTOR
                                                : VECTOR;
    if (insn->kind == VECTOR && __builtin_popcountll(insn->writes) == 2)
        insn->passes = 2;
}

static void decode_coprocessor(struct insn *insn, const char *name, const cs_arm *arm)
{
    const cs_arm_op *op = arm->operands;

    insn->kind = SYSTEM;
    if (starts_with(name, "mr ")) {
        insn->writes = operands(arm, 0, arm->op_count);
        return;
    }
    insn->reads = operands(arm, 0, arm->op_count);
    if (strcmp(name, "mcr") != 0 || op[0].imm != 15)
        return;
    insn->base = register_number(op[2].reg);
    insn->sets_control = op[3].imm == 1 && op[4].imm == 0 && op[5].imm == 0;
    if (op[3].imm == 7 && (op[5].imm == 1 || op[5].imm == 2))
        insn->kind = MAINTENANCE;
}

static void decode_multiply(struct insn *insn, const char *name, const cs_arm *arm)
{
    bool is_long = starts_with(name, "umull smull umlal smlal umaal ");

    insn->kind = is_long                           ? LONG_MULTIPLY
                 : starts_with(name, "sdiv udiv ") ? DIVIDE
                 : starts_with(name, "smul smla ") ? SHORT_MULTIPLY
                                                   : MULTIPLY;
    insn->writes = operands(arm, 0, 1 + is_long);
    insn->reads = operands(arm, is_long && name[2] != 'u' ? 0 : 1 + is_long, arm->op_count);
}

static void decode_arithmetic(struct insn *insn, const char *name, const cs_arm *arm)
{
    const cs_arm_op *last = &arm->operands[arm->op_count - 1];
    int count = arm->op_count;
    bool compares = starts_with(name, "cmp cmn tst teq ");
    bool shifts = starts_with(name, "lsl lsr asr ror rrx ");
    bool moves = starts_with(name, "mov mvn adr clz uxt sxt rev rbit rrx ");
    bool keeps = starts_with(name, "movt bfi bfc ");
    /* A32's "lsl r0, r1, #2" has two operands, and so has T32's "lsls r0, r1". */
    bool reads_first = compares || keeps || (count == 2 && !moves && !(shifts && last->shift.type));

    insn->writes = compares ? BIT(FLAGS) : operands(arm, 0, 1);
    insn->reads = operands(arm, !reads_first, count);
    if (starts_with(name, "adc sbc rsc rrx ") || last->shift.type == ARM_SFT_RRX)
        insn->reads |= BIT(FLAGS);

    if (last->shift.type >= ARM_SFT_ASR_REG) {
        insn->kind = moves || shifts ? VARIABLE_SHIFT : VARIABLE_ALU;
        insn->reads_early = register_set(last->reg) | register_set((int)last->shift.value);
    } else if (last->shift.type) {
        insn->kind = moves || shifts ? SHIFT : SHIFTED_ALU;
        insn->reads_early = register_set(last->reg);
    } else if (shifts || starts_with(name, "ubfx sbfx bfi bfc rev rbit ")) {
        insn->kind = shifts && last->type == ARM_OP_REG && name[1] != 'r' ? VARIABLE_SHIFT : SHIFT;
        insn->reads_early = insn->reads & CORE_REGISTERS;
    } else {
        insn->kind =
            last->type != ARM_OP_REG || starts_with(name, "mov uxt sxt ") ? SIMPLE_ALU : ALU;
    }
}

static void decode_branch(struct insn *insn, const cs_insn *raw)
{
    insn->kind = BRANCH;
    insn->reads = operands(&raw->detail->arm, 0, 1);
    insn->is_call = raw->id == ARM_INS_BL || raw->id == ARM_INS_BLX;
    insn->writes = BIT(PC) | (insn->is_call ? BIT(LR) : 0);
}

static enum flow flow_of(const struct insn *insn, const cs_arm *arm)
{
    if (!(insn->writes & BIT(PC)))
        return STRAIGHT;
    if (insn->kind == BRANCH && arm->operands[arm->op_count - 1].type == ARM_OP_IMM)
        return DIRECT;
    if (!insn->is_call && (insn->base == SP || (insn->reads & CORE_REGISTERS) == BIT(LR)))
        return RETURN;
    return INDIRECT;
}

static void decode_one(struct insn *insn, const char *name, const cs_insn *raw)
{
    const cs_arm *arm = &raw->detail->arm;
    int memory = 0;

    while (memory < arm->op_count && arm->operands[memory].type != ARM_OP_MEM)
        memory++;
    *insn = (struct insn){.address = (uint32_t)raw->address,
                          .size = (uint8_t)raw->size,
                          .passes = 1,
                          .base = NO_REGISTER,
                          .index = NO_REGISTER};
    memcpy(&insn->encoding, raw->bytes, raw->size);
    snprintf(insn->text, sizeof insn->text, "%.11s %.35s", raw->mnemonic, raw->op_str);

    if (starts_with(name, "ldm stm push pop vldm vstm vpush vpop "))
        decode_multiple(insn, name, arm);
    else if (memory < arm->op_count)
        decode_single(insn, name, arm, memory);
    else if (name[0] == 'v')
        decode_vector(insn, name, arm);
    else if (starts_with(name, "mcr mrc mrrc mrs msr dsb dmb isb cps "))
        decode_coprocessor(insn, name, arm);
    else if (starts_with(name, "mul mla mls umul umla umaal smul smla smmul smmla sdiv udiv "))
        decode_multiply(insn, name, arm);
    else if (!strcmp(name, "b") || starts_with(name, "bl bx cbz cbnz "))
        decode_branch(insn, raw);
    else if (arm->op_count)
        decode_arithmetic(insn, name, arm);

    if (arm->cc != ARM_CC_AL && arm->cc != ARM_CC_INVALID && raw->id != ARM_INS_IT) {
        insn->is_conditional = true;
        insn->reads |= BIT(FLAGS);
    }
    insn->is_conditional |= name[0] == 'c' && insn->kind == BRANCH;
    /* Capstone claims that every ADC, SBC and RSC sets the flags. */
    if (arm->update_flags && (!starts_with(name, "adc sbc rsc ") || raw->mnemonic[3] == 's'))
        insn->writes |= BIT(FLAGS);
    insn->flow = flow_of(insn, arm);
    insn->reads_early &= ~BIT(PC);
    insn->reads &= ~(BIT(PC) | insn->reads_early);
}

bool decode(struct insn *insns, size_t count, const uint8_t *code, size_t size, uint32_t address,
            bool is_thumb)
{
    static csh handles[2];
    csh *handle = &handles[is_thumb];
    cs_insn *raw;

    if (!*handle) {
        cs_open(CS_ARCH_ARM, is_thumb ? CS_MODE_THUMB : CS_MODE_ARM, handle);
        cs_option(*handle, CS_OPT_DETAIL, CS_OPT_ON);
    }
    size_t found = cs_disasm(*handle, code, size, address, count, &raw);

    for (size_t i = 0; i < found; i++)
        decode_one(&insns[i], cs_insn_name(*handle, raw[i].id), &raw[i]);
    cs_free(raw, found);
    return found == count;
}
