#include "host/cli/inspect_settings.h"

#include "host/pack/settings.h"

static void report_settings(struct report *report, const struct descriptor *descriptor)
{
    const struct uart *console = &descriptor->console;
    const char *cmdline = format_cmdline(descriptor);
    const char *dropped = format_dropped_arguments(descriptor);
    uint32_t flags = descriptor->flags;

    if (flags & FLAG_FIXED_ZRELADDR)
        report_number(report, "zreladdr", descriptor->zreladdr, HEX);
    if (*cmdline || flags & FLAG_IGNORE_LOADER_CMDLINE) {
        report_text(report, "cmdline", cmdline);
        report_text(report, "cmdline_from", settings_cmdline_source(flags));
    }
    if (*dropped)
        report_text(report, "drop_args", dropped);
    if (console->width == UART_SEMIHOSTING)
        report_flag(report, "semihosting", true);
    else if (console->width != UART_NONE)
        report_number(report, "console_data_register", console->data_addr, HEX);
    if (flags & FLAG_BANNER)
        report_flag(report, "banner", true);
    if (flags & FLAG_IGNORE_TRAILING_DTB)
        report_flag(report, "ignore_trailing_dtb", true);
    if (flags & FLAG_IGNORE_LOADER_MEMORY)
        report_flag(report, "ignore_loader_memory", true);
}

static void report_machine_id(struct report *report, const struct found_kernel *found)
{
    if (found->piggy && format_descriptor(found->piggy)->flags & FLAG_SET_MACHINE_ID)
        report_number(report, "machine_id", format_descriptor(found->piggy)->machine_id, DECIMAL);
    else if (found->machine_id.known)
        report_number(report, "machine_id", found->machine_id.value, DECIMAL);
}

static void report_writes(struct report *report, const struct descriptor *descriptor)
{
    static const struct column columns[] = {{"address", 10}, {"value", 10}, {0}};

    report_table(report, "writes", columns);
    for (uint32_t i = 0; i < descriptor->write_count; i++) {
        report_number(report, NULL, descriptor->writes[i].addr, HEX);
        report_number(report, NULL, descriptor->writes[i].value, HEX);
    }
    report_table_end(report);
}

void inspect_settings(struct report *report, const struct found_kernel *found)
{
    report_machine_id(report, found);
    if (found->piggy) {
        report_settings(report, format_descriptor(found->piggy));
        report_writes(report, format_descriptor(found->piggy));
    }
}
