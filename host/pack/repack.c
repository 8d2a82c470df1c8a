#include "host/pack/repack.h"

#include "host/container/elf.h"
#include "host/container/uimage.h"
#include "host/pack/losses.h"
#include "host/pack/pack.h"
#include "host/pack/stub_elf.h"
#include "host/util/failure.h"

struct repacking {
    struct rebuilding rebuilding;
    const struct pack_request *request;
    struct kernel main_kernel; /* the input's, or that of --kernel */
};

static bool append_zimage(const struct rebuilding *rebuilding, const struct found_kernel *found,
                          struct bytes *out)
{
    const struct repacking *repacking = rebuilding->context;
    const struct kernel *kernel = &repacking->main_kernel;
    struct pack_request request = *repacking->request;
    struct packed packed = {0};

    if (found->is_secondary) {
        kernel = &found->kernel;
        request.kernel_path = request.stream_path = NULL;
        request.ready_stream = (struct span){0};
    }

    bool done = pack_zimage(found, kernel, &request, rebuilding->warnings, &packed);
    bytes_append(out, packed.zimage.data, packed.zimage.size);
    packed_free(&packed);
    return done;
}

/* Without a load address, U-Boot runs the zImage where it lies: that suits any board. */
static bool make_uimage(const struct repacking *repacking, const struct found_kernel *found,
                        struct bytes *out)
{
    const struct pack_request *request = repacking->request;
    bool stays_in_rom = request->settings.runs_from_rom || request->settings.rom_addr.known;
    struct optional zreladdr = stays_in_rom ? (struct optional){0} : request->settings.zreladdr;
    struct uimage uimage = {.os = UIMAGE_OS_LINUX,
                            .arch = UIMAGE_ARCH_ARM,
                            .type = zreladdr.known ? UIMAGE_KERNEL : UIMAGE_NOLOAD,
                            .load = zreladdr.value,
                            .entry = zreladdr.value,
                            .name = "Linux"};
    struct bytes zimage = {0};

    if (request->uimage.entry.known && !request->uimage.load.known && !zreladdr.known)
        return usage_failure("--entry needs --load");

    bool done = uimage_apply(&uimage, &request->uimage, repacking->rebuilding.warnings) &&
                append_zimage(&repacking->rebuilding, found, &zimage);

    uimage.kernel = span_of(zimage);
    if (done)
        uimage_write(&uimage, out);
    bytes_free(&zimage);
    return done;
}

static bool make_elf(const struct repacking *repacking, const struct found_kernel *found,
                     struct bytes *out)
{
    uint32_t old_addr = found->piggy && found->elf ? found->elf->load_addr : 0;
    uint32_t load_addr = either(repacking->request->uimage.load, known(old_addr)).value;
    struct packed packed = {0};
    bool done = (load_addr % sizeof(uint32_t) == 0 || failure(UNALIGNED_LOAD_REFUSAL)) &&
                pack_zimage(found, &repacking->main_kernel, repacking->request,
                            repacking->rebuilding.warnings, &packed);

    if (done)
        stub_write_elf(&packed.stub, span_of(packed.zimage), load_addr, out);
    packed_free(&packed);
    return done;
}

/* FORMAT_AS_INPUT stands for all that --format has no name for. */
static enum format format_of(const struct input *input)
{
    const struct layer *layer = input->whole.first_inner;

    for (; layer && !layer->container->is_kept && layer->loss == LOSS_NONE;
         layer = layer->first_inner)
        if (layer->container == &elf_container && input->found.piggy)
            return FORMAT_ELF;
    if (!layer)
        return FORMAT_ZIMAGE;
    return layer->container == &uimage_container ? FORMAT_UIMAGE : FORMAT_AS_INPUT;
}

static bool check_header_options(const struct uimage_request *request, enum format format)
{
    if (format != FORMAT_UIMAGE && (request->entry.known || request->name))
        return usage_failure("--entry and --name need --format uimage");
    return format == FORMAT_UIMAGE || format == FORMAT_ELF || !request->load.known ||
           usage_failure("--load needs --format uimage or --format elf");
}

/* Asking for another format is leave to drop the containers around the kernel, with all they hold.
 */
static bool convert(const struct repacking *repacking, const struct found_kernel *found,
                    struct bytes *out)
{
    const struct pack_request *request = repacking->request;

    switch (request->format) {
    case FORMAT_STREAM:
        return pack_stream(repacking->main_kernel.image, request, out);
    case FORMAT_ELF:
        return make_elf(repacking, found, out);
    case FORMAT_UIMAGE:
        if (!found->uimage)
            return make_uimage(repacking, found, out);
        return losses_check(found->uimage, request->discards) &&
               uimage_container.rebuild(found->uimage, &repacking->rebuilding, out);
    default:
        return append_zimage(&repacking->rebuilding, found, out);
    }
}

static bool make_content(const struct repacking *repacking, const struct input *input,
                         struct bytes *out)
{
    const struct pack_request *request = repacking->request;
    const struct found_kernel *found = &input->found;
    enum format old = format_of(input);

    if (request->format != FORMAT_AS_INPUT && request->format != old) {
        losses_warn(&input->whole, request->discards, repacking->rebuilding.warnings);
        return check_header_options(&request->uimage, request->format) &&
               convert(repacking, found, out);
    }
    if (!check_header_options(&request->uimage, found->uimage ? FORMAT_UIMAGE : old))
        return false;
    if (!losses_check(&input->whole, request->discards))
        return failure("%s: %s", input->name, failure_text());
    return old == FORMAT_ELF ? make_elf(repacking, found, out)
                             : container_rebuild_inside(&input->whole, &repacking->rebuilding, out);
}

/* A patched Image may no longer show what the old wrapper knew of it. */
static bool load_new_kernel(struct repack_job *job, struct warnings *warnings)
{
    const struct pack_request *request = &job->request;
    const struct kernel old = job->main_kernel;
    struct kernel *kernel = &job->main_kernel;
    struct input *input = &job->new_kernel;

    input->name = file_name(request->kernel_path);
    if (!file_read(&input->file, request->kernel_path))
        return false;

    struct span content = input->file.content;
    if (!input_parse(input, content,
                     content.size == old.image.size ? TAKE_AS_IMAGE : request_strictness(request),
                     warnings) ||
        !losses_check(&input->whole, request->discards | LOSS_SIGNATURE | LOSS_VENDOR_HEADER))
        return failure("%s: %s", input->name, failure_text());
    *kernel = input->found.kernel;
    if (kernel->image.size == old.image.size) {
        kernel->text_offset = either(kernel->text_offset, old.text_offset);
        kernel->bss_size = either(kernel->bss_size, old.bss_size);
    }
    return !input->found.dtbs.size || request->dtb_path || request->drops_dtbs ||
           failure("%s has a device tree appended, which --kernel does not take; give --dtb or "
                   "--no-dtb",
                   input->name);
}

bool repack_open(struct repack_job *job, const struct input *input,
                 const struct pack_request *request, struct warnings *warnings)
{
    job->input = input;
    job->request = *request;
    job->main_kernel = input->found.kernel;
    if (request->dtb_path && !file_read(&job->dtb_file, request->dtb_path))
        return false;
    job->request.dtb_content = job->dtb_file.content;
    return !request->kernel_path || load_new_kernel(job, warnings);
}

void repack_close(struct repack_job *job)
{
    input_free(&job->new_kernel);
    file_close(&job->dtb_file);
}

bool repack(const struct repack_job *job, struct variant variant, struct warnings *warnings,
            struct bytes *out)
{
    struct pack_request request = job->request;
    struct repacking repacking = {
        {append_zimage, &repacking, &request.uimage, warnings}, &request, job->main_kernel};

    request.codec = variant.codec;
    request.wants_smallest = variant.is_smallest;
    return make_content(&repacking, job->input, out);
}
