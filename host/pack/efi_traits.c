#include "host/pack/efi_traits.h"

#include <stdlib.h>
#include <string.h>

#include "host/kernel/config.h"
#include "host/kernel/image.h"
#include "host/pack/efi.h"

#define CMDLINE_START "\nCONFIG_CMDLINE=\""
#define VERSION(major, minor) ((major)*1000U + (minor))
/* Whether `span` holds a string literal, of bytes or of UTF-16. */
#define HOLDS(span, text) (memmem((span).data, (span).size, text, sizeof(text) - sizeof *(text)))

enum { ENTRY_CODE_SIZE = 256 }; /* the checks of the core that a kernel starts with end by then */

const char *efi_trait_name(unsigned index)
{
    static const char *const names[] = {"wipe-ram", "ignore-dtb", "unmeasured-initrd",
                                        "unmeasured-options", NULL};

    return names[index];
}

/* Linux's stub is not compressed, and has the text of a feature only if it has the feature. */
static uint32_t traits_of_linux_stub(struct span wrapper)
{
    uint32_t traits = 0;

    if (HOLDS(wrapper, u"MemoryOverwriteRequestControl"))
        traits |= TRAIT_WIPE_RAM;
    if (HOLDS(wrapper, "Ignoring DTB from command line") &&
        !HOLDS(wrapper, "Failed to load device tree"))
        traits |= TRAIT_IGNORE_DTB;
    if (!HOLDS(wrapper, "Linux initrd\0"))
        traits |= TRAIT_UNMEASURED_INITRD;
    if (!HOLDS(wrapper, "LOADED_IMAGE::LoadOptions"))
        traits |= TRAIT_UNMEASURED_OPTIONS;
    return traits;
}

static uint32_t traits_of_config(struct span image)
{
    struct bytes config = {0};
    uint32_t traits = 0;

    if (config_read(image, &config) && config_has(config, "EFI_STUB")) {
        if (config_has(config, "RESET_ATTACK_MITIGATION"))
            traits |= TRAIT_WIPE_RAM;
        if (HOLDS(config, "# CONFIG_EFI_ARMSTUB_DTB_LOADER is not set"))
            traits |= TRAIT_IGNORE_DTB;
    }
    bytes_free(&config);
    return traits;
}

uint32_t efi_stub_traits(const struct found_kernel *found)
{
    if (!found->zimage || !found->zimage->has_efi_entry)
        return traits_of_config(found->kernel.image);
    if (found->piggy)
        return efi_program_traits(found->piggy) & STUB_TRAITS;

    struct span file = found->zimage->file;

    return traits_of_linux_stub(
        span_slice(file, 0, (size_t)(found->payload.stream.data - file.data)));
}

/* 0 if the Image does not say. */
static unsigned long version_of(struct span image)
{
    struct span number = span_from(image_version(image), strlen("Linux version "));
    char text[sizeof "99.999"] = "", *end;

    if (number.size >= sizeof text)
        memcpy(text, number.data, sizeof text - 1);

    unsigned long major = strtoul(text, &end, 10);

    return *end == '.' ? VERSION(major, strtoul(end + 1, NULL, 10)) : 0;
}

/* Such a kernel starts with: mrc ID_MMFR0 to r3; and r3, r3, #15; cmp r3, #5. ARM or Thumb-2. */
static bool needs_lpae(struct span image)
{
    struct span entry = span_slice(image, 0, ENTRY_CODE_SIZE);

    return HOLDS(entry, "\x91\x3f\x10\xee\x0f\x30\x03\xe2\x05\x00\x53\xe3") ||
           HOLDS(entry, "\x10\xee\x91\x3f\x03\xf0\x0f\x03\x05\x2b");
}

/* Prints CONFIG_CMDLINE without the backslashes that escape its quotes. */
static void print_config_cmdline(struct bytes *options, struct bytes config)
{
    const uint8_t *next = HOLDS(config, CMDLINE_START), *end = config.data + config.size;

    if (!next)
        return;
    for (next += strlen(CMDLINE_START); next + 1 < end && *next != '"'; next++) {
        next += *next == '\\';
        bytes_print(options, "%c", *next);
    }
}

/* Nothing but IKCONFIG tells of these. */
static uint32_t read_built_in_options(struct span image, struct bytes *options)
{
    struct bytes config = {0};
    bool is_forced = false;

    if (config_read(image, &config)) {
        is_forced = config_has(config, "CMDLINE_FORCE");
        if (config_has(config, "EFI_DISABLE_PCI_DMA"))
            bytes_print(options, "efi=disable_early_pci_dma ");
        if (is_forced || config_has(config, "CMDLINE_EXTEND"))
            print_config_cmdline(options, config);
    }
    bytes_free(&config);
    return is_forced ? TRAIT_FORCES_CMDLINE : 0;
}

uint32_t efi_kernel_traits(struct span image, struct bytes *options)
{
    unsigned long version = version_of(image);
    uint32_t traits = read_built_in_options(image, options);

    if (needs_lpae(image))
        traits |= TRAIT_NEEDS_LPAE;
    if (version >= VERSION(5, 11))
        traits |= TRAIT_TAKES_ANY_BASE;
    if (version && version < VERSION(6, 1))
        traits |= TRAIT_ZERO_IS_UNMAPPED;
    /* A kernel holds the names of the properties and arguments that it reads. */
    if (HOLDS(image, "linux,uefi-system-table"))
        traits |= TRAIT_KNOWS_EFI | (HOLDS(image, "noresume\0") ? 0 : TRAIT_CANNOT_HIBERNATE);
    return traits;
}
