/* Warnings wait here until the work is done, so that a failure stays one line. */
#ifndef HOST_UTIL_WARNINGS_H
#define HOST_UTIL_WARNINGS_H

#include "host/util/bytes.h"

struct warnings {
    struct bytes texts; /* each ends with a NUL */
};

/* Adds a warning, unless it is there already. */
__attribute__((format(printf, 2, 3))) void warnings_add(struct warnings *warnings,
                                                        const char *format, ...);

void warnings_add_all(struct warnings *warnings, const struct warnings *others);

/* Prints them on standard error if `is_done`, and frees them. Returns `is_done`. */
bool warnings_finish(struct warnings *warnings, bool is_done);

#endif
