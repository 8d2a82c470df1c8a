#include "host/container/elf.h"

#include <libelf.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "host/container/container.h"
#include "host/util/failure.h"
#include "lib/image/format.h"

enum { MAX_SEGMENTS = 1024, LOWEST_PAGE_OFFSET = 1 << 30 };

struct reader {
    struct elf_file *result;
    struct span file;
    Elf *elf;
    const Elf32_Ehdr *header;
    const Elf32_Phdr *segments;
    size_t segment_count;
    struct bytes pieces; /* of struct piece */
    uint32_t link_addr;  /* of the piece that comes first in the Image */
    struct optional bss_start, bss_end;
    uint64_t end; /* of the last thing in the file that a header tells of */
};

/* Bytes of the file that go into the Image. */
struct piece {
    uint32_t file_offset;
    uint32_t size;
    uint32_t load_addr, link_addr;
};

struct symbols {
    struct optional text, bss_start, bss_stop, init_begin, init_end, xip_rom, v7m_setup;
};

static bool recognise(struct span file)
{
    return span_matches(file, 0, ELFMAG, SELFMAG);
}

static bool damaged(void)
{
    return failure("the ELF file is damaged or cut short");
}

static bool check_machine(struct span file)
{
    uint16_t machine = span_le16(file, offsetof(Elf32_Ehdr, e_machine));

    if (file.size < sizeof(Elf32_Ehdr))
        return damaged();
    switch (file.data[EI_DATA] == ELFDATA2MSB ? __builtin_bswap16(machine) : machine) {
    case EM_ARM:
        return true;
    case EM_AARCH64:
        return failure("an ELF file for arm64, not for 32-bit ARM");
    case EM_386:
    case EM_X86_64:
        return failure("an ELF file for x86, not for 32-bit ARM");
    default:
        return failure("an ELF file for another architecture than 32-bit ARM");
    }
}

static void note_use(struct reader *reader, uint64_t offset, uint64_t size)
{
    if (size)
        reader->end = MAX(reader->end, offset + size);
}

static bool read_headers(struct reader *reader)
{
    const Elf32_Ehdr *header = reader->header = elf32_getehdr(reader->elf);

    if (!header)
        return damaged();
    if (header->e_type == ET_REL)
        return failure("a relocatable object, not a linked kernel");
    if (header->e_ident[EI_DATA] == ELFDATA2MSB)
        reader->result->kernel.order = header->e_flags & EF_ARM_BE8 ? ORDER_BE8 : ORDER_BE32;

    /* libelf takes a table that is cut off for an absent one. */
    reader->segments = elf32_getphdr(reader->elf);
    if (!reader->segments || (header->e_phoff | header->e_shoff) % sizeof(Elf32_Word) != 0 ||
        elf_getphdrnum(reader->elf, &reader->segment_count) != 0 ||
        reader->segment_count > MAX_SEGMENTS ||
        !span_holds(reader->file, header->e_shoff, header->e_shnum * sizeof(Elf32_Shdr)))
        return damaged();
    note_use(reader, header->e_phoff, reader->segment_count * sizeof(Elf32_Phdr));
    note_use(reader, header->e_shoff, header->e_shnum * sizeof(Elf32_Shdr));
    for (size_t i = 0; i < reader->segment_count; i++) {
        if (reader->segments[i].p_type == PT_INTERP)
            return failure("a program for userspace, not a kernel");
        note_use(reader, reader->segments[i].p_offset, reader->segments[i].p_filesz);
    }
    return true;
}

/* The vectors run at high addresses, yet lie in the midst of the Image. */
static uint32_t load_addr_of(const struct reader *reader, const Elf32_Shdr *section)
{
    for (size_t i = 0; i < reader->segment_count; i++) {
        const Elf32_Phdr *segment = &reader->segments[i];
        uint32_t offset = section->sh_offset - segment->p_offset;

        if (segment->p_type == PT_LOAD && offset < segment->p_filesz)
            return segment->p_paddr + offset;
    }
    return section->sh_addr;
}

static void add_piece(struct reader *reader, struct piece piece)
{
    if (reader->pieces.size == 0 || piece.load_addr < reader->result->load_addr) {
        reader->result->load_addr = piece.load_addr;
        reader->link_addr = piece.link_addr;
    }
    bytes_append(&reader->pieces, &piece, sizeof piece);
}

static void read_symbols(const struct reader *reader, Elf_Scn *table, struct symbols *symbols)
{
    const struct {
        const char *name;
        struct optional *value;
    } wanted[] = {{"_text", &symbols->text},           {"__bss_start", &symbols->bss_start},
                  {"__bss_stop", &symbols->bss_stop},  {"__init_begin", &symbols->init_begin},
                  {"__init_end", &symbols->init_end},  {"_xiprom", &symbols->xip_rom},
                  {"__v7m_setup", &symbols->v7m_setup}};
    const Elf_Data *data = elf_getdata(table, NULL);
    size_t names = elf32_getshdr(table)->sh_link;

    for (size_t i = 0; data && data->d_buf && i < data->d_size / sizeof(Elf32_Sym); i++) {
        const Elf32_Sym *symbol = (const Elf32_Sym *)data->d_buf + i;
        const char *name = elf_strptr(reader->elf, names, symbol->st_name);

        for (size_t j = 0; name && *name == '_' && j < sizeof wanted / sizeof *wanted; j++)
            if (strcmp(name, wanted[j].name) == 0)
                *wanted[j].value = known(symbol->st_value);
    }
}

/* Kbuild drops these from the Image. Old linker scripts leave them at address 0. */
static bool is_dropped(const char *name)
{
    return strcmp(name, ".note") == 0 || strcmp(name, ".note.gnu.build-id") == 0;
}

/* Until flatten() knows where the Image starts, image_offset holds the load address. */
static void read_section(struct reader *reader, const Elf32_Shdr *header)
{
    struct elf_file *result = reader->result;
    struct elf_section section = {.addr = header->sh_addr, .size = header->sh_size};
    const char *name = elf_strptr(reader->elf, reader->header->e_shstrndx, header->sh_name);

    snprintf(section.name, sizeof section.name, "%.*s", SECTION_NAME_SIZE - 1, name ? name : "");
    note_use(reader, header->sh_offset, header->sh_type == SHT_NOBITS ? 0 : section.size);
    if (header->sh_type == SHT_NOBITS) {
        if (strcmp(section.name, ".bss") == 0) {
            reader->bss_start = known(section.addr);
            reader->bss_end = known(section.addr + section.size);
        }
    } else if ((header->sh_flags & SHF_ALLOC) && section.size && !is_dropped(section.name)) {
        section.image_offset = known(load_addr_of(reader, header));
        add_piece(reader, (struct piece){header->sh_offset, section.size,
                                         section.image_offset.value, section.addr});
    } else if (strstr(section.name, "debug") || strcmp(section.name, ".symtab") == 0 ||
               strcmp(section.name, ".strtab") == 0) {
        result->debug_size += section.size;
    }
    bytes_append(&result->sections, &section, sizeof section);
}

/* For a file that has been stripped even of its section table. */
static void read_segments(struct reader *reader)
{
    for (size_t i = 0; i < reader->segment_count; i++) {
        const Elf32_Phdr *segment = &reader->segments[i];
        /* A segment that starts with the file's own header has the kernel at the entry point. */
        uint32_t skip = segment->p_offset == 0 ? reader->header->e_entry - segment->p_vaddr : 0;

        if (segment->p_type == PT_LOAD && skip < segment->p_filesz)
            add_piece(reader, (struct piece){segment->p_offset + skip, segment->p_filesz - skip,
                                             segment->p_paddr + skip, segment->p_vaddr + skip});
    }
}

static bool is_kernel_text(uint32_t addr)
{
    return addr >= LOWEST_PAGE_OFFSET && addr % TEXT_ALIGNMENT == TEXT_REMAINDER;
}

static bool read_sections(struct reader *reader, struct symbols *symbols)
{
    Elf_Scn *symbol_table = NULL;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));) {
        const Elf32_Shdr *header = elf32_getshdr(section);

        if (!header)
            return damaged();
        if (header->sh_type == SHT_SYMTAB && header->sh_offset % sizeof(Elf32_Word) == 0)
            symbol_table = section;
        read_section(reader, header);
    }
    if (symbol_table)
        read_symbols(reader, symbol_table, symbols);
    if (reader->result->sections.size == 0)
        read_segments(reader);
    return true;
}

static bool flatten(struct reader *reader)
{
    struct elf_file *result = reader->result;
    const struct piece *pieces = (const struct piece *)reader->pieces.data;
    size_t count = reader->pieces.size / sizeof *pieces;
    uint64_t size = 0;
    uint64_t copied = 0;

    if (count == 0)
        return failure("the ELF file has nothing to load");
    for (size_t i = 0; i < count; i++) {
        uint64_t end = (uint64_t)pieces[i].load_addr - result->load_addr + pieces[i].size;

        size = end > size ? end : size;
        copied += pieces[i].size;
    }
    if (size > MAX_IMAGE_SIZE)
        return failure("too large: its sections span %llu bytes, and the limit is 256 MiB",
                       (unsigned long long)size);
    for (size_t i = 0; i < count; i++)
        if (copied > reader->file.size ||
            !span_holds(reader->file, pieces[i].file_offset, pieces[i].size))
            return damaged();

    result->flat = (struct bytes){allocate((size_t)size, 1), (size_t)size, (size_t)size};
    result->kernel.image = span_of(result->flat);
    for (size_t i = 0; i < count; i++)
        memcpy(result->flat.data + (pieces[i].load_addr - result->load_addr),
               reader->file.data + pieces[i].file_offset, pieces[i].size);
    for (size_t i = 0; i < result->sections.size / sizeof(struct elf_section); i++)
        ((struct elf_section *)result->sections.data)[i].image_offset.value -= result->load_addr;
    return true;
}

/* Up to about Linux 3.0, _text follows the init sections; so only the first byte's address counts.
 */
static void describe_kernel(const struct reader *reader, const struct symbols *symbols)
{
    struct elf_file *result = reader->result;
    struct kernel *kernel = &result->kernel;
    struct optional bss_start = either(symbols->bss_start, reader->bss_start);
    struct optional bss_end = either(symbols->bss_stop, reader->bss_end);
    uint32_t image_end = reader->link_addr + (uint32_t)kernel->image.size;

    if (symbols->v7m_setup.known)
        kernel->refusal = CORTEX_M_REFUSAL;
    else if (symbols->xip_rom.known)
        kernel->refusal = XIP_REFUSAL;
    if (symbols->text.known || is_kernel_text(reader->link_addr))
        kernel->link_addr = known(reader->link_addr);
    if (bss_start.known && bss_end.known)
        kernel->bss_size = known(
            bss_end.value - (kernel->refusal ? bss_start.value : MIN(bss_start.value, image_end)));
    if (symbols->init_begin.known && symbols->init_end.known)
        result->init_size = known(symbols->init_end.value - symbols->init_begin.value);
    result->size = (size_t)MIN(reader->end, reader->file.size);
}

static bool read_file(struct elf_file *elf, struct span file)
{
    struct reader reader = {.result = elf, .file = file};
    struct symbols symbols = {0};

    if (!check_machine(file))
        return false;
    elf_version(EV_CURRENT);
    reader.elf = elf_memory((char *)file.data, file.size);

    bool done = read_headers(&reader) && read_sections(&reader, &symbols) && flatten(&reader);
    if (done)
        describe_kernel(&reader, &symbols);
    elf_end(reader.elf);
    bytes_free(&reader.pieces);
    return done;
}

static bool open_elf(struct place place)
{
    struct elf_file *elf = arena_new(place.arena, sizeof *elf);

    if (place.found->elf)
        return failure("an ELF file inside another");
    place = place_word_aligned(place);

    bool is_read = read_file(elf, place.data);
    struct span flat = arena_keep(place.arena, elf->flat);
    arena_keep(place.arena, elf->sections);
    if (!is_read)
        return false;
    place.found->elf = elf;

    struct place inside =
        place_decoded(place, place_add_layer(place, "ELF", &elf_container, elf->size), flat);
    place.found->kernel = elf->kernel;
    if (!(zimage_recognise(flat) ? container_open(inside) : container_take_image(inside)))
        return false;
    place_skip(place_take_dtbs(place_after(place, elf->size)));
    return true;
}

const struct container elf_container = {
    .recognise = recognise,
    .open = open_elf,
    .rebuild = container_rebuild_inside,
};
