/* Finding what the loader passed: a device tree or ATAGs at r2, and a tree after the file. */
#include "boot/boot.h"
#include "boot/report.h"
#include "boot/rom.h"
#include "lib/image/part.h"
#include "lib/params/atags.h"

static bool has_header(uint32_t addr)
{
    return addr != 0 && addr % 4 == 0 && addr < ADDRESS_LIMIT && is_readable(addr) &&
           is_readable(addr + TREE_HEADER_SIZE - 4);
}

/* A size of 0 leaves the params of no kind. */
static void found(struct params *params, enum params_kind kind, uint32_t addr, uint32_t size)
{
    if (size)
        *params = (struct params){kind, pointer_to(addr), range_at(addr, size)};
}

/* Returns whether a tree's magic is there. If the tree is broken, it is of no kind. */
static bool find_tree(struct scanned_params *tree, uint32_t addr)
{
    if (!has_header(addr) || !tree_is_likely(pointer_to(addr)))
        return false;
    found(&tree->params, PARAMS_TREE, addr,
          tree_scan(pointer_to(addr), ADDRESS_LIMIT - addr, &tree->index));
    return true;
}

static bool find_atags(struct params *params, uint32_t addr)
{
    if (has_header(addr))
        found(params, PARAMS_ATAGS, addr, atags_size(pointer_to(addr), ADDRESS_LIMIT - addr));
    return params->kind == PARAMS_ATAGS;
}

PART(packed_tree) static void check_packed_tree(const struct findings *findings, uint32_t addr)
{
    /* kexec and barebox leave the appended tree behind, LK clears its magic; each passes its own.
     */
    bool is_whole =
        findings->appended.params.kind == PARAMS_TREE
            ? checksum_matches(pointer_to(addr), piggy_data.dtb_size, &piggy_data.dtb_sum)
            : findings->loaders.params.kind == PARAMS_TREE;

    if (piggy_data.dtb_size && !is_whole)
        report_failure("DTB damaged: wrong checksum of %08x-%08x", addr,
                       addr + piggy_data.dtb_size);
}

PART(appended_tree) static void find_appended_tree(struct findings *findings, uint32_t params_addr)
{
    uint32_t addr = file_addr() + format_file_size(&stub_header);

    if (addr == params_addr ||
        !(findings->loaders.params.kind == PARAMS_TREE ? format_prefers_trailing_tree(&piggy_data)
                                                       : format_takes_trailing_tree(&piggy_data)))
        return;
    if (find_tree(&findings->appended, addr) && findings->appended.params.kind == PARAMS_NONE)
        report_failure("broken DTB at %08x", addr);
    check_packed_tree(findings, addr);
}

/* The EFI entry has allocated the RAM from the kernel's tables up to r1, and placed the initrd. */
PART(efi_entry) static void keep_to_efi_arena(struct boot *boot)
{
    struct layout *layout = &boot->layout;

    if (!(piggy_data.flags & FLAG_ENTERED_BY_EFI))
        return;
    layout_set_ram(
        layout, &(struct range_set){1, {{layout->zreladdr - FIRST_TABLES_SIZE, boot->machine_id}}});
    layout->objects[OBJECT_INITRD] = (struct range){0, 0};
    boot->machine_id = piggy_data.machine_id;
}

void loader_survey(struct boot *boot)
{
    struct handover *handover = &boot->handover;
    struct findings findings = {0};
    uint32_t load_addr = file_addr();
    bool r2_has_magic = find_tree(&findings.loaders, boot->params_addr);

    /* Old loaders do not set r2; the kernel then looks at the usual place. */
    if (!r2_has_magic && !find_atags(&findings.loaders.params, boot->params_addr))
        find_atags(&findings.loaders.params,
                   layout_default_base(&stub_header, load_addr) + ATAGS_USUAL_OFFSET);
    find_appended_tree(&findings, boot->params_addr);
    handover_survey(handover, &findings, &stub_header, load_addr, &boot->layout);
    keep_to_efi_arena(boot);
    rom_finish_survey(boot);
    if (handover->params.kind == PARAMS_NONE && r2_has_magic)
        report_failure("broken DTB at %08x", boot->params_addr);
    /* Without a machine number, a kernel can do nothing but hang. */
    if (handover->params.kind == PARAMS_NONE && boot->params_addr && boot->machine_id == UINT32_MAX)
        report_failure("no DTB at %08x", boot->params_addr);
    if (handover->superseded.kind != PARAMS_TREE)
        boot->console_trees[0] = 0;
    boot->console_trees[1] = handover->params.range.start;
}
