#include <stdlib.h>
#include <string.h>

#include "host/cli/arguments.h"
#include "host/cli/inspect_settings.h"
#include "host/container/dtb.h"
#include "host/container/elf.h"
#include "host/container/input.h"
#include "host/container/uimage.h"
#include "host/estimate/ram.h"
#include "host/estimate/sizes.h"
#include "host/kernel/image.h"
#include "host/pack/efi_traits.h"

static void report_efi_traits(struct report *report, uint32_t traits)
{
    struct bytes list = {0};

    for (unsigned i = 0; efi_trait_name(i); i++)
        if (traits >> i & 1)
            bytes_print(&list, "%s%s", list.size ? "," : "", efi_trait_name(i));
    report_text(report, "efi_traits", bytes_text(list));
    bytes_free(&list);
}

static void report_kernel(struct report *report, const struct found_kernel *found)
{
    static const char *const orders[] = {
        [ORDER_LITTLE] = "little-endian", [ORDER_BE8] = "BE8", [ORDER_BE32] = "BE32"};
    const struct kernel *kernel = &found->kernel;
    struct span line = image_version(kernel->image);
    char *version = line.size ? strndup((const char *)line.data, line.size) : NULL;

    report_text(report, "version", version);
    report_number(report, "image_size", kernel->image.size, DECIMAL);
    report_text(report, "codec", found->payload.codec);
    if (found->payload.codec)
        report_fraction(report, "ratio",
                        (double)found->payload.stream.size / (double)kernel->image.size);
    report_optional(report, "text_offset", kernel->text_offset, HEX);
    report_optional(report, "bss_size", kernel->bss_size, DECIMAL);
    report_optional(report, "ram_needed", ram_needed(found), DECIMAL);
    report_text(report, "byte_order", orders[kernel->order]);
    if (kernel->refusal)
        report_text(report, "unsupported", kernel->refusal);
    report_flag(report, "efi_entry", found->zimage && found->zimage->has_efi_entry);
    if (found->zimage && found->zimage->has_efi_entry)
        report_efi_traits(report, efi_stub_traits(found));
    free(version);
}

static void report_uimage(struct report *report, const struct uimage *uimage)
{
    report_text(report, "uimage_name", uimage->name);
    report_number(report, "uimage_type", uimage->type, DECIMAL);
    report_number(report, "uimage_time", uimage->time, DECIMAL);
    report_number(report, "uimage_load", uimage->load, HEX);
    report_number(report, "uimage_entry", uimage->entry, HEX);
}

/* Absent where Linux's rule holds; unknown where the wrapper has a rule of its own. */
static void report_zreladdr(struct report *report, const struct found_kernel *found)
{
    struct zreladdr old = found->zimage ? found->zimage->zreladdr : (struct zreladdr){0};
    struct optional addr = either(old.fixed, found->kernel.fixed_addr);

    if (addr.known || (found->zimage && !old.follows_rule))
        report_optional(report, "zreladdr", addr, HEX);
}

static void report_layers(struct report *report, const struct input *input)
{
    static const struct column columns[] = {{"depth", 5}, {"kind", -13}, {"offset", 10},
                                            {"size", 10}, {"name", 0},   {0}};

    report_table(report, "layers", columns);
    for (const struct layer *layer = input->whole.first_inner; layer;
         layer = layer_following(layer, &input->whole)) {
        report_number(report, NULL, layer->depth, DECIMAL);
        report_text(report, NULL, layer->kind);
        report_number(report, NULL, layer->offset, HEX);
        report_number(report, NULL, layer->data.size, DECIMAL);
        report_text(report, NULL, layer->name);
    }
    report_table_end(report);
}

static void report_dtb_rows(struct report *report, struct span trees)
{
    for (struct span tree; dtb_next(&trees, &tree);) {
        void *copy = dtb_copy(tree);

        report_number(report, NULL, tree.size, DECIMAL);
        report_flag(report, NULL, !copy);
        report_text(report, NULL, copy ? dtb_string(copy, 0, "model") : NULL);
        free(copy);
    }
}

static void report_dtbs(struct report *report, const struct found_kernel *found)
{
    static const struct column columns[] = {{"size", 8}, {"damaged", -7}, {"model", 0}, {0}};

    report_table(report, "dtbs", columns);
    report_dtb_rows(report, found->dtbs);
    report_dtb_rows(report, found->container_dtbs);
    report_table_end(report);
}

static void report_sections(struct report *report, const struct elf_file *elf)
{
    static const struct column columns[] = {
        {"name", -22}, {"address", 10}, {"size", 10}, {"image_offset", 12}, {0}};
    const struct elf_section *sections = (const struct elf_section *)elf->sections.data;

    report_table(report, "sections", columns);
    for (size_t i = 0; i < elf->sections.size / sizeof *sections; i++) {
        report_text(report, NULL, sections[i].name);
        report_number(report, NULL, sections[i].addr, HEX);
        report_number(report, NULL, sections[i].size, DECIMAL);
        report_optional(report, NULL, sections[i].image_offset, HEX);
    }
    report_table_end(report);
}

static void report_sizes(struct report *report, const struct dense_sizes *sizes, size_t stream_size)
{
    static const struct column columns[] = {
        {"content", -12}, {"unpacked", 10}, {"packed", 10}, {"share", 6}, {0}};

    report_table(report, "sizes", columns);
    for (enum dense_content content = 0; content < DENSE_CONTENTS; content++) {
        if (content == DENSE_DESCRIPTIONS && !sizes->packed[content])
            continue;
        report_text(report, NULL, dense_content_name(content));
        report_number(report, NULL, sizes->unpacked[content], DECIMAL);
        report_number(report, NULL, sizes->packed[content], DECIMAL);
        report_fraction(report, NULL, sizes->packed[content] / (double)stream_size);
    }
    report_table_end(report);
}

/* `sizes` may be NULL. */
static void inspect(struct report *report, const struct input *input,
                    const struct dense_sizes *sizes)
{
    const struct found_kernel *found = &input->found;
    const struct elf_file *elf = found->elf;

    report_text(report, "file", input->name);
    report_number(report, "file_size", input->file.content.size, DECIMAL);
    report_kernel(report, found);
    if (elf) {
        report_optional(report, "init_size", elf->init_size, DECIMAL);
        report_number(report, "debug_size", elf->debug_size, DECIMAL);
    }
    if (found->uimage)
        report_uimage(report, found->uimage->details);
    if (!found->piggy)
        report_zreladdr(report, found);
    inspect_settings(report, found);
    report_layers(report, input);
    report_dtbs(report, found);
    if (elf)
        report_sections(report, elf);
    if (sizes)
        report_sizes(report, sizes, found->payload.stream.size);
    report_end(report);
}

struct request {
    bool json, wants_sizes;
};

static bool run(const char *input_path, void *fields)
{
    const struct request *request = fields;
    struct warnings warnings = {0};
    struct input input = {0};
    struct dense_sizes sizes;
    bool loaded = input_load(&input, input_path, REFUSE_UNKNOWN, &warnings) &&
                  (!request->wants_sizes || sizes_measure(&input.found, &sizes));

    if (loaded)
        inspect(&(struct report){.json = request->json}, &input,
                request->wants_sizes ? &sizes : NULL);
    warnings_finish(&warnings, loaded);
    input_free(&input);
    return loaded;
}

static const struct command_option options[] = {
    {"json", NULL, "print one JSON object, for scripts", read_flag, offsetof(struct request, json)},
    {"sizes", NULL, "also say where the packed bytes go", read_flag,
     offsetof(struct request, wants_sizes)},
    {0},
};

const struct command inspect_command = {
    .name = "inspect",
    .synopsis = "INPUT [--json] [--sizes]",
    .summary = "Show a file's layers, and the facts about its kernel",
    .example = "piggy inspect /boot/vmlinuz",
    .groups = (const struct option_group[]){{options, 0}, {0}},
    .request_size = sizeof(struct request),
    .run = run,
};
