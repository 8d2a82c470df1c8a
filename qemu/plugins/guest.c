#include "qemu/plugins/guest.h"

#include <stdbool.h>
#include <string.h>

/* GLib's GByteArray. */
struct byte_array {
    uint8_t *data;
    unsigned size;
};

/* QEMU exports these for its own modules. The second is what answers GDB. */
void *qemu_get_cpu(int index);
int arm_cpu_gdb_read_register(void *cpu, struct byte_array *bytes, int index);
void cpu_physical_memory_rw(uint64_t addr, void *buffer, uint64_t size, bool is_write);
struct byte_array *g_byte_array_new(void);

uint32_t guest_register(unsigned index)
{
    static struct byte_array *bytes;
    uint32_t value;

    if (!bytes)
        bytes = g_byte_array_new();
    bytes->size = 0;
    arm_cpu_gdb_read_register(qemu_get_cpu(0), bytes, (int)index);
    memcpy(&value, bytes->data, sizeof value);
    return value;
}

uint32_t guest_word(uint32_t addr)
{
    uint32_t value;

    cpu_physical_memory_rw(addr, &value, sizeof value, false);
    return value;
}
