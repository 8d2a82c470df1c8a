/* The stub's linker script gives it one segment, at address 0, that ends with .piggydata. */
#include <elf.h>

#include "host/container/elf.h"

/* Keeps the alignment of whatever follows the segment in the file. */
enum { TAIL_ALIGNMENT = 16 };

void elf_write(struct span stub, struct span zimage, uint32_t load_addr, struct bytes *out)
{
    const Elf32_Phdr *old =
        (const Elf32_Phdr *)(stub.data + ((const Elf32_Ehdr *)stub.data)->e_phoff);
    uint32_t old_end = old->p_offset + old->p_filesz;
    uint32_t growth = (uint32_t)zimage.size - old->p_filesz;
    uint32_t shift = growth + (-growth % TAIL_ALIGNMENT);

    bytes_append(out, stub.data, old->p_offset);
    bytes_append(out, zimage.data, zimage.size);
    bytes_extend(out, shift - growth);
    bytes_append(out, stub.data + old_end, stub.size - old_end);

    Elf32_Ehdr *header = (Elf32_Ehdr *)out->data;
    header->e_type = ET_EXEC;
    header->e_entry = load_addr;
    header->e_shoff += shift;

    /* Virtual addresses stay offsets in the zImage, as the debug data has them. */
    Elf32_Phdr *segment = (Elf32_Phdr *)(out->data + header->e_phoff);
    segment->p_paddr = load_addr;
    segment->p_filesz = segment->p_memsz = (uint32_t)zimage.size;

    Elf32_Shdr *sections = (Elf32_Shdr *)(out->data + header->e_shoff);
    for (Elf32_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        if (section->sh_offset >= old_end)
            section->sh_offset += shift;
        else if ((section->sh_flags & SHF_ALLOC) &&
                 section->sh_offset + section->sh_size == old_end)
            section->sh_size += growth;
    }
}
