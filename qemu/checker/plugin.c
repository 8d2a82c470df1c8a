/*
 * Follows the stub from its first instruction to the kernel's, and prints on standard error:
 *
 *   checker breach RULE PC TEXT
 *   checker stack TOP LOWEST       for each stack that was used
 *   checker end HOW CACHED_PHASES  HOW is "entered" if the kernel was, else "stopped"
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu/checker/instruction.h"
#include "qemu/checker/system.h"
#include "qemu/plugins/api.h"
#include "qemu/plugins/guest.h"

enum { CPSR_THUMB = 1 << 5 };

#define BNE_TO_PREVIOUS 0x1afffffdU

const int qemu_plugin_version = PLUGIN_API_VERSION;

static const struct instruction *running;
static bool awaits_result, has_accessed, has_ended;
static struct range stack;

static void report_stack(void)
{
    if (stack.end)
        fprintf(stderr, "checker stack %08x %08x\n", stack.end, stack.start);
}

static void end(const char *how)
{
    if (has_ended)
        return;
    report_stack();
    fprintf(stderr, "checker end %s %u\n", how, system_cached_phases());
    has_ended = true;
}

static void check_alignment(uint32_t addr, uint32_t size, struct mapping mapping)
{
    const char *hazard = NULL;

    if (running->element_size)
        size = running->element_size;
    if (running->is_multiple && addr % 4)
        hazard = "faults or is rounded down on any core";
    else if (running->is_doubleword && !has_accessed && addr % 8 && boot.core->version < 6)
        hazard = "needs eight-byte alignment on this core";
    else if (!running->is_multiple && addr % size)
        hazard = system_unaligned_hazard(mapping);
    if (hazard)
        breach("alignment", "the access to %08x %s", addr, hazard);
}

static void on_access(unsigned cpu, uint32_t access, uint64_t wide_addr, void *data)
{
    uint32_t addr = (uint32_t)wide_addr, size = 1U << qemu_plugin_mem_size_shift(access);
    bool is_store = qemu_plugin_mem_is_store(access);

    (void)cpu;
    (void)data;
    if (!now || has_ended)
        return;
    struct mapping mapping = system_access(addr, is_store);

    check_alignment(addr, size, mapping);
    has_accessed = true;
    if (is_store && !ranges_hold(&boot.written, mapping.addr, size))
        breach("write", "%08x is outside the plan", addr);
    if (!is_store && !ranges_hold(&boot.ram, mapping.addr, size))
        breach("read", "%08x is outside RAM", addr);
    cache_access(mapping.addr, size, is_store, mapping.policy);
}

/* What an instruction did to the registers shows only before the next one. */
static void take_result(void)
{
    if (running->kind == CP15_READ) {
        system_cp15(running->word, guest_register(field(running->word, 15, 12)));
    } else if (running->kind == MODE_SWITCH) {
        system_set_mode(guest_register(CPSR));
    } else if (running->kind == STACK_START) {
        report_stack();
        stack.start = stack.end = guest_register(SP);
    } else if (running->kind == STACK_STEP && guest_register(SP) < stack.start) {
        stack.start = guest_register(SP);
    }
}

static void apply_special_instruction(void)
{
    uint32_t word = running->word, cpsr = guest_register(CPSR);
    enum instruction_kind kind = running->kind;

    system_set_mode(cpsr);
    if (!instruction_passes_condition(word, cpsr))
        return;
    awaits_result = true;
    if (kind == CP15_WRITE)
        system_cp15(word, guest_register(field(word, 15, 12)));
    if (!now)
        return;
    if (kind == OTHER_COPROCESSOR ||
        ((kind == DATA_BARRIER || kind == INSTRUCTION_BARRIER) && boot.core->version < 7))
        breach("cp15", "%s lacks the instruction %08x", boot.core->name, word);
    /* QEMU reports a clean cache at once, so the loop must be seen in the code. */
    if (kind == CP15_READ && core_meaning(boot.core, word) == CP15_TEST_AND_CLEAN &&
        (field(word, 15, 12) != PC || guest_word(running->addr + 4) != BNE_TO_PREVIOUS))
        breach("clean", "test-and-clean is not repeated until the cache is clean");
    if (kind == DATA_BARRIER)
        system_dsb();
    if (kind == INSTRUCTION_BARRIER)
        system_isb();
    if (kind == VFP_OR_NEON)
        system_check_vfp();
}

static void on_instruction(unsigned cpu, void *data)
{
    if (cpu || has_ended)
        return;
    if (awaits_result)
        take_result();
    running = data;
    running_addr = running->addr;
    awaits_result = has_accessed = false;
    if (!now && running->addr == boot.entry) {
        system_set_mode(guest_register(CPSR));
        system_start();
        now = 1;
    } else if (now) {
        now++;
    }
    if (now && running->addr == boot.image.start && cache_settled_at(running->addr)) {
        system_check_handover();
        end("entered");
        return;
    }
    if (now)
        system_check_fetch(running->addr);
    if (running->kind != ORDINARY)
        apply_special_instruction();
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *tb)
{
    struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(tb, 0);

    (void)id;
    if (has_ended)
        return;
    if (qemu_plugin_tb_n_insns(tb) != 1) {
        fputs("the checker needs one instruction in each block\n", stderr);
        abort();
    }
    struct instruction *instruction = malloc(sizeof *instruction);
    uint32_t word = plugin_encoding(insn);

    if (guest_register(CPSR) & CPSR_THUMB)
        word = instruction_from_thumb((uint16_t)word, (uint16_t)(word >> 16),
                                      qemu_plugin_insn_size(insn));
    *instruction = instruction_decode((uint32_t)qemu_plugin_insn_vaddr(insn), word);
    qemu_plugin_register_vcpu_insn_exec_cb(insn, on_instruction, PLUGIN_READS_REGISTERS,
                                           instruction);
    qemu_plugin_register_vcpu_mem_cb(insn, on_access, PLUGIN_NO_REGISTERS, PLUGIN_READS_AND_WRITES,
                                     NULL);
}

static void on_exit_of_qemu(uint64_t id, void *data)
{
    (void)id;
    (void)data;
    end("stopped");
}

static bool add_range(struct ranges *ranges, struct range range)
{
    if (ranges->count == MAX_RANGES)
        return false;
    ranges->ranges[ranges->count++] = range;
    return true;
}

/* core=NAME, or NAME=START-END in hexadecimal for a member of struct boot. */
static bool parse(char *argument)
{
    const char *name = strsep(&argument, "=");
    struct range range;

    if (!argument)
        return false;
    if (strcmp(name, "core") == 0)
        return (boot.core = core_named(argument)) != NULL;
    range.start = (uint32_t)strtoul(argument, &argument, 16);
    range.end = (uint32_t)strtoul(argument + (*argument == '-'), NULL, 16);
    if (strcmp(name, "entry") == 0)
        boot.entry = range.start;
    else if (strcmp(name, "memory") == 0)
        boot.memory = range;
    else if (strcmp(name, "image") == 0)
        boot.image = range;
    else
        return (strcmp(name, "ram") == 0 && add_range(&boot.ram, range)) ||
               (strcmp(name, "used") == 0 && add_range(&boot.used, range)) ||
               (strcmp(name, "written") == 0 && add_range(&boot.written, range));
    return true;
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info;
    for (int i = 0; i < argc; i++) {
        if (!parse(argv[i])) {
            fprintf(stderr, "the checker cannot take its argument %s\n", argv[i]);
            return 1;
        }
    }
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_atexit_cb(id, on_exit_of_qemu, NULL);
    return boot.core ? 0 : 1;
}
