/* Gives a zImage whose stub has been patched the right sum again: `reseal <IN >OUT`. */
#include <stdio.h>
#include <stdlib.h>

#include "host/util/file.h"
#include "lib/image/format.h"

int main(void)
{
    struct file file = {0};
    struct bytes copy = {0};

    if (!file_read(&file, "-"))
        return EXIT_FAILURE;
    bytes_append(&copy, file.content.data, file.content.size);

    struct piggy_header *header = (struct piggy_header *)copy.data;

    header->piggy.stub_sum = format_stub_sum(header);
    return fwrite(copy.data, copy.size, 1, stdout) == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
