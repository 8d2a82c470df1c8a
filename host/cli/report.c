#include "host/cli/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "host/util/text.h"

enum { KEY_WIDTH = -22, NUMBER_SIZE = 32 };

static size_t column_count(const struct report *report)
{
    size_t count = 1;

    while (report->columns[count].key)
        count++;
    return count;
}

static void print_padded(const char *text, int width, bool ends_line)
{
    int padding = abs(width) - (int)strlen(text);

    printf("%*s", width > 0 && padding > 0 ? padding : 0, "");
    text_print(stdout, text);
    if (ends_line)
        putchar('\n');
    else
        printf("%*s  ", width < 0 && padding > 0 ? padding : 0, "");
}

static void print_label(const char *key, int width, bool ends_line)
{
    char label[NUMBER_SIZE];

    snprintf(label, sizeof label, "%s", key);
    for (char *gap = label; (gap = strchr(gap, '_'));)
        *gap = ' ';
    print_padded(label, width, ends_line);
}

static void print_heading(const struct report *report)
{
    printf("\n%s:\n", report->table_key);
    for (const struct column *column = report->columns; column->key; column++)
        print_label(column->key, column->width, !column[1].key);
}

static void put_plain(struct report *report, const char *key, const char *value)
{
    if (key) {
        print_label(key, KEY_WIDTH, false);
        print_padded(value, 0, true);
        return;
    }
    if (report->cell_count == 0)
        print_heading(report);

    const struct column *column = &report->columns[report->cell_count++ % column_count(report)];
    print_padded(value, column->width, !column[1].key);
}

/* Writes what comes before a value. */
static void start_json(struct report *report, const char *key)
{
    if (key) {
        fputs(report->field_count++ ? ",\n  " : "{\n  ", stdout);
    } else {
        size_t column = report->cell_count % column_count(report);

        fputs(column ? ", " : report->cell_count ? "},\n    {" : "\n    {", stdout);
        key = report->columns[column].key;
        report->cell_count++;
    }
    printf("\"%s\": ", key);
}

static void put(struct report *report, const char *key, const char *plain, const char *json)
{
    if (report->json) {
        start_json(report, key);
        fputs(json, stdout);
    } else {
        put_plain(report, key, plain);
    }
}

void report_text(struct report *report, const char *key, const char *text)
{
    if (report->json && text) {
        start_json(report, key);
        text_print_json(stdout, text);
    } else {
        put(report, key, text ? text : "-", "null");
    }
}

void report_number(struct report *report, const char *key, uint64_t number, enum radix radix)
{
    char decimal[NUMBER_SIZE];
    char hex[NUMBER_SIZE];

    snprintf(decimal, sizeof decimal, "%" PRIu64, number);
    snprintf(hex, sizeof hex, "0x%" PRIx64, number);
    put(report, key, radix == HEX ? hex : decimal, decimal);
}

void report_optional(struct report *report, const char *key, struct optional number,
                     enum radix radix)
{
    if (number.known)
        report_number(report, key, number.value, radix);
    else
        report_text(report, key, NULL);
}

void report_fraction(struct report *report, const char *key, double fraction)
{
    char text[NUMBER_SIZE];

    snprintf(text, sizeof text, "%.4f", fraction);
    put(report, key, text, text);
}

void report_flag(struct report *report, const char *key, bool flag)
{
    put(report, key, flag ? "yes" : "no", flag ? "true" : "false");
}

void report_table(struct report *report, const char *key, const struct column *columns)
{
    if (report->json)
        put(report, key, "", "[");
    report->table_key = key;
    report->columns = columns;
    report->cell_count = 0;
}

void report_table_end(struct report *report)
{
    if (report->json)
        fputs(report->cell_count ? "}\n  ]" : "]", stdout);
}

void report_end(struct report *report)
{
    if (report->json)
        puts("\n}");
}
