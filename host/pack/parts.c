#include "host/pack/parts.h"

#include "host/kernel/write_through.h"
#include "host/pack/writes.h"

bool parts_link_stub(const struct recipe *recipe, struct stub *stub)
{
    const struct settings *settings = &recipe->settings;
    bool takes_tree = !(settings->flags & FLAG_IGNORE_TRAILING_DTB) || recipe->summed_dtb_size;
    const struct {
        const char *name;
        bool is_used;
    } parts[] = {
        {"banner", settings->flags & FLAG_BANNER},
        {"write_through", image_avoids_write_back(recipe->kernel.image)},
        {"cp15", !recipe->kernel.lacks_cp15},
        {"semihosting", settings->console.width == UART_SEMIHOSTING},
        {"register_writes", settings->writes.size != 0},
        {"watchdog", writes_include(settings->writes, TO_FEED_WATCHDOG)},
        {"reset", settings->flags & FLAG_RESET_ON_FAILURE},
        {"trace", settings->flags & FLAG_TRACE},
        {"drop_arguments", settings->names.size != 0},
        {"packed_tree", recipe->summed_dtb_size != 0},
        {"joined_line", takes_tree && settings->flags & FLAGS_JOIN_LINES},
        {"rootblock", takes_tree && settings->flags & FLAG_JOIN_ROOTBLOCK},
        {"appended_tree", takes_tree},
        {"rom", settings->flags & FLAG_RUNS_FROM_ROM},
        {"efi_entry", recipe->has_efi_entry},
    };
    const char *unwanted[sizeof parts / sizeof *parts + 1] = {0};

    for (size_t i = 0, count = 0; i < sizeof parts / sizeof *parts; i++)
        if (!parts[i].is_used)
            unwanted[count++] = parts[i].name;
    return stub_link(stub, codec_kit(recipe->codec), unwanted);
}
