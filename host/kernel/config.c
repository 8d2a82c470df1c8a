#include "host/kernel/config.h"

#include <string.h>

#include "host/container/stream/stream.h"

bool config_read(struct span image, struct bytes *config)
{
    static const char start[] = "IKCFG_ST\x1f\x8b"; /* a mark, then a gzip stream */
    const uint8_t *mark = memmem(image.data, image.size, start, strlen(start));

    if (!mark)
        return false;

    struct span stream = span_from(image, (size_t)(mark - image.data) + strlen("IKCFG_ST"));
    const struct stream_format *format = stream_recognise(stream);
    return format && stream_decode(format, &stream, 0, config) && config_has(*config, "ARM");
}

bool config_has(struct bytes config, const char *name)
{
    struct bytes line = {0};

    bytes_print(&line, "\nCONFIG_%s=y\n", name);

    bool has = span_contains(span_of(config), line.data, line.size);
    bytes_free(&line);
    return has;
}
