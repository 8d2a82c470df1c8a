/* A packed zImage as an ELF file, with the symbols and debug data of its stub. */
#ifndef HOST_PACK_STUB_ELF_H
#define HOST_PACK_STUB_ELF_H

#include "host/pack/link.h"

/*
 * Fills the empty `out`. Virtual addresses are offsets from the zImage's start; only the one
 * segment has `load_addr`.
 */
void stub_write_elf(const struct stub *stub, struct span zimage, uint32_t load_addr,
                    struct bytes *out);

#endif
