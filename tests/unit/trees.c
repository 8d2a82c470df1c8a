#include "tests/unit/trees.h"

#include <libfdt.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/util/file.h"
#include "tests/unit/expect.h"

enum { SPARE_SIZE = 8 << 10 };

static struct bytes run_dtc(const char *options, const void *input, size_t size)
{
    struct bytes command = {0}, output = {0};
    int file = memfd_create("tree", 0);

    assert_int_equal(write(file, input, size), size);
    bytes_print(&command, "dtc -q %s /dev/fd/%d", options, file);

    FILE *dtc = popen(bytes_text(command), "r"); // NOLINT(cert-env33-c)

    for (size_t count = 1; count > 0; output.size += count)
        count = fread(bytes_reserve(&output, SPARE_SIZE), 1, SPARE_SIZE, dtc);
    assert_int_equal(pclose(dtc), 0);
    close(file);
    bytes_free(&command);
    return output;
}

static struct scanned_params adopt(struct span content, uint32_t addr)
{
    struct scanned_params tree = {.params.kind = PARAMS_TREE};

    tree.params.data =
        memcpy(allocate(2 * content.size + SPARE_SIZE, 1), content.data, content.size);
    tree.params.range = range_at(addr, (uint32_t)content.size);
    assert_int_equal(tree_scan(tree.params.data, (uint32_t)content.size, &tree.index),
                     content.size);
    return tree;
}

struct scanned_params trees_compile(const char *root, uint32_t addr)
{
    struct bytes source = {0};
    const char *nodes = root;

    while (strncmp(nodes, "/memreserve/", strlen("/memreserve/")) == 0)
        nodes = strchr(nodes, ';') + 1;
    bytes_print(&source, "/dts-v1/; %.*s / { %s };", (int)(nodes - root), root, nodes);

    struct bytes blob = run_dtc("-I dts -O dtb", source.data, source.size);
    struct scanned_params tree = adopt(span_of(blob), addr);

    bytes_free(&source);
    bytes_free(&blob);
    return tree;
}

struct scanned_params trees_load(const char *path, uint32_t addr)
{
    struct file file = {0};

    assert_true(file_read(&file, path));

    struct scanned_params tree = adopt(file.content, addr);

    file_close(&file);
    return tree;
}

static struct bytes sorted_source(const void *tree)
{
    struct bytes source = run_dtc("-s -I dtb -O dts", tree, fdt_totalsize(tree));

    bytes_extend(&source, 1);
    return source;
}

void trees_assert_equal(const void *tree, const char *root)
{
    void *expected = trees_compile(root, 0).params.data;

    assert_int_equal(fdt_check_full(tree, fdt_totalsize(tree)), 0);

    struct bytes found_text = sorted_source(tree), expected_text = sorted_source(expected);

    assert_string_equal(bytes_text(found_text), bytes_text(expected_text));
    bytes_free(&found_text);
    bytes_free(&expected_text);
    free(expected);
}

glob_t trees_of_debian(void)
{
    glob_t paths;

    assert_int_equal(glob(DEBIAN_DTBS "*.dtb", 0, NULL, &paths), 0);
    assert_true(paths.gl_pathc > 500);
    return paths;
}
