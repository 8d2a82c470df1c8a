#include "boot/reset.h"

#include "boot/console.h"
#include "boot/registers.h"
#include "boot/rom.h"
#include "lib/image/part.h"
#include "lib/params/tree_reset.h"

#define PSCI_SYSTEM_RESET 0x84000009U

enum { TREE_PLACES = 3 };
enum step { DRAIN_CONSOLE, TRY_WRITES, TRY_PSCI, TRY_SYSCON, ADMIT_DEFEAT, STEP_COUNT };

/* In psci.S. */
void psci_call(uint32_t function, bool by_hvc);

/* Where a tree may be, depending on how far the boot has come. NULL if none is whole there. */
static const void *tree_at(const struct boot *boot, uint32_t place)
{
    uint32_t addrs[TREE_PLACES] = {boot->params_addr, boot->handover.params.range.start,
                                   boot->plan.places[OBJECT_PARAMS].start};
    struct tree_index index;

    if (!boot->layout.stub.end && format_takes_trailing_tree(&piggy_data))
        addrs[1] = file_addr() + format_file_size(&stub_header);

    uint32_t addr = addrs[place];
    bool is_whole = addr && addr % 4 == 0 && addr < ADDRESS_LIMIT && is_readable(addr) &&
                    tree_is_likely(pointer_to(addr)) &&
                    tree_scan(pointer_to(addr), ADDRESS_LIMIT - addr, &index);

    return is_whole ? pointer_to(addr) : NULL;
}

/* Returns only if it fails. */
static void reset_by_psci(const struct boot *boot)
{
    enum psci_conduit conduit = boot->reset.loaders_conduit;

    for (uint32_t place = 0; place < TREE_PLACES && conduit == PSCI_ABSENT; place++) {
        const void *tree = tree_at(boot, place);

        conduit = tree ? tree_psci_conduit(tree) : PSCI_ABSENT;
    }
    /* In HYP mode the stub would itself be the hypervisor that it calls. */
    if (conduit == PSCI_BY_SMC || (conduit == PSCI_BY_HVC && !boot->cpu.entered_in_hyp))
        psci_call(PSCI_SYSTEM_RESET, conduit == PSCI_BY_HVC);
}

static bool reset_by_syscon(const struct boot *boot)
{
    struct syscon_reboot reboot;

    for (uint32_t place = 0; place < TREE_PLACES; place++) {
        const void *tree = tree_at(boot, place);

        if (tree && tree_syscon_reboot(tree, &reboot)) {
            uint32_t old = ~reboot.mask ? register_read(reboot.addr, reboot.size) : 0;

            register_write(reboot.addr, reboot.size,
                           (old & ~reboot.mask) | (reboot.value & reboot.mask));
            return true;
        }
    }
    return false;
}

PART(reset) void reset_note_firmware(struct boot *boot, const void *loaders_tree)
{
    boot->reset.loaders_conduit = (uint8_t)tree_psci_conduit(loaders_tree);
}

PART(reset) void reset_board(struct boot *boot)
{
    while (boot->reset.steps_begun < STEP_COUNT) {
        enum step step = boot->reset.steps_begun++;

        if (step == DRAIN_CONSOLE)
            console_drain(&boot->console);
        if (step == ADMIT_DEFEAT)
            console_print(&boot->console, "piggy: found no way to reset\r\n");
        if (step == TRY_PSCI)
            reset_by_psci(boot);
        if ((step == TRY_WRITES && registers_write(TO_RESET)) ||
            (step == TRY_SYSCON && reset_by_syscon(boot)))
            return;
    }
}
