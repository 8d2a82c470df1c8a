#include "host/kernel/image.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "host/kernel/extent.h"
#include "host/util/failure.h"
#include "lib/plan/layout.h"

enum {
    LOWEST_PAGE_OFFSET = 1 << 30,
    PAGE_OFFSET_ALIGNMENT = 256 << 20,
    XIP_AREA_SIZE = 16 << 20,    /* below PAGE_OFFSET; only an XIP kernel runs there */
    PAGE_TABLES_SIZE = 16 << 10, /* they end where the Image starts */
    MAX_VERSION_SIZE = 512,
};

bool image_recognise(struct span data)
{
    return stext_recognise(data);
}

bool image_starts_here(struct span data)
{
    struct stext stext = stext_read(data);
    struct extent extent;

    return extent_find(&stext, &extent) && extent.is_exact;
}

static bool runs_below_page_offset(const struct stext *stext)
{
    return stext->is_recognised &&
           stext->targets[0] % PAGE_OFFSET_ALIGNMENT >= PAGE_OFFSET_ALIGNMENT - XIP_AREA_SIZE;
}

/* A vendor may have moved PAGE_OFFSET down there; but then the bss still follows the Image. */
bool image_is_xip(struct span image)
{
    struct stext stext = stext_read(image);
    struct extent extent;

    return runs_below_page_offset(&stext) &&
           !(extent_find(&stext, &extent) && extent_least_size(&stext, &extent) <= image.size);
}

bool image_ends_early(struct span image)
{
    struct stext stext = stext_read(image);

    return stext.is_recognised && stext.text_offset.known &&
           stext.targets[0] % PAGE_OFFSET_ALIGNMENT >= stext.text_offset.value + image.size;
}

/* By the names in the record of its processor. */
static bool names_cortex_m(struct span bytes)
{
    static const char names[] = "armv7m\0v7m";

    return span_contains(bytes, names, sizeof names);
}

bool image_check_supported(struct span data)
{
    return !names_cortex_m(data) || failure(CORTEX_M_REFUSAL);
}

static const char *find_refusal(const struct kernel *kernel, const struct stext *stext)
{
    if (kernel->order == ORDER_BE32)
        return BE32_REFUSAL;
    if (stext->is_cortex_m || (!stext->is_recognised && names_cortex_m(kernel->image)))
        return CORTEX_M_REFUSAL;
    return image_is_xip(kernel->image) ? XIP_REFUSAL : NULL;
}

/* Two signs must agree: no page tables, and an address or a message that no other kernel has. */
static bool lacks_mmu(const struct kernel *kernel, const struct stext *stext)
{
    uint32_t addr = kernel->link_addr.value;
    bool may_be_virtual = addr >= LOWEST_PAGE_OFFSET && addr % TEXT_ALIGNMENT == TEXT_REMAINDER &&
                          addr % PAGE_OFFSET_ALIGNMENT == text_offset_of(addr);

    return !stext->builds_page_tables &&
           (!may_be_virtual ||
            span_contains_text(kernel->image, "Allocation of length %lu from process"));
}

/* Linux's size table and the size of .bss both leave out the gap between the Image and the bss. */
static void learn_extent(struct kernel *kernel, const struct extent *extent)
{
    /* A file system that follows the Image is moved up past the bss, so that takes no less. */
    uint32_t size = extent->bss_end - (uint32_t)MIN(kernel->image.size, extent->bss_start);

    kernel->link_addr = either(kernel->link_addr, known(extent->link_addr));
    if (kernel->link_addr.value == extent->link_addr)
        kernel->bss_size = known(MAX(size, kernel->bss_size.value));
    else
        kernel->link_addr.known = false;
}

static void learn_addresses(struct kernel *kernel, const struct stext *stext)
{
    uint32_t addr = kernel->link_addr.value;
    uint32_t after_tables = stext->page_tables_addr.value + PAGE_TABLES_SIZE;

    kernel->lacks_mmu = lacks_mmu(kernel, stext);
    if (kernel->lacks_mmu) {
        kernel->lacks_cp15 = stext->is_recognised && !stext->reads_cpu_id;
        kernel->fixed_addr = known(addr);
        kernel->text_offset = either(kernel->text_offset, known(addr % SECTION_BYTES));
    } else if (addr % TEXT_ALIGNMENT == TEXT_REMAINDER) {
        kernel->text_offset =
            either(kernel->text_offset, either(stext->text_offset, known(text_offset_of(addr))));
        if (stext->page_tables_addr.known && (after_tables - addr) % SECTION_BYTES == 0)
            kernel->fixed_addr = known(after_tables);
    }
}

/* A kernel that does not adapt to its base is built for one, which may be any section. */
static uint32_t base_alignment(const struct stext *stext)
{
    if (stext->patches_in_16_mib_steps)
        return 16 << 20;
    return stext->builds_page_tables && !stext->text_offset.known ? SECTION_BYTES : BASE_ALIGNMENT;
}

void image_learn(struct kernel *kernel)
{
    struct stext stext = stext_read(kernel->image);
    struct extent extent;

    if (kernel->order == ORDER_LITTLE)
        kernel->order = stext.code.order;
    if (!kernel->refusal)
        kernel->refusal = find_refusal(kernel, &stext);
    kernel->base_alignment = base_alignment(&stext);
    if (!image_is_xip(kernel->image) && extent_find(&stext, &extent))
        learn_extent(kernel, &extent);
    if (kernel->link_addr.known)
        learn_addresses(kernel, &stext);
}

/* Since 6.1 a placeholder without the build's number, "#1", comes before the real line. */
struct span image_version(struct span image)
{
    static const char prefix[] = "Linux version ";
    struct span version = {0};
    const uint8_t *line;

    while ((line = memmem(image.data, image.size, prefix, strlen(prefix)))) {
        size_t size = 0;

        image = span_from(image, (size_t)(line - image.data));
        while (size < image.size && size < MAX_VERSION_SIZE && line[size] && line[size] != '\n')
            size++;
        if (size > strlen(prefix) && isdigit(line[strlen(prefix)])) {
            version = (struct span){line, size};
            if (!memmem(line, size, " # ", 3))
                break;
        }
        image = span_from(image, size);
    }
    return version;
}
