#include "lib/params/params.h"

/* Grows with the address from the pivot on; what ends below the pivot comes last. */
static uint32_t remoteness(const struct facts *facts, struct range bank)
{
    return bank.end - 1 - facts->pivot;
}

void facts_add_bank(struct facts *facts, struct range bank)
{
    struct range_set *banks = &facts->banks;

    if (range_is_empty(bank))
        return;
    if (banks->count == RANGE_SET_CAPACITY) {
        banks->count = 0;
        for (uint32_t i = 0; i < RANGE_SET_CAPACITY; i++)
            range_set_add(banks, banks->ranges[i]);
    }
    if (banks->count < RANGE_SET_CAPACITY) {
        range_set_append(banks, bank);
        return;
    }
    /* Each swap leaves the more remote of two in hand, and the last of those is dropped. */
    for (struct range *kept = banks->ranges; kept < banks->ranges + RANGE_SET_CAPACITY; kept++) {
        struct range other = *kept;

        if (remoteness(facts, other) > remoteness(facts, bank)) {
            *kept = bank;
            bank = other;
        }
    }
}
