#include "host/util/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char text[8192];
static int status = EXIT_FAILURE;

bool failure(const char *format, ...)
{
    char new_text[sizeof text];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(new_text, sizeof new_text, format, arguments);
    va_end(arguments);
    memcpy(text, new_text, strlen(new_text) + 1);
    return false;
}

const char *failure_text(void)
{
    return text;
}

bool system_failure(void)
{
    return failure("%s", strerror(errno));
}

bool usage_failure(const char *cause)
{
    status = EXIT_USAGE;
    return failure("%s", cause);
}

int failure_status(void)
{
    return status;
}
