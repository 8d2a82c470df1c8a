#include "boot/efi/files.h"

#include "boot/efi/options.h"

static const struct guid file_system_protocol = {
    0x964e5b22, 0x6459, 0x11d2, {0x8e, 0x39, 0x00, 0xa0, 0xc9, 0x69, 0x72, 0x3b}};

struct joined {
    uint8_t *buffer;
    uint32_t size, capacity;
};

static efi_status open_file(const struct image *image, const struct firmware *firmware,
                            const uint16_t *path, struct efi_file **file)
{
    struct file_system *volume;
    struct efi_file *root;
    efi_status status = firmware->system->boot->handle_protocol(image->loaded->device,
                                                                &file_system_protocol, &volume);

    if (status == EFI_SUCCESS)
        status = volume->open_root(volume, &root);
    if (status != EFI_SUCCESS)
        return status;
    status = root->open(root, file, path, FILE_MODE_READ, 0);
    root->close(root);
    return status;
}

static efi_status read_whole(struct efi_file *file, uint8_t *buffer, uint32_t size)
{
    efi_status status = file->set_position(file, 0);

    /* Firmware may read less than it is asked to. U-Boot fails to read nothing from ext4. */
    for (uint32_t done = 0; status == EFI_SUCCESS && done < size;) {
        uint32_t read = size - done;

        status = file->read(file, &read, buffer + done);
        if (status == EFI_SUCCESS && !read)
            return EFI_END_OF_FILE;
        done += read;
    }
    return status;
}

static efi_status join(struct joined *joined, struct efi_file *file)
{
    uint64_t start = ((uint64_t)joined->size + 3) & ~3ULL, size;
    efi_status status = file->set_position(file, FILE_POSITION_END);

    if (status == EFI_SUCCESS)
        status = file->get_position(file, &size);
    if (status != EFI_SUCCESS)
        return status;
    if (start + size > joined->capacity)
        return EFI_BUFFER_TOO_SMALL;
    if (joined->buffer) {
        while (joined->size < start)
            joined->buffer[joined->size++] = 0;
        status = read_whole(file, joined->buffer + start, (uint32_t)size);
    }
    joined->size = (uint32_t)(start + size);
    return status;
}

bool files_read(const struct image *image, const struct firmware *firmware, const char *key,
                uint8_t *buffer, uint32_t *size)
{
    struct joined joined = {.capacity = buffer ? *size : ADDRESS_LIMIT};
    struct options rest = options_of(image->loaded);
    uint16_t path[PATH_CAPACITY];

    joined.buffer = buffer;
    while (options_next_path(&rest, key, path)) {
        struct efi_file *file;
        efi_status status = open_file(image, firmware, path, &file);

        if (status == EFI_SUCCESS) {
            status = join(&joined, file);
            file->close(file);
        }
        if (status != EFI_SUCCESS)
            return firmware_fail(firmware, "EFI error %08x reading %s", status, path);
    }
    *size = joined.size;
    return true;
}
