/* A number that may be unknown. All zeros is unknown. */
#ifndef HOST_UTIL_OPTIONAL_H
#define HOST_UTIL_OPTIONAL_H

#include <stdbool.h>
#include <stdint.h>

struct optional {
    bool known;
    uint32_t value;
};

static inline struct optional known(uint32_t value)
{
    return (struct optional){true, value};
}

/* `first` if that is known, else `second`. */
static inline struct optional either(struct optional first, struct optional second)
{
    return first.known ? first : second;
}

#endif
