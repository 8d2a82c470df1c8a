/* Text without a C library's formatting code. */
#ifndef LIB_PARAMS_TEXT_H
#define LIB_PARAMS_TEXT_H

#include <stdint.h>

enum { HEX_DIGITS = 8 };

/* Writes HEX_DIGITS digits and returns their end. `ten` is 'a' or 'A'. */
char *text_put_hex(char *text, uint32_t value, char ten);

/* Reads a number as the kernel's memparse does, saturating. Returns its end. */
const char *text_parse_size(const char *text, uint32_t *value);

#endif
