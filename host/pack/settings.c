#include "host/pack/settings.h"

#include "host/util/failure.h"

enum { CMDLINE_FLAGS = FLAG_IGNORE_LOADER_CMDLINE | FLAG_CMDLINE_IS_FALLBACK };

static const struct {
    const char *name;
    uint32_t flags;
} cmdline_sources[] = {
    {"packed", FLAG_IGNORE_LOADER_CMDLINE}, {"loader", FLAG_CMDLINE_IS_FALLBACK}, {"both", 0}, {0}};

const char *settings_cmdline_source_name(unsigned index)
{
    return cmdline_sources[index].name;
}

const char *settings_cmdline_source(uint32_t flags)
{
    unsigned index = 0;

    while (cmdline_sources[index].flags & ~flags)
        index++;
    return cmdline_sources[index].name;
}

void settings_read(struct settings *settings, const struct descriptor *descriptor)
{
    settings->flags = descriptor->flags;
    settings->zreladdr = descriptor->zreladdr;
    settings->machine_id = descriptor->machine_id;
    settings->console = descriptor->console;
    bytes_append(&settings->writes, descriptor->writes,
                 descriptor->write_count * sizeof *descriptor->writes);
    bytes_print(&settings->cmdline, "%s", format_cmdline(descriptor));
    bytes_print(&settings->dropped, "%s", format_dropped_arguments(descriptor));
}

static void set_cmdline_flags(struct settings *settings, uint32_t flags)
{
    settings->flags = (settings->flags & ~(uint32_t)CMDLINE_FLAGS) | flags;
}

static bool apply_cmdline(struct settings *settings, const struct settings_request *request)
{
    const char *cmdline = request->cmdline;

    if (cmdline) {
        /* A new line in place of an old one is used in the same way. */
        if (!*cmdline || !settings->cmdline.size)
            set_cmdline_flags(settings, *cmdline ? FLAG_IGNORE_LOADER_CMDLINE : 0);
        settings->cmdline.size = 0;
        bytes_print(&settings->cmdline, "%s", cmdline);
    }
    if (request->cmdline_source.known)
        set_cmdline_flags(settings, cmdline_sources[request->cmdline_source.value].flags);
    return settings->cmdline.size < MAX_CMDLINE_SIZE ||
           failure("--cmdline has %zu bytes, and the kernel reads at most %d",
                   settings->cmdline.size, MAX_CMDLINE_SIZE - 1);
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
        settings->flags |= FLAG_IGNORE_TRAILING_DTB;
    if (request->ignores_loader_memory)
        settings->flags |= FLAG_IGNORE_LOADER_MEMORY;
    if (request->console.width != UART_NONE)
        settings->console = request->console;
    if (request->dropped.size) {
        settings->dropped.size = 0;
        bytes_print(&settings->dropped, "%s", bytes_text(request->dropped));
    }
    if (request->writes.size) {
        settings->writes.size = 0;
        bytes_append(&settings->writes, request->writes.data, request->writes.size);
    }
    if (!apply_cmdline(settings, request))
        return false;

    size_t size = settings->writes.size + settings->cmdline.size + 1 + settings->dropped.size + 1;
    return size <= MAX_SETTINGS_SIZE ||
           failure("--cmdline, --drop-arg and --write-reg take %zu bytes, and the limit is %d",
                   size, MAX_SETTINGS_SIZE);
}

void settings_free(struct settings *settings)
{
    bytes_free(&settings->writes);
    bytes_free(&settings->cmdline);
    bytes_free(&settings->dropped);
}

void settings_request_free(struct settings_request *request)
{
    bytes_free(&request->writes);
    bytes_free(&request->dropped);
}
