/* What `pack` is asked to do. All zeros is the default. */
#ifndef HOST_PACK_REQUEST_H
#define HOST_PACK_REQUEST_H

#include "host/codec/codec.h"
#include "host/container/container.h"
#include "host/estimate/cost.h"
#include "host/pack/settings.h"

/* FORMAT_STREAM is no zImage at all, only the compressed Image. */
enum format { FORMAT_AS_INPUT, FORMAT_ZIMAGE, FORMAT_UIMAGE, FORMAT_ELF, FORMAT_STREAM };

struct pack_request {
    const struct codec *codec; /* or NULL */
    const char *kernel_path;   /* of a kernel to put in place of the input's, or NULL */
    const char *stream_path;   /* or NULL */
    struct span ready_stream;  /* the main kernel's Image in this codec, or empty */
    bool wants_smallest;
    bool chooses_codec; /* the one that starts soonest on `board` */
    struct board board;
    struct optional text_offset, bss_size;

    struct settings_request settings;
    bool resets_settings;
    const char *dtb_path;    /* or NULL */
    struct span dtb_content; /* of that file: repack_open reads it */
    bool drops_dtbs;
    bool adds_efi_entry, drops_efi_entry;
    struct optional efi_traits;

    enum format format;
    struct uimage_request uimage; /* an ELF file takes its `load` */
    unsigned discards;            /* enum loss */
    struct optional max_size;
};

static inline const struct codec *request_codec(const struct pack_request *request)
{
    return request->codec ? request->codec : codec_by_id(CODEC_DENSE);
}

static inline struct variant request_variant(const struct pack_request *request)
{
    const struct codec *codec = request_codec(request);

    return (struct variant){codec, request->wants_smallest && codec->encode_smallest};
}

/* How to load the input. */
static inline enum strictness request_strictness(const struct pack_request *request)
{
    bool has_facts = request->text_offset.known && request->bss_size.known;

    return has_facts || request->format == FORMAT_STREAM ? TAKE_AS_IMAGE : REFUSE_UNKNOWN;
}

#endif
