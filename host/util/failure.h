/* Errors travel as `false`; the text of the last one waits here until main prints it. */
#ifndef HOST_UTIL_FAILURE_H
#define HOST_UTIL_FAILURE_H

#include <stdbool.h>

/* Records why, and returns false. The arguments may include failure_text(), to add context. */
__attribute__((format(printf, 1, 2))) bool failure(const char *format, ...);
const char *failure_text(void);

/* A failure whose text is that of errno. */
bool system_failure(void);

enum { EXIT_USAGE = 2 };

/* The same as failure(), for options that do not suit the input. */
bool usage_failure(const char *cause);

/* The exit status for the last failure. */
int failure_status(void);

#endif
