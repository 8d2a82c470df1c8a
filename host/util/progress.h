/* A progress line, shown only when standard error is a terminal. */
#ifndef HOST_UTIL_PROGRESS_H
#define HOST_UTIL_PROGRESS_H

#include <stdint.h>

void progress_start(const char *what, uint64_t total);

/* Any thread may call this, also when no line was started. */
void progress_advance(uint64_t amount);
void progress_end(void);

#endif
