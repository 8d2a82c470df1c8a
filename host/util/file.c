#include "host/util/file.h"

#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/util/failure.h"

enum { READ_SIZE = 1 << 20 };

static bool check_size(struct span start, uint64_t size)
{
    /* Debug data can make a vmlinux many times the size of its Image. */
    if (span_matches(start, 0, ELFMAG, SELFMAG))
        return size <= UINT32_MAX || failure("too large: the limit for an ELF file is 4 GiB");
    return size <= MAX_FILE_SIZE ||
           failure("too large: the limit is 256 MiB for a kernel and 260 MiB for its file");
}

static bool read_stream(struct file *file, int fd)
{
    ssize_t count;

    while ((count = read(fd, bytes_reserve(&file->buffer, READ_SIZE), READ_SIZE)) > 0) {
        file->buffer.size += (size_t)count;
        if (!check_size(span_of(file->buffer), file->buffer.size))
            return false;
    }
    file->content = span_of(file->buffer);
    return count == 0 || system_failure();
}

/* The pages that a mapped file loses raise SIGBUS. No output has been touched by then. */
static void on_bus_error(int number)
{
    static const char message[] = "piggy: the input shrank, or could not be read\n";

    (void)number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILURE);
}

/* Most of a vmlinux is debug data that is never looked at, so an ELF file is mapped, not read. */
static bool read_descriptor(struct file *file, int fd)
{
    struct stat status;
    uint8_t start[SELFMAG];

    if (fd < 0 || fstat(fd, &status) != 0)
        return system_failure();
    if (!S_ISREG(status.st_mode) || lseek(fd, 0, SEEK_CUR) != 0 || status.st_size == 0 ||
        pread(fd, start, sizeof start, 0) != sizeof start)
        return read_stream(file, fd);
    if (!check_size((struct span){start, sizeof start}, (uint64_t)status.st_size))
        return false;
    if (memcmp(start, ELFMAG, SELFMAG) != 0) {
        bytes_reserve(&file->buffer, (size_t)status.st_size + READ_SIZE);
        return read_stream(file, fd) && (file->content.size >= (uint64_t)status.st_size ||
                                         failure("it shrank while it was read"));
    }
    signal(SIGBUS, on_bus_error);

    /* Writable, because libelf asks for that. */
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return read_stream(file, fd);
    file->content = (struct span){data, (size_t)status.st_size};
    return true;
}

bool file_is_same(const char *path, const char *other_path)
{
    struct stat one, other;

    return !file_is_standard(path) && !file_is_standard(other_path) && stat(path, &one) == 0 &&
           stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

const char *file_name(const char *path)
{
    return file_is_standard(path) ? "standard input" : path;
}

bool file_read(struct file *file, const char *path)
{
    int fd = file_is_standard(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    bool done = read_descriptor(file, fd);

    if (fd >= 0)
        close(fd);
    return done || failure("%s: %s", file_name(path), failure_text());
}

void file_close(struct file *file)
{
    if (file->content.data && !file->buffer.data)
        munmap((void *)file->content.data, file->content.size);
    bytes_free(&file->buffer);
    *file = (struct file){0};
}
