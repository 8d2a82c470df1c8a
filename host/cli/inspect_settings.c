#include "host/cli/inspect_settings.h"

#include "host/container/piggy.h"
#include "host/pack/inherit.h"
#include "host/pack/settings.h"
#include "lib/image/writes.h"

static void report_tree_handling(struct report *report, uint32_t flags, bool has_packed_tree)
{
    report_text(report, "trailing_dtb", settings_chosen(CHOICE_TRAILING_DTB, flags));
    if (flags & FLAG_IGNORE_TRAILING_DTB && !has_packed_tree)
        return;
    report_text(report, "merge", settings_chosen(CHOICE_MERGE, flags));
    if (!(flags & FLAG_MERGE_NO_CMDLINE))
        report_text(report, "merge_cmdline", settings_chosen(CHOICE_MERGE_CMDLINE, flags));
}

/* What a repack will inherit. */
static void report_wrapper(struct report *report, const struct found_kernel *found)
{
    static const char *const sources[] = {
        [LEARNT_FROM_CODE] = "wrapper", [LEARNT_FROM_CONFIG] = "IKCONFIG"};
    struct wrapper wrapper = inherit_wrapper(found);

    if (wrapper.evidence != LEARNT_FROM_NOTHING) {
        report_text(report, "learnt_from", sources[wrapper.evidence]);
        report_tree_handling(report, wrapper.flags, false);
    }
}

static void report_settings(struct report *report, const struct descriptor *descriptor)
{
    const struct uart *console = &descriptor->console;
    const char *cmdline = format_cmdline(descriptor);
    const char *names = format_argument_names(descriptor);
    uint32_t flags = descriptor->flags;

    report_tree_handling(report, flags, descriptor->dtb_size != 0);
    if (flags & FLAG_FIXED_ZRELADDR)
        report_number(report, "zreladdr", descriptor->zreladdr, HEX);
    if (*cmdline || flags & FLAG_IGNORE_LOADER_CMDLINE) {
        report_text(report, "cmdline", cmdline);
        report_text(report, "cmdline_from", settings_chosen(CHOICE_CMDLINE_FROM, flags));
    }
    if (*names)
        report_text(report, flags & FLAG_KEEP_NAMED_ARGUMENTS ? "keep_args" : "drop_args", names);
    if (console->width == UART_SEMIHOSTING)
        report_flag(report, "semihosting", true);
    else if (console->width != UART_NONE)
        report_number(report, "console_data_register", console->data_addr, HEX);
    if (flags & FLAG_BANNER)
        report_flag(report, "banner", true);
    if (flags & FLAG_TRACE)
        report_flag(report, "trace", true);
    if (flags & FLAG_RESET_ON_FAILURE)
        report_text(report, "on_failure", settings_chosen(CHOICE_ON_FAILURE, flags));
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
    static const struct column columns[] = {{"address", 10}, {"value", 10}, {"bits", 4}, {0}};
    static const char *const keys[] = {
        [AT_START] = "writes", [TO_FEED_WATCHDOG] = "watchdog_writes", [TO_RESET] = "reset_writes"};
    struct sized_write write;

    for (enum occasion occasion = 0; occasion < OCCASION_COUNT; occasion++) {
        report_table(report, keys[occasion], columns);
        for (struct write_list list = writes_of(descriptor);
             writes_next(&list, occasion, &write);) {
            report_number(report, NULL, write.addr, HEX);
            report_number(report, NULL, write.value, HEX);
            report_number(report, NULL, 8 * (uint64_t)write.size, DECIMAL);
        }
        report_table_end(report);
    }
}

static void report_rom(struct report *report, const struct found_kernel *found)
{
    uint32_t addr = found->zimage ? found->zimage->rom_addr : 0;

    if (addr || (found->piggy && format_descriptor(found->piggy)->flags & FLAG_RUNS_FROM_ROM))
        report_flag(report, "rom", true);
    if (addr)
        report_number(report, "rom_addr", addr, HEX);
}

void inspect_settings(struct report *report, const struct found_kernel *found)
{
    report_rom(report, found);
    report_machine_id(report, found);
    if (found->piggy) {
        report_text(report, "packed_by", piggy_packer_name(found->piggy));
        report_settings(report, format_descriptor(found->piggy));
        report_writes(report, format_descriptor(found->piggy));
    } else {
        report_wrapper(report, found);
    }
}
