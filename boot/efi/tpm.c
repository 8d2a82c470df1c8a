#include "boot/efi/tpm.h"

#include <string.h>

#include "boot/cpu/arm.h"
#include "boot/efi/protocols.h"

#define INITRD_TAG 0x8f3b22ecU
#define OPTIONS_TAG 0x8f3b22edU

enum { LINUX_PCR = 9, EVENT_TYPE_TAGGED = 6, EVENT_HEADER_VERSION = 1 };

/* An event of the log is a PCR, a type, digests, a size, and that much data. Nothing is aligned. */
struct __attribute__((packed)) sha1_event {
    uint32_t pcr, type;
    uint8_t digest[20];
    uint32_t data_size;
};

struct __attribute__((packed)) agile_event {
    uint32_t pcr, type, digest_count;
    uint8_t digests[]; /* each after its algorithm's 16-bit number */
};

/* The first event of an agile log has the old form, and gives the size of each digest. */
struct __attribute__((packed)) first_event {
    struct sha1_event event;
    uint8_t signature_and_versions[24];
    uint32_t algorithm_count;
    struct __attribute__((packed)) {
        uint16_t number, digest_size;
    } algorithms[];
};

/* The firmware's second log, of the events since anyone first asked for the main one. */
struct final_events {
    uint64_t version, count;
    uint8_t events[];
};

struct linux_log {
    uint32_t size;
    uint32_t repeated_size; /* of the final events that are in this log too */
    uint8_t format;
    uint8_t events[];
};

static const struct guid tpm_protocol = {
    0x607f766c, 0x7455, 0x42be, {0x93, 0x0b, 0xe4, 0xd7, 0x6d, 0xb2, 0x72, 0x0f}};
static const struct guid final_events_table = {
    0x1e2ed096, 0x30e2, 0x4254, {0xbd, 0x89, 0x86, 0x3b, 0xbe, 0xf8, 0x23, 0x25}};
static const struct guid linux_log_table = {
    0xb7799cb0, 0xeca2, 0x4943, {0x96, 0x67, 0x1f, 0xae, 0x07, 0xb7, 0x47, 0xfa}};

static void measure(uint32_t addr, uint32_t size, uint32_t tag, const char *text,
                    const struct firmware *firmware)
{
    struct tpm *tpm = firmware_any_protocol(firmware, &tpm_protocol);
    uint32_t text_size = strlen(text) + 1;
    struct tagged_event event = {
        .size = offsetof(struct tagged_event, text) + text_size,
        .header_size =
            offsetof(struct tagged_event, tag) - offsetof(struct tagged_event, header_size),
        .header_version = EVENT_HEADER_VERSION,
        .pcr = LINUX_PCR,
        .type = EVENT_TYPE_TAGGED,
        .tag = tag,
        .text_size = text_size,
    };

    if (!tpm || !size)
        return;
    memcpy(event.text, text, text_size);

    efi_status status = tpm->measure(tpm, 0, addr, size, &event);

    if (status != EFI_SUCCESS)
        firmware_say(firmware, "EFI error %08x measuring %08x-%08x", status, addr, addr + size);
}

void tpm_measure_options(const struct loaded_image *loaded, const struct firmware *firmware)
{
    measure(address_of(loaded->options), loaded->options ? loaded->options_size : 0, OPTIONS_TAG,
            "LOADED_IMAGE::LoadOptions", firmware);
}

void tpm_measure_initrd(struct range initrd, const struct firmware *firmware)
{
    measure(initrd.start, range_size(initrd), INITRD_TAG, "Linux initrd", firmware);
}

/* 0 if it has a digest that the log has not declared. */
static uint32_t agile_event_size(const void *start, const struct first_event *first)
{
    const struct agile_event *event = start;
    const uint8_t *next = event->digests;
    uint32_t data_size;

    for (uint32_t digest = 0; digest < event->digest_count; digest++) {
        uint32_t i = 0, number = next[0] | (uint32_t)next[1] << 8;

        while (i < first->algorithm_count && first->algorithms[i].number != number)
            i++;
        if (i == first->algorithm_count)
            return 0;
        next += sizeof(uint16_t) + first->algorithms[i].digest_size;
    }
    memcpy(&data_size, next, sizeof data_size);
    return address_of(next) - address_of(start) + sizeof data_size + data_size;
}

/* The firmware tells only where the last event starts. */
static uint32_t log_size(uint32_t format, const struct first_event *first,
                         const struct sha1_event *last)
{
    if (!last)
        return 0;
    return address_of(last) - address_of(first) +
           (format == LOG_FORMAT_SHA1 || last == &first->event ? sizeof *last + last->data_size
                                                               : agile_event_size(last, first));
}

static uint32_t final_events_size(const struct first_event *first, const struct firmware *firmware)
{
    const struct final_events *final = firmware_table(firmware, &final_events_table);
    uint32_t size = 0;

    for (uint32_t i = 0; final && i < (uint32_t) final->count; i++)
        size += agile_event_size(final->events + size, first);
    return size;
}

void tpm_pass_log(const struct firmware *firmware)
{
    struct tpm *tpm = firmware_any_protocol(firmware, &tpm_protocol);

    for (uint8_t format = LOG_FORMAT_AGILE; tpm && format >= LOG_FORMAT_SHA1; format--) {
        uint64_t first_addr = 0, last_addr = 0;
        uint8_t is_truncated;

        if (tpm->get_log(tpm, format, &first_addr, &last_addr, &is_truncated) != EFI_SUCCESS ||
            !first_addr)
            continue;
        const struct first_event *first = pointer_to((uint32_t)first_addr);
        uint32_t size = log_size(format, first, pointer_to((uint32_t)last_addr));
        struct linux_log *log =
            firmware_add_table(firmware, &linux_log_table, MEMORY_ACPI_RECLAIM, sizeof *log + size);

        if (log) {
            log->size = size;
            log->repeated_size =
                size && format == LOG_FORMAT_AGILE ? final_events_size(first, firmware) : 0;
            log->format = format;
            memcpy(log->events, first, size);
        }
        return;
    }
}
