#include "workload.h"

Workload open_workload(Random *random, void *stream, int32_t gpu) {
    Workload work = {.scene = gas_scene(random, random_integer(random, 150, 250), 3.5)};
    nbor_options options = random_options(random, 1);
    options.cutoff = 0.8;
    options.skin = 0.2;
    options.trim = random_chance(random, 0.3);
    options.trim_skin = 0;
    options.sparse_cells = random_chance(random, 0.3);
    options.headroom = 1;
    options.stream = stream;
    options.gpu = gpu;
    if (random_chance(random, 0.3))
        add_types(random, &work.scene, &options);
    if (random_chance(random, 0.3))
        add_exclusions(random, &work.scene, &options);

    work.run = open_plain_run(options);
    work.run->storage.memory = NBOR_DEVICE;
    work.run->storage.cell_array = random_chance(random, 0.5);
    work.run->list_memory = NBOR_DEVICE;
    work.system = stage(work.run, &work.scene);
    return work;
}

void queue_positions(const Workload *work) {
    const int64_t bytes = (int64_t)sizeof(Point) * work->scene.count;
    nbor_emulator_queue_upload(work->run->options.stream, (void *)work->system->positions,
                               scratch_copy(work->scene.x, bytes), bytes);
}

nbor_emulator_counters counted_since(nbor_emulator_counters before) {
    nbor_emulator_counters now = nbor_emulator_count();
    now.launches -= before.launches;
    now.synchronizations -= before.synchronizations;
    now.pageable_copies -= before.pageable_copies;
    now.allocations -= before.allocations;
    now.events_recorded -= before.events_recorded;
    now.ranges -= before.ranges;
    now.live_allocations -= before.live_allocations;
    now.live_events -= before.live_events;
    now.open_ranges -= before.open_ranges;
    return now;
}
