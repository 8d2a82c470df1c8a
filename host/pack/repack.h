/* The file that `pack` writes: the input's containers, or the one asked for, around a new zImage.
 */
#ifndef HOST_PACK_REPACK_H
#define HOST_PACK_REPACK_H

#include "host/container/input.h"
#include "host/pack/request.h"

/* A request, with the files that it names. They may be pipes, so they are read only once. */
struct repack_job {
    const struct input *input;
    struct pack_request request;
    struct kernel main_kernel; /* the input's, or that of --kernel */
    struct input new_kernel;
    struct file dtb_file;
};

/* Fills a zeroed `job`, which needs repack_close either way. */
bool repack_open(struct repack_job *job, const struct input *input,
                 const struct pack_request *request, struct warnings *warnings);
void repack_close(struct repack_job *job);

/* Fills the empty `out`, whatever codec and max_size the request has. */
bool repack(const struct repack_job *job, struct variant variant, struct warnings *warnings,
            struct bytes *out);

#endif
