/* Whole files, in and out. The path "-" is standard input or output. */
#ifndef HOST_UTIL_FILE_H
#define HOST_UTIL_FILE_H

#include "host/util/bytes.h"

/* The largest Image, incompressible, with its containers. An ELF file may have up to 4 GiB. */
enum { MAX_FILE_SIZE = 260 << 20 };

struct file {
    struct span content;
    struct bytes buffer; /* holds the content, unless that is mapped */
};

/* Fills a zeroed `file`, which needs file_close either way. Failures name the path. */
bool file_read(struct file *file, const char *path);
void file_close(struct file *file);

static inline bool file_is_standard(const char *path)
{
    return path[0] == '-' && !path[1];
}

/* Whether both paths lead to one existing file. */
bool file_is_same(const char *path, const char *other_path);

/* What messages call the input at `path`. */
const char *file_name(const char *path);

enum { MAX_OUTPUTS = 2 };

struct output {
    const char *path;
    struct span content;
    bool durable; /* reaches the disk before it replaces the old file */
};

/* Whether a write to `path` can be expected to work: worth asking before long work. */
bool file_check_writable(const char *path);

/* Replaces the files only once all have been written. Devices and pipes are written directly. */
bool file_write(const struct output *outputs, size_t count);

#endif
