/* How a device tree says that its board is reset. The tree must have passed tree_scan. */
#ifndef LIB_PARAMS_TREE_RESET_H
#define LIB_PARAMS_TREE_RESET_H

#include <stdbool.h>
#include <stdint.h>

/* The instruction that calls the firmware, if that has PSCI 0.2 or later, and so SYSTEM_RESET. */
enum psci_conduit { PSCI_ABSENT, PSCI_BY_SMC, PSCI_BY_HVC };

enum psci_conduit tree_psci_conduit(const void *tree);

/* The bits of `mask` in a little-endian register of `size` bytes are set to those of `value`. */
struct syscon_reboot {
    uint32_t addr, size, mask, value;
};

bool tree_syscon_reboot(const void *tree, struct syscon_reboot *reboot);

#endif
