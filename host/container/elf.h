/* ELF files: a vmlinux to read, and a stub to read or to write with its piggy data. */
#ifndef HOST_CONTAINER_ELF_H
#define HOST_CONTAINER_ELF_H

#include "host/kernel/kernel.h"

enum { SECTION_NAME_SIZE = 64 };

struct elf_section {
    char name[SECTION_NAME_SIZE];
    uint32_t addr;
    uint32_t size;
    struct optional image_offset; /* known if the section reaches the Image */
};

struct elf_file {
    struct bytes flat;     /* what `objcopy -O binary` gives */
    struct bytes sections; /* of struct elf_section */
    struct kernel kernel;  /* its image is `flat` */
    uint32_t load_addr;
    struct optional init_size; /* what the kernel frees once it has booted */
    uint64_t debug_size;       /* debug sections and symbols */
};

bool elf_recognise(struct span file);

/*
 * Fills a zeroed `elf`, which needs elf_free either way, from a word-aligned file. Refuses all but
 * 32-bit ARM executables.
 */
bool elf_read(struct elf_file *elf, struct span file);
void elf_free(struct elf_file *elf);

/* Fills the empty `out` with the ELF file of a stub, now loading `zimage`, which was made from it.
 */
void elf_write(struct span stub, struct span zimage, uint32_t load_addr, struct bytes *out);

#endif
