#include "host/container/input.h"

#include "host/container/dtb.h"
#include "host/container/piggy.h"
#include "host/util/failure.h"

/* Leaves room for the largest kernel, and for many usual ones in a FIT image. */
enum { MAX_USUAL_RATIO = 8 };

bool input_parse(struct input *input, struct span content, enum strictness strictness,
                 struct warnings *warnings)
{
    uint64_t budget = MAX_IMAGE_SIZE + MAX_USUAL_RATIO * (uint64_t)content.size;

    input->whole.data = content;
    input->found.file_name = input->name;
    return container_open((struct place){.data = content,
                                         .outer = &input->whole,
                                         .found = &input->found,
                                         .strictness = strictness,
                                         .decoding_budget = &budget,
                                         .arena = &input->arena,
                                         .warnings = warnings});
}

bool input_load(struct input *input, const char *path, enum strictness strictness,
                struct warnings *warnings)
{
    input->name = file_name(path);
    return file_read(&input->file, path) &&
           (input_parse(input, input->file.content, strictness, warnings) ||
            failure("%s: %s", input->name, failure_text()));
}

bool input_check_dtbs(const struct found_kernel *found)
{
    return ((!found->piggy || piggy_check_dtb(found->piggy, found->dtbs)) &&
            dtb_check_all(found->dtbs) && dtb_check_all(found->container_dtbs)) ||
           failure("%s: %s", found->file_name, failure_text());
}

void input_free(struct input *input)
{
    arena_free(&input->arena);
    file_close(&input->file);
}
