/*
 * Links the stub of one image from a kit: an ELF file with all that a codec's stub might need, each
 * function and table in a section of its own (see ld/stub.lds). Following the relocations:
 *
 * - What the header leads to is plain code, which runs from the file.
 * - What only the section .overlay leads to is the overlay (lib/image/overlay.h).
 * - A call into a part that is not wanted (lib/image/part.h) leads nowhere.
 * - All else is left out.
 */
#ifndef HOST_PACK_LINK_H
#define HOST_PACK_LINK_H

#include <libelf.h>

#include "host/util/bytes.h"

enum placement { LEFT_OUT, PLAIN, IN_OVERLAY };

/* A section of the kit. */
struct piece {
    const Elf32_Shdr *header;
    const char *name;
    struct span content;
    struct span relocations; /* of Elf32_Rel */
    enum placement placement;
    uint32_t addr; /* the offset from the stub's header at which it runs */
};

struct stub {
    struct bytes plain; /* up to the descriptor */
    struct bytes overlay;
    uint32_t overlay_addr;

    /* For writing the stub's symbols and debug data. */
    Elf *kit;
    struct piece *pieces; /* by their index in the kit */
    size_t piece_count;
    const Elf32_Sym *symbols;
    size_t symbol_count;
    size_t names_index; /* of the piece with the symbols' names */
};

/*
 * Fills a zeroed `stub`, which needs stub_free either way. `unwanted` names the parts to leave
 * out, and ends with NULL.
 */
bool stub_link(struct stub *stub, struct span kit, const char *const *unwanted);
void stub_free(struct stub *stub);

/* The piece that a symbol lies in, or NULL if it lies in none that is code or constants. */
const struct piece *stub_piece_of(const struct stub *stub, const Elf32_Sym *symbol);

/* How far a piece has moved from its address in the kit. */
static inline uint32_t piece_shift(const struct piece *piece)
{
    return piece->addr - piece->header->sh_addr;
}

#endif
