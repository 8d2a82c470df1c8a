#include "host/pack/link.h"

#include <stdlib.h>
#include <string.h>

#include "host/util/failure.h"
#include "lib/image/overlay.h"
#include "lib/image/part.h"

/* Pieces that are left out are put here, so that their debug data describes nothing that runs. */
enum { NOWHERE = 0x40000000 };
enum { BRANCH_OFFSET_MASK = 0xffffff };

struct linker {
    struct stub *stub;
    const char *const *unwanted;
    struct piece *head, *overlay_entry, *piggy_data;
    const Elf32_Sym *stand_in; /* part_left_out, in head.S */
};

static const char *symbol_name(const struct stub *stub, const Elf32_Sym *symbol)
{
    return elf_strptr(stub->kit, stub->names_index, symbol->st_name);
}

static struct piece *piece_named(const struct stub *stub, const char *name)
{
    for (size_t i = 1; i < stub->piece_count; i++)
        if (strcmp(stub->pieces[i].name, name) == 0)
            return &stub->pieces[i];
    return NULL;
}

static const Elf32_Sym *symbol_named(const struct stub *stub, const char *name)
{
    for (size_t i = 0; i < stub->symbol_count; i++)
        if (strcmp(symbol_name(stub, &stub->symbols[i]), name) == 0)
            return &stub->symbols[i];
    return NULL;
}

/* The kit is our own file, so only what a change to the build could break is checked. */
static bool read_kit(struct linker *linker, struct span kit)
{
    struct stub *stub = linker->stub;

    elf_version(EV_CURRENT);
    stub->kit = elf_memory((char *)kit.data, kit.size);
    elf_getshdrnum(stub->kit, &stub->piece_count);
    stub->pieces = allocate(stub->piece_count, sizeof *stub->pieces);
    for (size_t i = 0; i < stub->piece_count; i++) {
        struct piece *piece = &stub->pieces[i];
        const Elf32_Shdr *header = piece->header = elf32_getshdr(elf_getscn(stub->kit, i));

        piece->name = elf_strptr(stub->kit, elf32_getehdr(stub->kit)->e_shstrndx, header->sh_name);
        piece->content = span_slice(kit, header->sh_offset, header->sh_size);
        piece->addr = NOWHERE + header->sh_addr;
        if (header->sh_type == SHT_REL)
            stub->pieces[header->sh_info].relocations = piece->content;
        if (header->sh_type == SHT_SYMTAB) {
            stub->symbols = (const Elf32_Sym *)piece->content.data;
            stub->symbol_count = piece->content.size / sizeof *stub->symbols;
            stub->names_index = header->sh_link;
        }
    }
    linker->head = piece_named(stub, ".head");
    linker->overlay_entry = piece_named(stub, ".overlay");
    linker->piggy_data = piece_named(stub, ".piggydata");
    linker->stand_in = symbol_named(stub, "part_left_out");
    return (linker->head && linker->overlay_entry && linker->piggy_data && linker->stand_in) ||
           failure("the stub's kit is not as ld/stub.lds lays it out");
}

const struct piece *stub_piece_of(const struct stub *stub, const Elf32_Sym *symbol)
{
    if (symbol->st_shndx >= stub->piece_count)
        return NULL;

    const struct piece *piece = &stub->pieces[symbol->st_shndx];
    return piece->header->sh_flags & SHF_ALLOC ? piece : NULL;
}

static bool is_unwanted(const struct linker *linker, const struct piece *piece)
{
    if (strncmp(piece->name, PART_SECTION_PREFIX, strlen(PART_SECTION_PREFIX)) != 0)
        return false;

    const char *part = piece->name + strlen(PART_SECTION_PREFIX);
    for (const char *const *name = linker->unwanted; *name; name++)
        if (strncmp(part, *name, strlen(*name)) == 0 && part[strlen(*name)] == '.')
            return true;
    return false;
}

static size_t relocation_count(const struct piece *piece)
{
    return piece->relocations.size / sizeof(Elf32_Rel);
}

static const Elf32_Rel *relocation_at(const struct piece *piece, size_t index)
{
    return (const Elf32_Rel *)piece->relocations.data + index;
}

/* Takes `piece`, and all that it leads to that has no placement yet. */
static void take(const struct linker *linker, struct piece *piece, enum placement placement)
{
    if (!piece || piece->placement != LEFT_OUT || is_unwanted(linker, piece))
        return;
    piece->placement = placement;
    for (size_t i = 0; i < relocation_count(piece); i++) {
        const Elf32_Sym *symbol =
            &linker->stub->symbols[ELF32_R_SYM(relocation_at(piece, i)->r_info)];

        take(linker, (struct piece *)stub_piece_of(linker->stub, symbol), placement);
    }
}

static void append_piece(struct bytes *code, struct piece *piece)
{
    bytes_align(code, piece->header->sh_addralign ? piece->header->sh_addralign : 1);
    piece->addr = (uint32_t)code->size;
    bytes_append(code, piece->content.data, piece->content.size);
}

/* Puts `first` at 0, and the others of its placement after it in the kit's order. */
static void lay_out(const struct linker *linker, struct piece *first, struct bytes *code)
{
    append_piece(code, first);
    for (size_t i = 0; i < linker->stub->piece_count; i++) {
        struct piece *piece = &linker->stub->pieces[i];

        if (piece->placement == first->placement && piece != first && piece != linker->piggy_data)
            append_piece(code, piece);
    }
}

static void give_addresses(const struct linker *linker)
{
    struct stub *stub = linker->stub;

    lay_out(linker, linker->head, &stub->plain);
    bytes_align(&stub->plain, ZIMAGE_ALIGNMENT);
    linker->piggy_data->addr = (uint32_t)stub->plain.size;

    lay_out(linker, linker->overlay_entry, &stub->overlay);
    bytes_align(&stub->overlay, sizeof(uint32_t));
    stub->overlay_addr =
        overlay_run_offset((uint32_t)stub->plain.size, (uint32_t)stub->overlay.size);
    for (size_t i = 0; i < stub->piece_count; i++)
        if (stub->pieces[i].placement == IN_OVERLAY)
            stub->pieces[i].addr += stub->overlay_addr;
}

/* Every reference is a distance, which changes by how far its two ends have moved apart. */
static bool relocate(const struct linker *linker, const struct piece *piece,
                     const Elf32_Rel *relocation, uint8_t *content)
{
    const Elf32_Sym *symbol = &linker->stub->symbols[ELF32_R_SYM(relocation->r_info)];
    const struct piece *target = stub_piece_of(linker->stub, symbol);
    uint32_t type = ELF32_R_TYPE(relocation->r_info);
    uint32_t change = (target ? piece_shift(target) : 0) - piece_shift(piece);
    bool is_branch = type == R_ARM_CALL || type == R_ARM_JUMP24;
    bool is_left_out = target && target->placement == LEFT_OUT;
    uint8_t *place = content + (relocation->r_offset - piece->header->sh_addr);
    uint32_t word;

    if (type == R_ARM_V4BX || type == R_ARM_NONE)
        return true;
    if (!is_branch && (type != R_ARM_REL32 || is_left_out))
        return failure("the stub's %s holds the address of %s", piece->name,
                       target ? target->name : symbol_name(linker->stub, symbol));
    /* A part's function is alone in its piece, and the stand-in's piece does not move. */
    if (is_left_out)
        change = linker->stand_in->st_value - target->header->sh_addr - piece_shift(piece);
    memcpy(&word, place, sizeof word);
    if (is_branch)
        word = (word & ~(uint32_t)BRANCH_OFFSET_MASK) | ((word + change / 4) & BRANCH_OFFSET_MASK);
    else
        word += change;
    memcpy(place, &word, sizeof word);
    return true;
}

static bool relocate_piece(const struct linker *linker, const struct piece *piece)
{
    struct stub *stub = linker->stub;
    uint8_t *content = piece->placement == PLAIN
                           ? stub->plain.data + piece->addr
                           : stub->overlay.data + (piece->addr - stub->overlay_addr);

    if (piece->header->sh_addralign > OVERLAY_ALIGNMENT)
        return failure("the stub's %s asks for more alignment than it can have", piece->name);
    for (size_t i = 0; i < relocation_count(piece); i++)
        if (!relocate(linker, piece, relocation_at(piece, i), content))
            return false;
    return true;
}

bool stub_link(struct stub *stub, struct span kit, const char *const *unwanted)
{
    struct linker linker = {.stub = stub, .unwanted = unwanted};

    if (!read_kit(&linker, kit))
        return false;
    take(&linker, linker.head, PLAIN);
    if (linker.overlay_entry->placement == PLAIN)
        return failure("the stub's plain code refers to the overlay's entry");
    take(&linker, linker.overlay_entry, IN_OVERLAY);
    give_addresses(&linker);
    for (size_t i = 0; i < stub->piece_count; i++)
        if (stub->pieces[i].placement != LEFT_OUT && !relocate_piece(&linker, &stub->pieces[i]))
            return false;
    return true;
}

void stub_free(struct stub *stub)
{
    bytes_free(&stub->plain);
    bytes_free(&stub->overlay);
    free(stub->pieces);
    elf_end(stub->kit);
    *stub = (struct stub){0};
}
