#include "host/pack/efi.h"

#include <string.h>

#include "host/container/zimage.h"
#include "host/pack/efi_traits.h"
#include "lib/image/pe.h"

enum {
    PE_OFFSET = 0x80,
    MACHINE_ARM_AND_THUMB = 0x1c2,
    FILE_EXECUTABLE = 0x2,
    FILE_32_BIT = 0x100,
    FILE_DEBUG_STRIPPED = 0x200,
    MAGIC_PE32 = 0x10b,
    SUBSYSTEM_EFI_APPLICATION = 10,
    DLL_NX_COMPATIBLE = 0x100,
    DIRECTORY_CERTIFICATES = 4,
    DIRECTORY_COUNT = 6, /* loaders read the sixth, of relocations, without looking at the count */
    SECTION_READABLE_CODE = 0x60000020,
    VERSION_WITH_LOAD_FILE_2 = 1, /* how GRUB knows that the initrd may be offered that way */
};

struct pe_header {
    char signature[4];
    struct {
        uint16_t machine, section_count;
        uint32_t time, symbols_offset, symbol_count;
        uint16_t optional_size, characteristics;
    } file;
    struct {
        uint16_t magic, linker_version;
        uint32_t code_size, data_size, bss_size, entry_addr, code_addr, data_addr, image_base;
        uint32_t section_alignment, file_alignment;
        uint16_t system_version[2], image_version[2], subsystem_version[2];
        uint32_t reserved, image_size, headers_size, checksum;
        uint16_t subsystem, dll_characteristics;
        uint32_t stack_and_heap[4], loader_flags, directory_count;
        struct {
            uint32_t start, size;
        } directories[DIRECTORY_COUNT];
    } optional;
    struct {
        char name[8];
        uint32_t memory_size, addr, file_size, file_offset, unused[3], characteristics;
    } section;
};

_Static_assert(sizeof(struct pe_header) == 24 + 144 + 40, "no padding");
_Static_assert(PE_OFFSET >= sizeof(struct piggy_header), "after our header");

extern const uint8_t efi_program[], efi_program_end[];

static uint32_t rounded_up(uint32_t size, uint32_t unit)
{
    return size + (-size & (unit - 1));
}

static uint32_t program_offset(const struct piggy_header *header)
{
    return rounded_up(header->size.size_word_offset + (uint32_t)sizeof(uint32_t), ZIMAGE_ALIGNMENT);
}

static struct pe_header make_pe_header(const struct piggy_header *header, uint32_t section_size)
{
    /* The loader clears the rest of the last page, where the program looks for a tree. */
    uint32_t memory_size = rounded_up(section_size, PE_SECTION_ADDR);
    struct pe_header pe = {
        .signature = "PE",
        .file = {.machine = MACHINE_ARM_AND_THUMB,
                 .section_count = 1,
                 .optional_size = sizeof pe.optional,
                 .characteristics = FILE_EXECUTABLE | FILE_32_BIT | FILE_DEBUG_STRIPPED},
        .optional = {.magic = MAGIC_PE32,
                     .code_size = section_size,
                     .entry_addr = PE_SECTION_ADDR + program_offset(header) - PE_HEADERS_SIZE,
                     .code_addr = PE_SECTION_ADDR,
                     .section_alignment = PE_SECTION_ADDR,
                     .file_alignment = PE_HEADERS_SIZE,
                     .image_version = {VERSION_WITH_LOAD_FILE_2},
                     .image_size = PE_SECTION_ADDR + memory_size,
                     .headers_size = PE_HEADERS_SIZE,
                     .subsystem = SUBSYSTEM_EFI_APPLICATION,
                     .dll_characteristics = DLL_NX_COMPATIBLE,
                     .directory_count = DIRECTORY_COUNT},
        .section = {.name = ".text",
                    .memory_size = memory_size,
                    .addr = PE_SECTION_ADDR,
                    .file_size = section_size,
                    .file_offset = PE_HEADERS_SIZE,
                    .characteristics = SECTION_READABLE_CODE},
    };

    return pe;
}

void efi_add_program(struct bytes *zimage, uint32_t stub_traits, struct span image)
{
    struct zimage_header *header = (struct zimage_header *)zimage->data;
    struct bytes options = {0};
    uint32_t traits = stub_traits | efi_kernel_traits(image, &options);
    size_t traits_offset = zimage->size + offsetof(struct efi_program_header, traits);

    header->nops[0] = header->nops[1] = EFI_NOP;
    header->pe_offset = PE_OFFSET;
    bytes_append(zimage, efi_program, (uintptr_t)efi_program_end - (uintptr_t)efi_program);
    memcpy(zimage->data + traits_offset, &traits, sizeof traits);
    bytes_append(zimage, bytes_text(options), options.size + 1);
    bytes_free(&options);
    /* Inside the zImage, so that a tree can still be appended with cat. */
    bytes_align(zimage, PE_HEADERS_SIZE);
}

uint32_t efi_program_traits(const struct piggy_header *header)
{
    struct span zimage = {(const uint8_t *)header, header->zimage.end};
    struct span program = span_from(zimage, program_offset(header));

    return span_le32(program, offsetof(struct efi_program_header, magic)) == EFI_PROGRAM_MAGIC
               ? span_le32(program, offsetof(struct efi_program_header, traits))
               : 0;
}

void efi_add_headers(struct bytes *file)
{
    bytes_align(file, PE_HEADERS_SIZE);

    const struct piggy_header *header = (const struct piggy_header *)file->data;
    struct pe_header pe = make_pe_header(header, (uint32_t)file->size - PE_HEADERS_SIZE);

    memcpy(file->data + PE_OFFSET, &pe, sizeof pe);
    memcpy(file->data + PE_HEADERS_SIZE, header, sizeof *header);
}

bool efi_clear_headers(const struct piggy_header *header, uint8_t *copy)
{
    struct pe_header *found = (struct pe_header *)(copy + PE_OFFSET);

    if (header->piggy.code_offset < PE_HEADERS_SIZE + sizeof *header)
        return false;

    /* Signing changes these two. */
    struct pe_header expected = make_pe_header(header, found->section.file_size);
    expected.optional.checksum = found->optional.checksum;
    expected.optional.directories[DIRECTORY_CERTIFICATES] =
        found->optional.directories[DIRECTORY_CERTIFICATES];

    bool is_whole = memcmp(found, &expected, sizeof expected) == 0 &&
                    memcmp(copy + PE_HEADERS_SIZE, header, sizeof *header) == 0;
    memset(found, 0, sizeof *found);
    memset(copy + PE_HEADERS_SIZE, 0, sizeof *header);
    return is_whole;
}
