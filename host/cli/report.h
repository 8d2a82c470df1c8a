/* Named values and tables on standard output, as aligned text or as one JSON object. */
#ifndef HOST_CLI_REPORT_H
#define HOST_CLI_REPORT_H

#include "host/util/bytes.h"
#include "host/util/optional.h"

struct column {
    const char *key;
    int width; /* in text; negative to align left */
};

struct report {
    bool json;
    size_t field_count;
    const char *table_key;
    const struct column *columns; /* of the open table, ending with an empty one */
    size_t cell_count;
};

enum radix { DECIMAL, HEX }; /* in text; JSON has only decimal */

/* In a table, `key` is NULL, and values fill the rows from left to right. */
void report_text(struct report *report, const char *key, const char *text); /* NULL if unknown */
void report_number(struct report *report, const char *key, uint64_t number, enum radix radix);
void report_optional(struct report *report, const char *key, struct optional number,
                     enum radix radix);
void report_fraction(struct report *report, const char *key, double fraction);
void report_flag(struct report *report, const char *key, bool flag);

/* Text leaves out a table without rows. */
void report_table(struct report *report, const char *key, const struct column *columns);
void report_table_end(struct report *report);

void report_end(struct report *report);

#endif
