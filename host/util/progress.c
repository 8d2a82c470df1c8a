#include "host/util/progress.h"

#include <stdio.h>
#include <unistd.h>

static const char *label;
static uint64_t done, whole;

void progress_start(const char *what, uint64_t total)
{
    label = isatty(STDERR_FILENO) ? what : NULL;
    done = 0;
    whole = total ? total : 1;
    progress_advance(0);
}

void progress_advance(uint64_t amount)
{
    if (!label)
        return;
#pragma omp critical(progress)
    {
        done = amount < whole - done ? done + amount : whole;
        fprintf(stderr, "\r%s %3u%%", label, (unsigned)(done * 100 / whole));
    }
}

void progress_end(void)
{
    if (label)
        fputs("\r\033[K", stderr);
    label = NULL;
}
