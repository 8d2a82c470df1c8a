#include "host/pack/stub_elf.h"

#include <string.h>

/* The indexes of the first sections. The kit's debug sections follow. */
enum { TEXT = 1, PIGGY_DATA, OVERLAY, SYMBOLS, SYMBOL_NAMES };
enum { FILE_ALIGNMENT = 8 };

struct writer {
    const struct stub *stub;
    struct bytes *out;
    struct bytes sections; /* of Elf32_Shdr */
    struct bytes names;
};

/* Returns where the content now lies. */
static uint8_t *add_section(struct writer *writer, const char *name, Elf32_Shdr header,
                            struct span content)
{
    bytes_align(writer->out, FILE_ALIGNMENT);
    header.sh_name = (uint32_t)writer->names.size;
    header.sh_offset = (uint32_t)writer->out->size;
    header.sh_size = (uint32_t)content.size;
    bytes_append(writer->out, content.data, content.size);
    bytes_append(&writer->sections, &header, sizeof header);
    bytes_append(&writer->names, name, strlen(name) + 1);
    return writer->out->data + header.sh_offset;
}

static void add_code(struct writer *writer, const char *name, uint32_t flags, size_t addr,
                     struct span content)
{
    Elf32_Shdr header = {.sh_type = SHT_PROGBITS,
                         .sh_flags = flags,
                         .sh_addr = (uint32_t)addr,
                         .sh_addralign = sizeof(uint32_t)};

    add_section(writer, name, header, content);
}

static void add_symbols(struct writer *writer)
{
    const struct stub *stub = writer->stub;
    Elf32_Shdr header = {.sh_type = SHT_SYMTAB,
                         .sh_link = SYMBOL_NAMES,
                         .sh_info = 1,
                         .sh_addralign = sizeof(uint32_t),
                         .sh_entsize = sizeof(Elf32_Sym)};
    struct bytes table = {0};

    bytes_extend(&table, sizeof(Elf32_Sym));
    for (size_t i = 0; i < stub->symbol_count; i++) {
        Elf32_Sym symbol = stub->symbols[i];
        const struct piece *piece = stub_piece_of(stub, &symbol);

        if (!piece || piece->placement == LEFT_OUT || ELF32_ST_TYPE(symbol.st_info) == STT_SECTION)
            continue;
        symbol.st_value += piece_shift(piece);
        symbol.st_shndx = piece->placement == IN_OVERLAY   ? OVERLAY
                          : piece->addr < stub->plain.size ? TEXT
                                                           : PIGGY_DATA;
        header.sh_info += ELF32_ST_BIND(symbol.st_info) == STB_LOCAL;
        bytes_append(&table, &symbol, sizeof symbol);
    }
    add_section(writer, ".symtab", header, span_of(table));
    add_section(writer, ".strtab", (Elf32_Shdr){.sh_type = SHT_STRTAB},
                stub->pieces[stub->names_index].content);
    bytes_free(&table);
}

/* Debug data holds addresses of code, which must follow their pieces. */
static void add_debug_data(struct writer *writer, const struct piece *debug)
{
    const Elf32_Rel *relocations = (const Elf32_Rel *)debug->relocations.data;
    uint8_t *content = add_section(writer, debug->name, *debug->header, debug->content);

    for (size_t i = 0; i < debug->relocations.size / sizeof *relocations; i++) {
        const struct piece *target =
            stub_piece_of(writer->stub, &writer->stub->symbols[ELF32_R_SYM(relocations[i].r_info)]);
        uint32_t addr = span_le32(debug->content, relocations[i].r_offset);

        if (target && ELF32_R_TYPE(relocations[i].r_info) == R_ARM_ABS32) {
            addr += piece_shift(target);
            memcpy(content + relocations[i].r_offset, &addr, sizeof addr);
        }
    }
}

static void add_section_table(struct writer *writer, Elf32_Ehdr *header)
{
    static const char own_name[] = ".shstrtab";
    struct bytes names = {0};

    /* The table of names holds its own. */
    bytes_append(&names, writer->names.data, writer->names.size);
    bytes_append(&names, own_name, sizeof own_name);
    add_section(writer, own_name, (Elf32_Shdr){.sh_type = SHT_STRTAB}, span_of(names));
    bytes_free(&names);

    bytes_align(writer->out, FILE_ALIGNMENT);
    header->e_shoff = (uint32_t)writer->out->size;
    header->e_shnum = (uint16_t)(writer->sections.size / sizeof(Elf32_Shdr));
    header->e_shstrndx = header->e_shnum - 1;
    bytes_append(writer->out, writer->sections.data, writer->sections.size);
}

void stub_write_elf(const struct stub *stub, struct span zimage, uint32_t load_addr,
                    struct bytes *out)
{
    struct writer writer = {.stub = stub, .out = out};
    Elf32_Ehdr header = *elf32_getehdr(stub->kit);
    Elf32_Phdr segment = {.p_type = PT_LOAD,
                          .p_paddr = load_addr,
                          .p_filesz = (uint32_t)zimage.size,
                          .p_memsz = (uint32_t)zimage.size,
                          .p_flags = PF_R | PF_W | PF_X,
                          .p_align = FILE_ALIGNMENT};

    bytes_extend(&writer.sections, sizeof(Elf32_Shdr));
    bytes_extend(&writer.names, 1);
    bytes_extend(out, sizeof header + sizeof segment);
    bytes_align(out, FILE_ALIGNMENT);
    segment.p_offset = (uint32_t)out->size;

    add_code(&writer, ".text", SHF_ALLOC | SHF_EXECINSTR, 0,
             span_slice(zimage, 0, stub->plain.size));
    add_code(&writer, ".piggydata", SHF_ALLOC, stub->plain.size,
             span_from(zimage, stub->plain.size));
    add_code(&writer, ".overlay", SHF_EXECINSTR, stub->overlay_addr, span_of(stub->overlay));
    add_symbols(&writer);
    for (const struct piece *piece = stub->pieces; piece < stub->pieces + stub->piece_count;
         piece++)
        if (strncmp(piece->name, ".debug_", strlen(".debug_")) == 0 ||
            piece->header->sh_type == SHT_ARM_ATTRIBUTES)
            add_debug_data(&writer, piece);
    add_section_table(&writer, &header);

    header.e_type = ET_EXEC;
    header.e_entry = load_addr;
    header.e_phoff = sizeof header;
    header.e_phnum = 1;
    memcpy(out->data, &header, sizeof header);
    memcpy(out->data + sizeof header, &segment, sizeof segment);
    bytes_free(&writer.sections);
    bytes_free(&writer.names);
}
