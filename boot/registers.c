#include "boot/registers.h"

#include "boot/boot.h"
#include "lib/image/part.h"

PART(register_writes) bool registers_write(enum occasion occasion)
{
    struct write_list list = writes_of(&piggy_data);
    struct sized_write write;
    bool has_written = false;

    for (; writes_next(&list, occasion, &write); has_written = true)
        register_write(write.addr, write.size, write.value);
    return has_written;
}
