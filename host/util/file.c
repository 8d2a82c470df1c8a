#include "host/util/file.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/util/failure.h"

enum { READ_SIZE = 1 << 20, ALL_ACCESS = 0777, READ_AND_WRITE = 0666 };

static bool is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool system_failure(void)
{
    return failure("%s", strerror(errno));
}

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

    /* Writable, because libelf asks for that. */
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return read_stream(file, fd);
    file->content = (struct span){data, (size_t)status.st_size};
    return true;
}

const char *file_name(const char *path)
{
    return is_standard(path) ? "standard input" : path;
}

bool file_read(struct file *file, const char *path)
{
    int fd = is_standard(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY);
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

/* Where an output goes. */
struct target {
    char *path;             /* of the file to replace, past any link; NULL to write directly */
    mode_t mode;            /* the old file's, or the default */
    struct bytes temporary; /* the new file's path, until it is renamed */
};

static bool find_target(struct target *target, const char *path)
{
    struct stat status;

    if (is_standard(path))
        return !isatty(STDOUT_FILENO) || failure("standard output is a terminal");
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return failure("%s", strerror(EISDIR));
        if (access(path, W_OK) != 0)
            return system_failure();
        if (!S_ISREG(status.st_mode))
            return true;
        target->path = realpath(path, NULL);
        target->mode = status.st_mode & ALL_ACCESS;
    } else if (errno == ENOENT && *path) {
        mode_t mask = umask(0);

        umask(mask);
        target->path = strdup(path);
        target->mode = READ_AND_WRITE & ~mask;
    }
    return (target->path && access(dirname(strdupa(target->path)), W_OK | X_OK) == 0) ||
           system_failure();
}

static int open_target(struct target *target, const char *path)
{
    if (!target->path)
        return is_standard(path) ? dup(STDOUT_FILENO) : open(path, O_WRONLY);

    bytes_print(&target->temporary, "%s/.piggy-XXXXXX", dirname(strdupa(target->path)));
    int fd = mkstemp((char *)target->temporary.data);
    if (fd < 0)
        bytes_free(&target->temporary);
    else
        fchmod(fd, target->mode); /* may fail on FAT, the usual boot partition */
    return fd;
}

static bool write_all(int fd, struct span rest)
{
    while (rest.size) {
        ssize_t count = write(fd, rest.data, rest.size);

        if (count < 0)
            return false;
        rest = span_from(rest, (size_t)count);
    }
    return true;
}

static bool write_target(struct target *target, const struct output *output)
{
    int fd = open_target(target, output->path);

    if (fd < 0)
        return system_failure();

    bool sync = output->durable && target->path;
    bool written =
        (write_all(fd, output->content) && (!sync || fsync(fd) == 0)) || system_failure();
    return close(fd) == 0 ? written : system_failure();
}

static bool replace_target(struct target *target)
{
    if (target->path && rename(bytes_text(target->temporary), target->path) != 0)
        return system_failure();
    bytes_free(&target->temporary);
    return true;
}

static void free_target(struct target *target)
{
    if (target->temporary.size)
        unlink(bytes_text(target->temporary));
    bytes_free(&target->temporary);
    free(target->path);
}

static bool write_failure(const char *path)
{
    return failure("cannot write %s: %s", path, failure_text());
}

bool file_check_writable(const char *path)
{
    struct target target = {0};
    bool writable = find_target(&target, path) || write_failure(path);

    free_target(&target);
    return writable;
}

bool file_write(const struct output *outputs, size_t count)
{
    struct target *targets = allocate(count, sizeof *targets);
    bool done = true;

    for (size_t i = 0; done && i < count; i++)
        done =
            (find_target(&targets[i], outputs[i].path) && write_target(&targets[i], &outputs[i])) ||
            write_failure(outputs[i].path);
    for (size_t i = 0; i < count; i++) {
        done = done && (replace_target(&targets[i]) || write_failure(outputs[i].path));
        free_target(&targets[i]);
    }
    free(targets);
    return done;
}
