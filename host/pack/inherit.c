/* The boot settings with which a repack behaves as its input did. */
#include "host/pack/job.h"

void pack_inherit_settings(struct pack *pack)
{
    const struct found_kernel *found = pack->found;
    struct settings *settings = &pack->recipe.settings;

    if (found->piggy)
        settings_read(settings, format_descriptor(found->piggy));
    if (found->machine_id.known && !(settings->flags & FLAG_SET_MACHINE_ID)) {
        settings->flags |= FLAG_SET_MACHINE_ID;
        settings->machine_id = found->machine_id.value;
    }
}
