#include "host/pack/repack.h"

#include "host/container/elf.h"
#include "host/container/uimage.h"
#include "host/pack/pack.h"
#include "host/pack/stub_elf.h"
#include "host/util/failure.h"

struct repacking {
    struct rebuilding rebuilding; /* first, so that a pointer to it leads here */
    const struct pack_request *request;
};

static bool append_zimage(const struct rebuilding *rebuilding, const struct found_kernel *found,
                          struct bytes *out)
{
    const struct pack_request *request = ((const struct repacking *)rebuilding)->request;
    struct packed packed = {0};
    bool done = pack_zimage(found, request, rebuilding->warnings, &packed);

    bytes_append(out, packed.zimage.data, packed.zimage.size);
    packed_free(&packed);
    return done;
}

/* Without a load address, U-Boot runs the zImage where it lies: that suits any board. */
static bool make_uimage(const struct repacking *repacking, const struct found_kernel *found,
                        struct bytes *out)
{
    const struct pack_request *request = repacking->request;
    struct optional zreladdr = request->settings.zreladdr;
    struct uimage uimage = {.os = UIMAGE_OS_LINUX,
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
                pack_zimage(found, repacking->request, repacking->rebuilding.warnings, &packed);

    if (done)
        stub_write_elf(&packed.stub, span_of(packed.zimage), load_addr, out);
    packed_free(&packed);
    return done;
}

static enum format choose_format(const struct found_kernel *found, enum format asked)
{
    if (asked != FORMAT_AS_INPUT)
        return asked;
    if (found->uimage)
        return FORMAT_UIMAGE;
    return found->piggy && found->elf ? FORMAT_ELF : FORMAT_ZIMAGE;
}

static bool check_header_options(const struct uimage_request *request, enum format format)
{
    if (format != FORMAT_UIMAGE && (request->entry.known || request->name))
        return usage_failure("--entry and --name need --format uimage");
    return format == FORMAT_UIMAGE || format == FORMAT_ELF || !request->load.known ||
           usage_failure("--load needs --format uimage or --format elf");
}

static bool make_content(const struct repacking *repacking, const struct input *input,
                         struct bytes *out)
{
    const struct rebuilding *rebuilding = &repacking->rebuilding;
    const struct pack_request *request = repacking->request;
    const struct found_kernel *found = &input->found;
    enum format format = choose_format(found, request->format);

    if (!check_header_options(&request->uimage, format))
        return false;
    if (format != FORMAT_UIMAGE && found->uimage &&
        ((const struct uimage *)found->uimage->details)->other_files.size)
        warnings_add(rebuilding->warnings, "the uImage's other files are not carried over");
    switch (format) {
    case FORMAT_STREAM:
        return pack_stream(found->kernel.image, request, out);
    case FORMAT_ELF:
        return make_elf(repacking, found, out);
    case FORMAT_UIMAGE:
        return found->uimage ? container_rebuild_inside(&input->whole, rebuilding, out)
                             : make_uimage(repacking, found, out);
    default:
        return append_zimage(rebuilding, found, out);
    }
}

bool repack(const struct input *input, const struct pack_request *request,
            struct warnings *warnings, struct bytes *out)
{
    const struct repacking repacking = {{append_zimage, &request->uimage, warnings}, request};
    struct optional max_size = request->max_size;

    if (!make_content(&repacking, input, out))
        return false;
    return !max_size.known || out->size <= max_size.value ||
           failure("the output has %zu bytes, %zu more than --max-size allows", out->size,
                   out->size - max_size.value);
}
