/* Moves positions and random arrays into the order of a run's tiles, and back. */
#include "trial.h"

static void set_real(void *values, int32_t precision, int64_t index, double value) {
    if (precision == NBOR_F32)
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = value;
}

/* The numbers are small integers, which either precision holds and adds exactly. */
static void check_array(Run *run, Random *random) {
    const nbor_tiles tiles = tiles_of(run);
    nbor_packing packing = {.struct_size = sizeof packing,
                            .components = random_integer(random, 1, 3),
                            .precision = random_integer(random, 0, 1),
                            .packed_precision = random_integer(random, 0, 1)};
    const int64_t width = packing.components + random_integer(random, 0, 1);
    const int64_t packed_count = packing.components * tiles.places;
    packing.stride = width * (packing.precision == NBOR_F32 ? 4 : 8);
    packing.array = scratch_bytes(packing.stride * tiles.particles);
    packing.packed = scratch_bytes(packed_count * (packing.packed_precision == NBOR_F32 ? 4 : 8));
    for (int64_t k = 0; k < width * tiles.particles; k++)
        set_real(packing.array, packing.precision, k, (double)(k + 1));
    for (int64_t k = 0; k < packed_count; k++)
        set_real(packing.packed, packing.packed_precision, k, -1);
    OK(nbor_pack(run->context, &packing));
    OK(nbor_add_packed(run->context, &packing));
    for (int64_t k = 0; k < packed_count; k++) {
        const int64_t i = tiles.order[k % tiles.places] - run->options.index_base;
        const int64_t expected = i < 0 ? 0 : i * width + k / tiles.places + 1;
        EXPECT(real_at(packing.packed, packing.packed_precision, k) == (double)expected);
    }
    for (int64_t k = 0; k < width * tiles.particles; k++) {
        const int64_t expected = (k % width < packing.components ? 2 : 1) * (k + 1);
        EXPECT(real_at(packing.array, packing.precision, k) == (double)expected);
    }
}

void check_packing(Run *run, const Scene *scene) {
    const int32_t precision = random_integer(storage_random(), 0, 1);
    void *packed = room_for_positions(run, scene, precision);
    OK(nbor_pack_positions(run->context, stage(run, scene), precision, packed));
    expect_packed_positions(run, scene, precision, packed);
    check_array(run, storage_random());
}
