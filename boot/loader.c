/* Finding what the loader passed: a device tree or ATAGs at r2, and a tree after the file. */
#include "boot/boot.h"
#include "boot/report.h"
#include "lib/params/atags.h"

static bool has_header(uint32_t addr)
{
    return addr != 0 && addr % 4 == 0 && addr < ADDRESS_LIMIT && is_readable(addr) &&
           is_readable(addr + TREE_HEADER_SIZE - 4);
}

static void found(struct params *params, enum params_kind kind, uint32_t addr, uint32_t size)
{
    if (!size)
        report_failure(kind == PARAMS_TREE ? "broken DTB at %08x" : "broken ATAG list at %08x",
                       addr);
    params->kind = kind;
    params->data = pointer_to(addr);
    params->range = range_at(addr, size);
}

static bool find_tree(struct params *params, struct tree_index *index, uint32_t addr)
{
    if (!has_header(addr) || !tree_is_likely(pointer_to(addr)))
        return false;
    found(params, PARAMS_TREE, addr, tree_size(pointer_to(addr), ADDRESS_LIMIT - addr, index));
    return true;
}

static bool find_atags(struct params *params, uint32_t addr)
{
    if (!has_header(addr) || !atags_are_likely(pointer_to(addr)))
        return false;
    found(params, PARAMS_ATAGS, addr, atags_size(pointer_to(addr), ADDRESS_LIMIT - addr));
    return true;
}

static bool has_packed_sum(uint32_t addr)
{
    return checksum_matches(pointer_to(addr), piggy_data.dtb_size, &piggy_data.dtb_sum);
}

static bool find_appended_tree(struct boot *boot, struct tree_index *index, bool loader_has_tree)
{
    struct params *params = &boot->handover.params;
    uint32_t addr = address_of(&stub_header) + stub_header.zimage.end;
    bool is_packed = piggy_data.dtb_size != 0;

    if (addr == boot->params_addr || !format_takes_trailing_tree(&piggy_data))
        return false;
    bool is_present = find_tree(params, index, addr) && !tree_is_stamped(params);

    /* kexec and barebox leave the appended tree behind, and pass one of their own. */
    if (is_packed && (is_present ? !has_packed_sum(addr) : !loader_has_tree))
        report_failure("DTB damaged: wrong checksum of %08x-%08x", addr,
                       addr + piggy_data.dtb_size);
    return is_present;
}

void loader_survey(struct boot *boot)
{
    struct handover *handover = &boot->handover;
    struct tree_index index[2];
    uint32_t load_addr = address_of(&stub_header);
    bool has_tree = find_tree(&handover->notes, &index[1], boot->params_addr);

    /* Old loaders do not set r2; the kernel then looks at the usual place. */
    if (!has_tree && !find_atags(&handover->notes, boot->params_addr))
        find_atags(&handover->notes,
                   layout_default_base(&stub_header, load_addr) + ATAGS_USUAL_OFFSET);
    handover->is_appended = find_appended_tree(boot, &index[0], has_tree);
    if (!handover->is_appended) {
        handover->params = handover->notes;
        handover->notes = (struct params){0};
        index[0] = index[1];
    }
    /* Without a machine number, a kernel can do nothing but hang. */
    if (handover->params.kind == PARAMS_NONE && boot->params_addr && boot->machine_id == UINT32_MAX)
        report_failure("no DTB at %08x", boot->params_addr);
    if (handover->notes.kind != PARAMS_TREE)
        boot->console_trees[0] = 0;
    boot->console_trees[1] = handover->params.range.start;
    handover_survey(handover, index, &stub_header, load_addr, &boot->layout);
}
