/* Printing text that came from a file or a file's name, so that it stays one line of text. */
#ifndef HOST_UTIL_TEXT_H
#define HOST_UTIL_TEXT_H

#include <stdio.h>

/* Writes \xNN for control characters, and for bytes that are not UTF-8. */
void text_print(FILE *stream, const char *text);

/* Writes a JSON string, in which a byte that is not UTF-8 stands for the code point of its value.
 */
void text_print_json(FILE *stream, const char *text);

/* Writes "piggy: ", `label` and `text` as a line on standard error. */
void text_print_message(const char *label, const char *text);

#endif
