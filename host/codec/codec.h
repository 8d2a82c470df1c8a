/* The codecs that the packer knows. host/codec/NAME defines NAME_codec; the build lists them. */
#ifndef HOST_CODEC_CODEC_H
#define HOST_CODEC_CODEC_H

#include "host/util/bytes.h"
#include "lib/codec/codec.h"

struct codec {
    const char *name;
    enum codec_id id;
    /*
     * Appends the stream for a non-empty Image to the empty `stream`, or calls failure(). The
     * bytes depend on the Image alone. Calls to progress_advance add up to image.size.
     */
    bool (*encode)(struct span image, struct bytes *stream);
    /* The same, for the least size at some cost in boot time; NULL if that would be no other. */
    bool (*encode_smallest)(struct span image, struct bytes *stream);
    decode_function *decode;
    uint32_t workspace_size;   /* enough for the stub and for the host */
    bool ends_with_image_size; /* then the packer appends no size word */
};

/* A codec, and which of its encoders to use. */
struct variant {
    const struct codec *codec;
    bool is_smallest;
};

bool variant_encode(struct variant variant, struct span image, struct bytes *stream);

/* Appends what follows --codec to ask for it. */
void variant_describe(struct variant variant, struct bytes *text);

/* Ends with NULL. */
extern const struct codec *const codecs[];

/* Also finds a codec of an earlier release, which can only decode, and has no kit. */
const struct codec *codec_by_id(uint32_t id);

/* The ELF file from which the codec's stub is linked: see host/pack/link.h. */
struct span codec_kit(const struct codec *codec);

/*
 * Runs the stub's decoder on a copy of `stream`, to give image_size bytes in the empty `image`.
 * `lead` receives decode_job.lead. Returns the decoder's verdict, without calling failure().
 */
bool codec_run_decoder(const struct codec *codec, struct span stream, uint32_t image_size,
                       struct bytes *image, uint32_t *lead);

/* The same in the caller's workspace, from codec_open_workspace. */
bool codec_run_decoder_in(void *workspace, const struct codec *codec, struct span stream,
                          uint32_t image_size, struct bytes *image, uint32_t *lead);

/* Runs it for decode_job.trail alone, which must be zeroed. */
bool codec_follow_decoder(const struct codec *codec, struct span stream, uint32_t image_size,
                          uint32_t *trail);

/* Returns an aligned workspace inside the empty `owner`. */
void *codec_open_workspace(const struct codec *codec, struct bytes *owner);

#endif
