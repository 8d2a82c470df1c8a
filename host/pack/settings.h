/* What the packer tells the stub to do at boot, beyond decoding the kernel. */
#ifndef HOST_PACK_SETTINGS_H
#define HOST_PACK_SETTINGS_H

#include "host/util/bytes.h"
#include "host/util/optional.h"
#include "lib/image/format.h"

/* All zeros is the default. */
struct settings {
    uint32_t flags; /* enum descriptor_flag */
    uint32_t zreladdr;
    uint32_t machine_id;
    uint32_t rom_addr; /* the header's start */
    struct uart console;
    struct bytes writes;  /* see host/pack/writes.h */
    struct bytes cmdline; /* text */
    struct bytes names;   /* text: arguments to drop or to keep, separated by spaces */
};

/* Settings that take one of a few names, each of which stands for some flags. */
enum choice {
    CHOICE_CMDLINE_FROM,
    CHOICE_TRAILING_DTB,
    CHOICE_MERGE,
    CHOICE_MERGE_CMDLINE,
    CHOICE_ON_FAILURE,
    CHOICE_COUNT,
};

/* Changes to the settings. What is zero, NULL or empty changes nothing. */
struct settings_request {
    struct optional zreladdr, machine_id;
    struct optional rom_addr;
    bool runs_from_rom, runs_from_ram;
    bool prints_banner, ignores_trailing_dtb, ignores_loader_memory;
    bool traces, stops_tracing;
    struct uart console;
    struct bytes writes, dropped, kept; /* as above */
    const char *cmdline;
    struct optional choices[CHOICE_COUNT]; /* indices of settings_choice_name */
};

void settings_request_free(struct settings_request *request);

/* Copies what an image of ours holds into zeroed `settings`. */
void settings_read(struct settings *settings, const struct descriptor *descriptor);

bool settings_apply(struct settings *settings, const struct settings_request *request);

void settings_free(struct settings *settings);

/* The names of a choice, then NULL. */
const char *settings_choice_name(enum choice choice, unsigned index);

/* The one that gives these flags. */
const char *settings_chosen(enum choice choice, uint32_t flags);

#endif
