/* The boot, step by step. */
#include "boot/registers.h"
#include "boot/report.h"
#include "boot/reset.h"
#include "boot/rom.h"
#include "boot/watchdog.h"
#include "boot/work_area.h"
#include "lib/codec/codec.h"

decode_function codec_decode;
__attribute__((noreturn)) void boot_main(uint32_t machine_id, uint32_t params_addr);
__attribute__((noreturn)) void jump_to_kernel(uint32_t addr, uint32_t machine_id, uint32_t params);

static void note_consoles(struct boot *boot)
{
    boot->console_trees[0] = boot->params_addr;
    boot->console_trees[1] = file_addr() + format_file_size(&stub_header);
}

static void verify_stub(void)
{
    uint32_t addr = file_addr();

    if (!format_stub_size(&stub_header, &stub_header, format_file_size(&stub_header)) ||
        !format_stub_sum_matches(&stub_header))
        report_failure("stub damaged: wrong checksum of %08x-%08x", addr,
                       addr + (address_of(piggy_data.writes) - address_of(&stub_header)));
}

static void apply_board_settings(struct boot *boot)
{
    registers_write(AT_START);
    watchdog_feed();
    if (piggy_data.flags & FLAG_SET_MACHINE_ID)
        boot->machine_id = piggy_data.machine_id;
}

static void make_plan(struct boot *boot)
{
    enum plan_result result = plan_layout(&boot->layout, &boot->plan);
    const struct range *collision = boot->plan.collision;

    if (result != PLAN_OK)
        report_failure(plan_failure_format(result), collision[0].start, collision[0].end,
                       collision[1].start, collision[1].end);
}

static void make_moves(struct boot *boot)
{
    for (uint32_t i = 0; i < boot->plan.move_count; i++) {
        const struct move *move = &boot->plan.moves[i];

        if (!watchdog_move(boot, move->to, move->from))
            work_area_move(boot, move->to, move->from);
        if (move->object == OBJECT_PARAMS) {
            boot->console_trees[1] = move->to;
            if (handover_leaves_stale_tree(&boot->handover, move))
                tree_wipe(pointer_to(move->from.start));
        }
    }
}

static void edit_params(struct boot *boot)
{
    uint32_t addr = boot->plan.places[OBJECT_PARAMS].start;

    if (!handover_edit(&boot->handover, &boot->layout, &boot->plan, pointer_to(addr),
                       work_area_of(boot)->cmdline))
        report_failure("no room for the edits in the DTB at %08x", addr);
    if (addr)
        boot->params_addr = addr;
}

static void decode_kernel(const struct boot *boot)
{
    struct range payload = boot->plan.places[OBJECT_PAYLOAD];
    struct range loaded = boot->layout.objects[OBJECT_PAYLOAD];
    struct decode_job job = {
        .in = pointer_to(payload.start),
        .in_size = piggy_data.stream_size,
        .out = pointer_to(boot->layout.zreladdr),
        .out_size = piggy_data.image_size,
        .workspace = pointer_to(boot->plan.workspace.start),
        .features = boot->cpu.features,
        .pause = watchdog_pause_function(),
    };

    checksum_start(&job.checksum, job.in, range_size(payload), job.features);
    bool is_decoded = codec_decode(&job);

    watchdog_sum(&job.checksum);
    struct checksum sum = checksum_finish(&job.checksum);

    if (!checksum_equal(&sum, &piggy_data.payload_sum))
        report_failure("payload damaged: wrong checksum of %08x-%08x", loaded.start, loaded.end);
    if (!is_decoded)
        report_failure("payload %08x-%08x is whole but did not decode", loaded.start, loaded.end);
}

void boot_in_work_area(struct boot *boot)
{
    trace_step(boot, STEP_ENTER_WORK_AREA);
    watchdog_feed();
    if (!boot->has_moved_all) {
        handover_save_cmdline(&boot->handover, &boot->layout, &boot->plan,
                              work_area_of(boot)->cmdline);
        make_moves(boot);
        edit_params(boot);
        boot->has_moved_all = true;
        trace_step(boot, STEP_MOVE);
        watchdog_feed();
    }
    if (address_of(work_area_of(boot)) != boot->plan.work_area.start) {
        work_area_disable_mmu(boot);
        work_area_enter(boot, boot->plan.work_area);
    }
    decode_kernel(boot);
    trace_step(boot, STEP_DECODE);
    work_area_disable_mmu(boot);
    report_progress(boot, " done, booting the kernel.\r\n");
    trace_finish(boot);
    watchdog_feed();
    cpu_hand_back(&boot->cpu);
    jump_to_kernel(boot->layout.zreladdr, boot->machine_id, boot->params_addr);
}

void boot_main(uint32_t machine_id, uint32_t params_addr)
{
    struct boot boot = {.machine_id = machine_id, .params_addr = params_addr};

    current_boot = &boot;
    note_consoles(&boot);
    cpu_take_over(&boot.cpu);
    trace_start(&boot);
    verify_stub();
    apply_board_settings(&boot);
    loader_survey(&boot);
    watchdog_feed();
    make_plan(&boot);
    if (boot.handover.superseded.kind == PARAMS_TREE) {
        /* Before the loader's tree is overwritten. */
        report_find_console(&boot);
        reset_note_firmware(&boot, boot.handover.superseded.data);
    }
    trace_plan(&boot);
    report_progress(&boot, "Uncompressing Linux...");
    work_area_enter(&boot, boot.plan.first_work_area);
}
