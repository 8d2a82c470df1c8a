/* The device trees that are appended to the zImage. */
#include <stdlib.h>

#include "host/container/dtb.h"
#include "host/container/input.h"
#include "host/pack/job.h"
#include "host/pack/writes.h"
#include "host/util/failure.h"
#include "lib/params/tree_reset.h"

static bool keep_dtbs(struct pack *pack)
{
    const struct found_kernel *found = pack->found;
    struct recipe *recipe = &pack->recipe;

    recipe->dtbs = found->dtbs;
    recipe->summed_dtb_size = found->piggy ? format_descriptor(found->piggy)->dtb_size : 0;
    if (recipe->dtbs.size && !recipe->summed_dtb_size &&
        (recipe->settings.flags & FLAG_IGNORE_TRAILING_DTB))
        warnings_add(pack->warnings, "the appended device tree will be ignored at boot, unless you "
                                     "give --trailing-dtb always");
    return (input_check_dtbs(found) && (!recipe->dtbs.size || dtb_size_to_stub(recipe->dtbs))) ||
           failure("%s; give --dtb or --no-dtb", failure_text());
}

static bool add_dtbs(struct pack *pack, const char *path)
{
    struct recipe *recipe = &pack->recipe;

    recipe->dtbs = dtb_run(pack->request->dtb_content);
    if (!recipe->dtbs.size)
        return failure("%s: not a device tree", file_name(path));
    if (dtb_check_all(recipe->dtbs))
        recipe->summed_dtb_size = dtb_size_to_stub(recipe->dtbs);
    return recipe->summed_dtb_size || failure("%s: %s", file_name(path), failure_text());
}

/* A short read loses the appended tree first, and with it the way to say so. */
static void settle_console(struct pack *pack)
{
    const struct recipe *recipe = &pack->recipe;
    struct settings *settings = &pack->recipe.settings;
    struct span others = recipe->dtbs, first;
    const char *lack = NULL;

    if (settings->console.width != UART_NONE)
        return;
    if (dtb_next(&others, &first)) {
        /* Among several trees a loader picks one, and passes that. */
        if (others.size || (settings->flags & FLAG_IGNORE_TRAILING_DTB && !recipe->summed_dtb_size))
            return;

        void *tree = dtb_copy(first);
        if (uart_of_tree(&settings->console, tree))
            settings->flags |= FLAG_CONSOLE_IS_FALLBACK;
        else
            lack = "the device tree names no UART that the stub knows";
        free(tree);
    } else if (span_contains_text(recipe->kernel.image, "Ignoring unrecognised tag") &&
               !span_contains_text(recipe->kernel.image, "#address-cells")) {
        lack = "the kernel takes only ATAGs, which name no UART";
    }
    if (lack)
        warnings_add(pack->warnings, "%s, so a failed boot cannot say why; give --console", lack);
}

/* Only an appended tree can be judged here, and a loader may yet add PSCI. */
static void check_reset(struct pack *pack)
{
    const struct settings *settings = &pack->recipe.settings;
    struct span others = pack->recipe.dtbs, first;
    struct syscon_reboot reboot;

    if (!(settings->flags & FLAG_RESET_ON_FAILURE) || writes_include(settings->writes, TO_RESET) ||
        !dtb_next(&others, &first))
        return;

    void *tree = dtb_copy(first);
    if (tree_psci_conduit(tree) == PSCI_ABSENT && !tree_syscon_reboot(tree, &reboot))
        warnings_add(pack->warnings, "the device tree has neither PSCI nor syscon-reboot, so a "
                                     "failed boot may not reset the board; give --reset-reg");
    free(tree);
}

bool pack_settle_dtbs(struct pack *pack)
{
    const char *path = pack->request->dtb_path;

    if (!pack->request->drops_dtbs && !(path ? add_dtbs(pack, path) : keep_dtbs(pack)))
        return false;
    settle_console(pack);
    check_reset(pack);
    return true;
}
