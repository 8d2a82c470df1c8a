/* The wrapper keeps the id in r7, and a board's own code is linked in just after it is put there.
 */
#include "host/kernel/machine_id.h"

#include <sys/param.h>

#define MOV_R7_R1 0xe1a07001

enum { R7 = 7 };

static bool pushes_r7(uint32_t word)
{
    return (word & 0x0e100080) == 0x08000080; /* stm */
}

static bool pops_r7(uint32_t word)
{
    return (word & 0x0e100080) == 0x08100080; /* ldm */
}

static struct optional new_value(struct optional old, struct operation operation)
{
    bool has_old = old.known && operation.source == R7;

    if (operation.kind == OPERATION_ADD)
        return (struct optional){has_old, old.value + operation.value};
    if (operation.kind == OPERATION_OR)
        return (struct optional){has_old, old.value | operation.value};
    return (struct optional){operation.kind == OPERATION_LOAD_LITERAL, operation.value};
}

struct machine_id machine_id_read(struct code zimage, size_t end)
{
    struct machine_id id = {0}, pushed = {.may_change = true};
    size_t at = 0;
    size_t skippable_end = 0; /* a branch may pass over the code before this */

    while (at < end && code_instruction(zimage, at) != MOV_R7_R1)
        at += 4;
    for (at += 4; at < end; at += 4) {
        uint32_t word = code_instruction(zimage, at);
        size_t target = code_branch_target(word, at);

        if (target <= end)
            skippable_end = MAX(skippable_end, target);
        if (pushes_r7(word))
            pushed = id;
        if (pops_r7(word))
            id = pushed;
        if (!code_may_write(word, R7))
            continue;
        id.forced = new_value(id.forced, code_decode(zimage, at, false));
        id.forced.known &= at >= skippable_end;
        id.may_change = !id.forced.known;
    }
    return id;
}
