#include "qemu/checker/checker.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_RULES = 16 };

struct boot boot;
uint32_t now, running_addr;

void breach(const char *rule, const char *format, ...)
{
    static const char *reported[MAX_RULES];
    const char **slot = reported;
    va_list arguments;

    for (; *slot; slot++) {
        if (strcmp(*slot, rule) == 0)
            return;
    }
    *slot = rule;
    va_start(arguments, format);
    fprintf(stderr, "checker breach %s %08x ", rule, running_addr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

bool ranges_hold(const struct ranges *ranges, uint32_t addr, uint32_t size)
{
    for (const struct range *each = ranges->ranges; each < ranges->ranges + ranges->count; each++) {
        if (each->start <= addr && addr < each->end)
            return size <= each->end - addr ||
                   ranges_hold(ranges, each->end, size - (each->end - addr));
    }
    return false;
}

bool ranges_touch(const struct ranges *ranges, uint32_t addr, uint32_t size)
{
    for (const struct range *each = ranges->ranges; each < ranges->ranges + ranges->count; each++) {
        if (each->start <= addr + (size - 1) && addr < each->end)
            return true;
    }
    return false;
}
