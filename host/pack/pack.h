/* From a loaded input to a zImage, by pack's options. Any of them may be absent. */
#ifndef HOST_PACK_PACK_H
#define HOST_PACK_PACK_H

#include "host/cli/arguments.h"
#include "host/codec/codec.h"
#include "host/container/input.h"

/* How to load the input. */
enum strictness pack_strictness(const struct arguments *arguments);

const struct codec *pack_codec(const struct arguments *arguments);

/* Fills the empty `stream` with the compressed Image. */
bool pack_stream(const struct input *input, const struct arguments *arguments,
                 struct bytes *stream);

/* Fills the empty `zimage`, device trees included. Updates the input's facts and warnings. */
bool pack_zimage(struct input *input, const struct arguments *arguments, struct bytes *zimage);

#endif
