#include "host/util/warnings.h"

#include <stdarg.h>
#include <string.h>

#include "host/util/text.h"

enum { MAX_WARNING_SIZE = 512 };

void warnings_add(struct warnings *warnings, const char *format, ...)
{
    struct bytes *texts = &warnings->texts;
    char text[MAX_WARNING_SIZE];
    va_list values;

    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (!span_contains(span_of(*texts), text, strlen(text) + 1))
        bytes_append(texts, text, strlen(text) + 1);
}

void warnings_add_all(struct warnings *warnings, const struct warnings *others)
{
    const char *texts = (const char *)others->texts.data;

    for (size_t at = 0; at < others->texts.size; at += strlen(texts + at) + 1)
        warnings_add(warnings, "%s", texts + at);
}

bool warnings_finish(struct warnings *warnings, bool is_done)
{
    const char *texts = (const char *)warnings->texts.data;

    for (size_t at = 0; is_done && at < warnings->texts.size; at += strlen(texts + at) + 1)
        text_print_message("warning: ", texts + at);
    bytes_free(&warnings->texts);
    return is_done;
}
