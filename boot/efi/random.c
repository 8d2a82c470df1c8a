#include "boot/efi/random.h"

#include <string.h>

#include "boot/efi/protocols.h"

/* Linux reads 1 KiB in all. It takes a loader's seed that claims over 512 bytes for damaged. */
enum {
    NEW_SIZE = 32,
    MAX_LOADERS_SIZE = 512,
    MAX_STORED_SIZE = 1024 - NEW_SIZE - MAX_LOADERS_SIZE
};

struct seed {
    uint32_t size;
    uint8_t bytes[];
};

static const struct guid generator_protocol = {
    0x3152bca5, 0xeade, 0x433d, {0x86, 0x2e, 0xc0, 0x1c, 0xdc, 0x29, 0x1f, 0x44}};
static const struct guid raw_entropy = {
    0xe43176d7, 0xb6e8, 0x4827, {0xb7, 0x84, 0x7f, 0xfd, 0xc4, 0xb6, 0x85, 0x61}};
/* Also the vendor of the variable. */
static const struct guid seed_table = {
    0x1ce1e5bc, 0x7ceb, 0x42f2, {0x81, 0xe5, 0x8a, 0xad, 0xf1, 0x80, 0xf5, 0x7b}};

bool random_fill(const struct firmware *firmware, void *bytes, uint32_t size)
{
    struct random_generator *generator = firmware_any_protocol(firmware, &generator_protocol);

    return generator && (generator->generate(generator, &raw_entropy, size, bytes) == EFI_SUCCESS ||
                         generator->generate(generator, NULL, size, bytes) == EFI_SUCCESS);
}

/* Unlike memset, this is not optimised away. */
static void wipe(volatile uint8_t *bytes, uint32_t size)
{
    while (size--)
        *bytes++ = 0;
}

/* An earlier boot may have stored a seed. It counts only if no later boot can use it again. */
static uint32_t take_stored_seed(const struct firmware *firmware, uint8_t *bytes)
{
    const struct runtime_services *runtime = firmware->system->runtime;
    const uint16_t *name = u"RandomSeed";
    uint32_t size = MAX_STORED_SIZE;

    return runtime->get_variable(name, &seed_table, NULL, &size, bytes) == EFI_SUCCESS &&
                   runtime->set_variable(name, &seed_table, 0, 0, NULL) == EFI_SUCCESS
               ? size
               : 0;
}

void random_pass_seed(const struct firmware *firmware)
{
    struct seed *loaders = firmware_table(firmware, &seed_table), *seed = NULL;
    uint32_t loaders_size = loaders && loaders->size <= MAX_LOADERS_SIZE ? loaders->size : 0;
    uint8_t bytes[NEW_SIZE + MAX_STORED_SIZE];
    uint32_t size = random_fill(firmware, bytes, NEW_SIZE) ? NEW_SIZE : 0;

    size += take_stored_seed(firmware, bytes + size);
    if (size)
        seed = firmware_add_table(firmware, &seed_table, MEMORY_ACPI_RECLAIM,
                                  sizeof *seed + size + loaders_size);
    if (seed) {
        seed->size = size + loaders_size;
        memcpy(seed->bytes, bytes, size);
        if (loaders_size) {
            memcpy(seed->bytes + size, loaders->bytes, loaders_size);
            wipe(loaders->bytes, loaders_size);
        }
    }
    wipe(bytes, sizeof bytes);
}
