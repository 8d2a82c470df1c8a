#include "lib/params/cmdline.h"

#include <string.h>

#include "lib/image/format.h"
#include "lib/image/part.h"
#include "lib/params/text.h"

struct argument {
    const char *start, *end;
};

static bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

/* Steps to the argument after argument->end. Spaces between double quotes belong to it. */
static bool next_argument(struct argument *argument)
{
    const char *text = argument->end;
    bool is_quoted = false;

    while (is_space(*text))
        text++;
    argument->start = text;
    for (; *text && (is_quoted || !is_space(*text)); text++)
        is_quoted ^= *text == '"';
    argument->end = text;
    return text != argument->start;
}

/* To the kernel, these two are the same in a name. */
static char undashed(char character)
{
    return (char)(character == '-' ? '_' : character);
}

/* What follows `name`, which ends at a space or '=', in an argument of that name; else NULL. */
static const char *value_of(struct argument argument, const char *name)
{
    const char *text = argument.start + (*argument.start == '"');

    for (; *name && *name != ' ' && *name != '='; name++, text++) {
        if (text == argument.end || undashed(*text) != undashed(*name))
            return NULL;
    }
    text += *text == '"';
    if (text == argument.end)
        return text;
    return *text == '=' ? text + 1 + (text[1] == '"') : NULL;
}

PART(drop_arguments) static bool is_dropped(struct argument argument, const struct cmdline *cmdline)
{
    for (struct argument name = {.end = cmdline->names}; next_argument(&name);) {
        if (value_of(argument, name.start))
            return !cmdline->keeps_named;
    }
    return cmdline->keeps_named && *cmdline->names;
}

static bool is_two_dashes(struct argument argument)
{
    return argument.end - argument.start == 2 && argument.start[0] == '-' &&
           argument.start[1] == '-';
}

/* Walks the loader's line, then the packed one. "--" ends the kernel's part of each. */
struct walk {
    struct argument argument;
    const struct cmdline *cmdline;
    bool in_packed, is_for_init;
};

static struct walk start_walk(const struct cmdline *cmdline)
{
    return (struct walk){.argument.end = cmdline->loader, .cmdline = cmdline};
}

static bool step(struct walk *walk, bool for_init)
{
    for (;;) {
        if (!next_argument(&walk->argument)) {
            if (walk->in_packed)
                return false;
            walk->in_packed = true;
            walk->is_for_init = false;
            walk->argument.end = walk->cmdline->packed;
        } else if (!walk->is_for_init && is_two_dashes(walk->argument)) {
            walk->is_for_init = true;
        } else if (walk->is_for_init == for_init &&
                   (walk->in_packed || !is_dropped(walk->argument, walk->cmdline))) {
            return true;
        }
    }
}

/* Empty for any other argument, and for an `initrd=` that names a file. */
static struct range initrd_of(struct argument argument)
{
    const char *text = value_of(argument, "initrd");
    uint32_t start = 0, size = 0;

    if (!text)
        text = value_of(argument, "initrdmem");
    if (text)
        text = text_parse_size(text, &start);
    if (text && *text == ',')
        text_parse_size(text + 1, &size);
    return (struct range){start, start + size};
}

static void read_memory(const struct cmdline *cmdline, uint32_t base, struct cmdline_memory *memory)
{
    for (struct walk walk = start_walk(cmdline); step(&walk, false);) {
        /* The kernel reads no further; but a line that loses arguments moves up. */
        if (!walk.in_packed && !*cmdline->names &&
            walk.argument.end - cmdline->loader >= MAX_CMDLINE_SIZE)
            continue;
        struct range initrd = initrd_of(walk.argument);
        const char *text = value_of(walk.argument, "mem");

        if (text) {
            uint32_t start = base, size;

            text = text_parse_size(text, &size);
            if (*text == '@')
                text_parse_size(text + 1, &start);
            range_set_append(&memory->banks, range_at(start, size));
        }
        text = value_of(walk.argument, "vmalloc");
        if (text)
            text_parse_size(text, &memory->vmalloc_size);
        if (!range_is_empty(initrd))
            memory->initrd = initrd;
    }
}

void cmdline_read_after(const char *first, const struct cmdline *cmdline, uint32_t base,
                        struct cmdline_memory *memory)
{
    memory->initrd = (struct range){0, 0};
    memory->banks.count = 0;
    memory->vmalloc_size = 0;
    if (first)
        read_memory(&(struct cmdline){.loader = first, .packed = "", .names = ""}, base, memory);
    read_memory(cmdline, base, memory);
}

void cmdline_read(const struct cmdline *cmdline, uint32_t base, struct cmdline_memory *memory)
{
    cmdline_read_after(NULL, cmdline, base, memory);
}

const char *cmdline_next_value(const char **line, const char *name)
{
    struct argument argument = {.end = *line};
    const char *value = NULL;

    while (!value && next_argument(&argument) && !is_two_dashes(argument))
        value = value_of(argument, name);
    *line = argument.end;
    return value;
}

char cmdline_console_digit(const char *line)
{
    char digit = '0';

    for (struct argument argument = {.end = line}; next_argument(&argument);) {
        const char *name = value_of(argument, "console"), *end = name;

        while (name && *end >= 'A')
            end++;
        /* tty1 is a screen, and uart8250 a driver. */
        if (name && *name == 't' && end > name + strlen("tty") && *end >= '0' && *end <= '9')
            digit = *end;
    }
    return digit;
}

uint32_t cmdline_size_bound(const struct cmdline *cmdline)
{
    return (uint32_t)(strlen(cmdline->loader) + 1 + strlen(cmdline->packed));
}

struct line {
    char *text;
    size_t length;
    size_t loaders_room; /* what the packed arguments leave for the loader's, each with a space */
};

static void append(struct line *line, const char *start, const char *end, bool is_packed)
{
    size_t size = (size_t)(end - start);

    if (line->length + 1 + size >= CMDLINE_BUFFER_SIZE ||
        (!is_packed && size >= line->loaders_room))
        return;
    if (!is_packed)
        line->loaders_room -= size + 1;
    if (line->length)
        line->text[line->length++] = ' ';
    memcpy(line->text + line->length, start, size);
    line->length += size;
}

static void append_initrd(struct line *line, struct range initrd)
{
    char text[CMDLINE_INITRD_GROWTH] = "initrd=0x00000000,0x";
    char *comma = text_put_hex(text + strlen("initrd=0x"), initrd.start, 'a');

    append(line, text, text_put_hex(comma + strlen(",0x"), range_size(initrd), 'a'), true);
}

/* Returns the length. A moved initrd takes the place of the old one, if `names_initrd`. */
static size_t rewrite(const struct cmdline *cmdline, struct range initrd, bool names_initrd,
                      char *buffer)
{
    size_t packed_length = strlen(cmdline->packed);
    struct line line = {buffer, 0, packed_length ? MAX_CMDLINE_SIZE - 1 - packed_length : SIZE_MAX};
    const char *dashes = "--";

    for (struct walk walk = start_walk(cmdline); step(&walk, false);) {
        if (range_is_empty(initrd) || range_is_empty(initrd_of(walk.argument))) {
            append(&line, walk.argument.start, walk.argument.end, walk.in_packed);
        } else if (names_initrd) {
            append_initrd(&line, initrd);
            names_initrd = false;
        }
    }
    for (struct walk walk = start_walk(cmdline); step(&walk, true);) {
        size_t length = line.length;

        if (dashes)
            append(&line, dashes, dashes + 2, walk.in_packed);
        if (line.length != length)
            dashes = NULL;
        /* Without the dashes, it would be the kernel's. */
        if (!dashes)
            append(&line, walk.argument.start, walk.argument.end, walk.in_packed);
    }
    buffer[line.length] = '\0';
    return line.length;
}

bool cmdline_write(const struct cmdline *cmdline, struct range initrd, char *buffer)
{
    size_t size = strlen(cmdline->loader) + 1;

    if (!*cmdline->packed && !*cmdline->names && range_is_empty(initrd) &&
        size <= CMDLINE_BUFFER_SIZE) {
        memcpy(buffer, cmdline->loader, size);
        return true;
    }
    if (rewrite(cmdline, initrd, true, buffer) < MAX_CMDLINE_SIZE || range_is_empty(initrd))
        return true;
    rewrite(cmdline, initrd, false, buffer);
    return false;
}
