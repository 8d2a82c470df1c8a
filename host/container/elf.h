/* A 32-bit ARM executable: a vmlinux, or a zImage that has not been flattened. */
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
    size_t size;           /* of the file, without what is appended */
    uint32_t load_addr;
    struct optional init_size; /* what the kernel frees once it has booted */
    uint64_t debug_size;       /* debug sections and symbols */
};

#endif
