/* What symbols.S shares with the LZMA SDK, which keeps these layouts fixed for assembly. */
#ifndef LIB_CODEC_XZ_SYMBOLS_H
#define LIB_CODEC_XZ_SYMBOLS_H

/* Offsets in CLzmaDec on 32-bit ARM. decode.c asserts them. */
#define DECODER_LC 0
#define DECODER_LP 1
#define DECODER_PB 2
#define DECODER_MODELS 12
#define DECODER_OUTPUT 16
#define DECODER_OUTPUT_OFFSET 24
#define DECODER_INPUT 28
#define DECODER_RANGE 32
#define DECODER_CODE 36
#define DECODER_POSITION 40
#define DECODER_DISTANCES 48
#define DECODER_STATE 64
#define DECODER_LENGTH_LEFT 68
#define DECODER_FEATURES 100 /* ours, just after it */

/*
 * Byte offsets of the 16-bit probabilities from an origin among them, the SDK's probs_1664. No
 * header of the SDK has them. Its C reads the same ones at the end of each piece of input.
 */
#define MODELS_ORIGIN 3328
#define MODEL_NEAR_DISTANCE (-3328)
#define MODEL_IS_LONG_REPEAT (-3072)
#define MODEL_REPEAT_LENGTH (-2560)
#define MODEL_MATCH_LENGTH (-1536)
#define MODEL_IS_MATCH (-512)
#define MODEL_ALIGN 0
#define MODEL_IS_REPEAT 32
#define MODEL_IS_OLDER_THAN_0 56
#define MODEL_IS_OLDER_THAN_1 80
#define MODEL_IS_OLDER_THAN_2 104
#define MODEL_SLOT 128
#define MODEL_LITERAL 640
#define LITERAL_MODEL_SIZE 1536

/* Within a length model. The two short trees recur for each position state. */
#define LENGTH_IS_NOT_LOW 0
#define LENGTH_IS_HIGH 16
#define LENGTH_LOW 0
#define LENGTH_MIDDLE 16
#define LENGTH_HIGH 512

#endif
