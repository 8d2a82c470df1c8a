#include "host/pack/settings.h"

#include "host/pack/writes.h"
#include "host/util/failure.h"

enum {
    NO_MEMORY = FLAG_MERGE_NO_DTB | FLAG_MERGE_NO_MEMORY,
    MAX_ALTERNATIVES = 5,
};

/* Each alternative comes before those whose flags it includes, so the last has none. */
static const struct alternative {
    const char *name;
    uint32_t flags;
} choices[CHOICE_COUNT][MAX_ALTERNATIVES + 1] = {
    [CHOICE_CMDLINE_FROM] = {{"packed", FLAG_IGNORE_LOADER_CMDLINE},
                             {"loader", FLAG_CMDLINE_IS_FALLBACK},
                             {"both", 0}},
    [CHOICE_TRAILING_DTB] = {{"never", FLAG_IGNORE_TRAILING_DTB},
                             {"fallback", FLAG_PREFER_LOADER_DTB},
                             {"always", 0}},
    [CHOICE_MERGE] = {{"none", FLAGS_MERGE_NOTHING},
                      {"atags-cmdline", NO_MEMORY | FLAG_MERGE_NO_INITRD_OR_SERIAL},
                      {"atags-no-memory", NO_MEMORY},
                      {"atags", FLAG_MERGE_NO_DTB},
                      {"all", 0}},
    [CHOICE_MERGE_CMDLINE] = {{"rootblock-mvebu", FLAGS_JOIN_LINES},
                              {"rootblock", FLAG_JOIN_ROOTBLOCK},
                              {"extend", FLAG_JOIN_LINE},
                              {"replace", 0}},
    [CHOICE_ON_FAILURE] = {{"reset", FLAG_RESET_ON_FAILURE}, {"halt", 0}},
};

const char *settings_choice_name(enum choice choice, unsigned index)
{
    return choices[choice][index].name;
}

const char *settings_chosen(enum choice choice, uint32_t flags)
{
    const struct alternative *alternative = choices[choice];

    while (alternative->flags & ~flags)
        alternative++;
    return alternative->name;
}

void settings_read(struct settings *settings, const struct descriptor *descriptor)
{
    settings->flags = descriptor->flags;
    settings->zreladdr = descriptor->zreladdr;
    settings->machine_id = descriptor->machine_id;
    /* A tree's console is read anew, from the tree that the new image has. */
    if (descriptor->flags & FLAG_CONSOLE_IS_FALLBACK)
        settings->flags &= ~(uint32_t)FLAG_CONSOLE_IS_FALLBACK;
    else
        settings->console = descriptor->console;
    bytes_append(&settings->writes, descriptor->writes,
                 descriptor->write_count * sizeof *descriptor->writes);
    bytes_print(&settings->cmdline, "%s", format_cmdline(descriptor));
    bytes_print(&settings->names, "%s", format_argument_names(descriptor));
}

static void choose(struct settings *settings, enum choice choice, uint32_t flags)
{
    for (const struct alternative *other = choices[choice]; other->name; other++)
        settings->flags &= ~other->flags;
    settings->flags |= flags;
}

static bool apply_names(struct settings *settings, const struct settings_request *request)
{
    struct bytes names = request->kept.size ? request->kept : request->dropped;

    if (names.size) {
        settings->flags &= ~(uint32_t)FLAG_KEEP_NAMED_ARGUMENTS;
        settings->flags |= request->kept.size ? FLAG_KEEP_NAMED_ARGUMENTS : 0;
        settings->names.size = 0;
        bytes_print(&settings->names, "%s", bytes_text(names));
    }
    return !request->kept.size || !request->dropped.size ||
           failure("--keep-arg drops all other arguments, so it does not go with --drop-arg");
}

static bool apply_cmdline(struct settings *settings, const struct settings_request *request)
{
    const char *cmdline = request->cmdline;

    if (cmdline) {
        /* A new line in place of an old one is used in the same way. */
        if (!*cmdline || !settings->cmdline.size)
            choose(settings, CHOICE_CMDLINE_FROM, *cmdline ? FLAG_IGNORE_LOADER_CMDLINE : 0);
        settings->cmdline.size = 0;
        bytes_print(&settings->cmdline, "%s", cmdline);
    }
    return settings->cmdline.size < MAX_CMDLINE_SIZE ||
           failure("--cmdline has %zu bytes, and the kernel reads at most %d",
                   settings->cmdline.size, MAX_CMDLINE_SIZE - 1);
}

/* New writes replace the old ones of their own occasion. */
static void apply_writes(struct settings *settings, const struct settings_request *request)
{
    for (enum occasion occasion = 0; occasion < OCCASION_COUNT; occasion++)
        if (writes_include(request->writes, occasion))
            writes_replace(&settings->writes, occasion, request->writes);
    if (writes_include(request->writes, TO_RESET))
        settings->flags |= FLAG_RESET_ON_FAILURE;
}

static bool settle_reset(struct settings *settings, const struct settings_request *request)
{
    if (settings->flags & FLAG_RESET_ON_FAILURE)
        return true;
    writes_replace(&settings->writes, TO_RESET, (struct bytes){0});
    return !writes_include(request->writes, TO_RESET) ||
           failure("--reset-reg does not go with --on-failure halt");
}

bool settings_apply(struct settings *settings, const struct settings_request *request)
{
    if (request->zreladdr.known) {
        settings->flags |= FLAG_FIXED_ZRELADDR;
        settings->zreladdr = request->zreladdr.value;
    }
    if (request->machine_id.known) {
        settings->flags |= FLAG_SET_MACHINE_ID;
        settings->machine_id = request->machine_id.value;
    }
    if (request->prints_banner)
        settings->flags |= FLAG_BANNER;
    if (request->ignores_trailing_dtb)
        choose(settings, CHOICE_TRAILING_DTB, FLAG_IGNORE_TRAILING_DTB);
    if (request->ignores_loader_memory)
        settings->flags |= FLAG_IGNORE_LOADER_MEMORY;
    if (request->console.width != UART_NONE)
        settings->console = request->console;
    if (request->traces)
        settings->flags |= FLAG_TRACE;
    if (request->stops_tracing)
        settings->flags &= ~(uint32_t)FLAG_TRACE;
    apply_writes(settings, request);
    if (!apply_names(settings, request) || !apply_cmdline(settings, request))
        return false;
    for (enum choice choice = 0; choice < CHOICE_COUNT; choice++)
        if (request->choices[choice].known)
            choose(settings, choice, choices[choice][request->choices[choice].value].flags);
    if (!settle_reset(settings, request))
        return false;

    size_t size = settings->writes.size + settings->cmdline.size + 1 + settings->names.size + 1;
    return size <= MAX_SETTINGS_SIZE || failure("--cmdline, --drop-arg, --keep-arg and register "
                                                "writes take %zu bytes, and the limit is %d",
                                                size, MAX_SETTINGS_SIZE);
}

void settings_free(struct settings *settings)
{
    bytes_free(&settings->writes);
    bytes_free(&settings->cmdline);
    bytes_free(&settings->names);
}

void settings_request_free(struct settings_request *request)
{
    bytes_free(&request->writes);
    bytes_free(&request->dropped);
    bytes_free(&request->kept);
}
