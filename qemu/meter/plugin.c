/*
 * What the guest would cost on a real core, printed as "meter: JSON" when QEMU ends. Arguments:
 *
 *   kernel=ADDR    for "start_up": the cycles before the first store to this address
 *   flash=ADDR:SIZE:CYCLES   a range in which reading a word takes that long
 *   profile=FILE   gets a line for each instruction, with its cycles by cause
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu/meter/memory.h"
#include "qemu/meter/pipeline.h"
#include "qemu/plugins/api.h"
#include "qemu/plugins/guest.h"

enum { PSR_THUMB = 1 << 5, LONGEST_BLOCK = 512 * 4 };

struct block {
    struct block *next;
    size_t count;
    struct insn insns[];
};

const int qemu_plugin_version = PLUGIN_API_VERSION;

static const char *const cause_names[CAUSES] = {
    "issue", "interlock", "branches", "loads", "stores", "fetches", "tlb", "uncached", "cleaning"};
static const char *profile_path;
static struct block *blocks, *running;
static uint64_t kernel = UINT64_MAX, start_up, before_mmu;

static void fail(const char *what, const char *detail)
{
    fprintf(stderr, "meter: %s %s\n", what, detail);
    _Exit(1);
}

static void write_profile(void)
{
    FILE *file = fopen(profile_path, "w");

    if (!file)
        fail("cannot write", profile_path);
    fputs("address\tencoding\ttext\truns", file);
    for (int cause = 0; cause < CAUSES; cause++)
        fprintf(file, "\t%s", cause_names[cause]);
    for (const struct block *block = blocks; block; block = block->next) {
        for (const struct insn *insn = block->insns; insn < block->insns + block->count; insn++) {
            fprintf(file, "\n%x\t%0*x\t%s\t%" PRIu64, insn->address, 2 * insn->size, insn->encoding,
                    insn->text, insn->runs);
            for (int cause = 0; cause < CAUSES; cause++)
                fprintf(file, "\t%" PRIu64, insn->cycles[cause]);
        }
    }
    fputc('\n', file);
    if (fclose(file))
        fail("cannot write", profile_path);
}

static void write_totals(void)
{
    uint64_t instructions = 0, cycles[CAUSES] = {0};

    for (const struct block *block = blocks; block; block = block->next) {
        for (const struct insn *insn = block->insns; insn < block->insns + block->count; insn++) {
            instructions += insn->runs;
            for (int cause = 0; cause < CAUSES; cause++)
                cycles[cause] += insn->cycles[cause];
        }
    }
    fprintf(stderr,
            "meter: {\"instructions\": %" PRIu64 ", \"cycles\": %" PRIu64
            ", \"before_mmu\": %" PRIu64 ", \"start_up\": %" PRIu64,
            instructions, pipeline_cycles, before_mmu, start_up);
    for (int cause = 0; cause < CAUSES; cause++)
        fprintf(stderr, ", \"%s\": %" PRIu64, cause_names[cause], cycles[cause]);
    fputs("}\n", stderr);
}

static void on_end(uint64_t id, void *data)
{
    (void)id;
    (void)data;

    write_totals();
    if (profile_path)
        write_profile();
}

/*
 * Within a block, QEMU 7.2 does not keep a value that is overwritten before the next load, store or
 * branch, and this gives the one before it.
 */
static uint32_t value_of(int number)
{
    return number == NO_REGISTER ? 0 : guest_register((unsigned)number);
}

static void on_control(unsigned cpu, void *data)
{
    struct insn *insn = data;
    (void)cpu;

    insn->low = value_of(insn->base);
}

static void on_preload(unsigned cpu, void *data)
{
    struct insn *insn = data;
    uint32_t index = value_of(insn->index) << insn->scale;
    (void)cpu;

    insn->low = value_of(insn->base) + (uint32_t)insn->offset + (insn->subtracts ? -index : index);
    insn->high = insn->low + 1;
}

static void on_access(unsigned cpu, uint32_t info, uint64_t address, void *data)
{
    struct insn *insn = data;
    (void)cpu;

    if (!insn->high)
        insn->low = (uint32_t)address;
    insn->high = (uint32_t)address + (1U << qemu_plugin_mem_size_shift(info));
    if (address == kernel && !start_up && insn->kind >= STORE)
        start_up = pipeline_cycles;
}

/* A block is timed when the next one starts, for then its accesses and its branch are known. */
static void on_block(unsigned cpu, void *data)
{
    struct block *block = data;
    (void)cpu;

    if (running)
        pipeline_run(running->insns, running->count, block->insns[0].address);
    running = block;
    if (!before_mmu && memory_is_cached)
        before_mmu = pipeline_cycles;
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *tb)
{
    size_t count = qemu_plugin_tb_n_insns(tb), size = 0;
    struct block *block = calloc(1, sizeof *block + count * sizeof(struct insn));
    uint32_t address = (uint32_t)qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(tb, 0));
    uint8_t code[LONGEST_BLOCK];
    (void)id;

    for (size_t i = 0; i < count; i++) {
        const struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(tb, i);
        uint32_t encoding = plugin_encoding(insn);

        memcpy(code + size, &encoding, qemu_plugin_insn_size(insn));
        size += qemu_plugin_insn_size(insn);
    }
    if (!block ||
        !decode(block->insns, count, code, size, address, guest_register(CPSR) & PSR_THUMB))
        fail("cannot decode", "a block");
    for (size_t i = 0; i < count; i++) {
        struct qemu_plugin_insn *theirs = qemu_plugin_tb_get_insn(tb, i);
        struct insn *insn = &block->insns[i];

        if (insn->sets_control)
            qemu_plugin_register_vcpu_insn_exec_cb(theirs, on_control, PLUGIN_READS_REGISTERS,
                                                   insn);
        else if (insn->kind == PRELOAD)
            qemu_plugin_register_vcpu_insn_exec_cb(theirs, on_preload, PLUGIN_READS_REGISTERS,
                                                   insn);
        else if (insn->kind > PRELOAD)
            qemu_plugin_register_vcpu_mem_cb(theirs, on_access, PLUGIN_NO_REGISTERS,
                                             PLUGIN_READS_AND_WRITES, insn);
    }
    block->count = count;
    block->next = blocks;
    blocks = block;
    qemu_plugin_register_vcpu_tb_exec_cb(tb, on_block, PLUGIN_NO_REGISTERS, block);
}

static const char *value_if_named(const char *argument, const char *prefix)
{
    return strncmp(argument, prefix, strlen(prefix)) == 0 ? argument + strlen(prefix) : NULL;
}

static void read_flash(char *text)
{
    memory_flash.addr = (uint32_t)strtoul(text, &text, 0);
    memory_flash.size = (uint32_t)strtoul(text + (*text == ':'), &text, 0);
    memory_flash.cycles_per_word = (uint32_t)strtoul(text + (*text == ':'), NULL, 0);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info;

    for (int i = 0; i < argc; i++) {
        const char *address = value_if_named(argv[i], "kernel=");
        const char *path = value_if_named(argv[i], "profile=");
        char *flash = (char *)value_if_named(argv[i], "flash=");

        if (address)
            kernel = strtoul(address, NULL, 0);
        else if (path)
            profile_path = strdup(path);
        else if (flash)
            read_flash(flash);
        else
            fail("unknown argument", argv[i]);
    }
    memory_start();
    qemu_plugin_register_atexit_cb(id, on_end, NULL);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return 0;
}
