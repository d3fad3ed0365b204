#include "part.hpp"

#include <algorithm>
#include <cstddef>

std::array<char, 5> label_of(int64_t tag) {
    const auto letter = [&](int divisor) { return static_cast<char>('a' + tag / divisor % 26); };
    return {letter(1), letter(26), letter(676), letter(3), letter(7)};
}

Part::Part(Scene whole, int32_t space) : scene(std::move(whole)), space_(space) {
    current_case = scene.name;
    for (int64_t tag = rank; tag < std::ssize(scene.positions); tag += ranks) {
        Particle particle{.x = scene.positions[tag],
                          .xyzw = {0, 0, 0, static_cast<float>(tag)},
                          .tag = tag,
                          .image = {},
                          .label = label_of(tag),
                          .sum = {},
                          .float_sum = 0};
        for (int k = 0; k < 3; ++k)
            particle.xyzw[k] = static_cast<float>(particle.x[k]);
        particles.push_back(particle);
    }
    count = std::ssize(particles);

    scene.options.threads = options_.threads = 1;
    options_.backend = scene.options.backend;
    options_.gpu = scene.options.gpu;
    options_.stream = scene.options.stream;
    options_.method = scene.method;
    options_.cutoff = scene.cutoff;
    options_.skin = scene.skin;
    options_.inclusive = scene.inclusive;
    SUCCEEDS(nbor_init(&options_, &context));
    SUCCEEDS(nbor_mpi_init(MPI_COMM_WORLD, &scene.options, &mpi));
}

Part::~Part() {
    nbor_mpi_free(mpi);
    nbor_free(context);
}

char *Part::field(size_t offset) const {
    void *first = space_ == NBOR_DEVICE ? on_device_ : const_cast<Particle *>(particles.data());
    return particles.empty() ? nullptr : static_cast<char *>(first) + offset;
}

nbor_mpi_array Part::array(size_t offset, int32_t type, int32_t components, int32_t kind) const {
    auto result = sized<nbor_mpi_array>();
    result.data = field(offset);
    result.stride = sizeof(Particle);
    result.capacity = std::ssize(particles);
    result.memory = space_;
    result.type = type;
    result.components = components;
    result.kind = kind;
    return result;
}

nbor_system Part::system() const {
    nbor_system result = scene.system(NBOR_THROUGH_GHOSTS);
    result.count = count;
    result.ghost_count = std::ssize(particles) - count;
    result.memory = space_;
    result.position_stride = result.tag_stride = sizeof(Particle);
    result.tags = field(offsetof(Particle, tag));
    result.positions = field(offsetof(Particle, x));
    if (scene.storage == Storage::float_xyzw) {
        result.positions = field(offsetof(Particle, xyzw));
        result.precision = NBOR_F32;
    } else if (scene.storage == Storage::separate && scene.dimensions > 1) {
        result.positions_y = field(offsetof(Particle, x) + sizeof(double));
        if (scene.dimensions > 2)
            result.positions_z = field(offsetof(Particle, x) + 2 * sizeof(double));
    }
    return result;
}

std::vector<nbor_mpi_array> Part::state() const {
    std::vector<nbor_mpi_array> arrays;
    if (scene.storage == Storage::xyz)
        arrays.push_back(array(offsetof(Particle, x), NBOR_MPI_F64, 3, NBOR_MPI_POSITION));
    if (scene.storage == Storage::float_xyzw)
        arrays.push_back(array(offsetof(Particle, xyzw), NBOR_MPI_F32, 4, NBOR_MPI_POSITION));
    for (int k = 0; k < 3 && scene.storage == Storage::separate; ++k) {
        arrays.push_back(
            array(offsetof(Particle, x) + k * sizeof(double), NBOR_MPI_F64, 0, NBOR_MPI_POSITION));
        arrays.back().first_axis = k;
    }
    arrays.push_back(array(offsetof(Particle, label), NBOR_MPI_BYTES, 5));
    arrays.push_back(array(offsetof(Particle, tag), NBOR_MPI_I64, 1));
    arrays.push_back(array(offsetof(Particle, image), NBOR_MPI_I32, 3, NBOR_MPI_IMAGE));
    return arrays;
}

std::vector<nbor_mpi_array> Part::sums() const {
    return {array(offsetof(Particle, float_sum), NBOR_MPI_F32, 1),
            array(offsetof(Particle, sum), NBOR_MPI_F64, 2)};
}

nbor_status Part::in_space(const std::function<nbor_status(const Views &)> &call) {
    const auto run = [&] {
        const Views views{system(), state(), sums()};
        return guard ? guard([&] { return call(views); }) : call(views);
    };
    const auto bytes = static_cast<int64_t>(particles.size() * sizeof(Particle));
    if (space_ == NBOR_HOST || bytes == 0)
        return run();
    SUCCEEDS(nbor_allocate(context, NBOR_DEVICE, bytes, &on_device_));
    SUCCEEDS(nbor_copy(context, NBOR_DEVICE, on_device_, NBOR_HOST, particles.data(), bytes));
    const nbor_status status = run();
    SUCCEEDS(nbor_copy(context, NBOR_HOST, particles.data(), NBOR_DEVICE, on_device_, bytes));
    SUCCEEDS(nbor_deallocate(context, NBOR_DEVICE, on_device_));
    return status;
}

nbor_status Part::plan_migration(int32_t cuts) {
    const nbor_status status = in_space([&](const Views &views) {
        return nbor_mpi_plan_migration(mpi, &views.system, cuts, &planned_count);
    });
    if (status == NBOR_OK)
        particles.resize(std::max(count, planned_count));
    return status;
}

nbor_status Part::carry_out_migration() {
    const nbor_status status = in_space([&](const Views &views) {
        return nbor_mpi_migrate(mpi, views.state.data(), static_cast<int32_t>(views.state.size()));
    });
    if (status == NBOR_OK)
        particles.resize(count = planned_count);
    return status;
}

nbor_status Part::migrate(int32_t cuts) {
    const nbor_status status = plan_migration(cuts);
    return status == NBOR_OK ? carry_out_migration() : status;
}

nbor_status Part::plan_ghosts() {
    int64_t ghosts = -1;
    const double range = rank == ranks - 1 ? scene.range() : 0; // the largest holds for all
    const nbor_status status = in_space([&](const Views &views) {
        return nbor_mpi_plan_ghosts(mpi, &views.system, range, &ghosts);
    });
    if (status == NBOR_OK)
        particles.resize(count + ghosts);
    return status;
}

nbor_status Part::make_ghosts() {
    const nbor_status status = plan_ghosts();
    return status == NBOR_OK ? forward() : status;
}

nbor_status Part::forward() {
    return in_space([&](const Views &views) {
        return nbor_mpi_forward(mpi, &views.system, views.state.data(),
                                static_cast<int32_t>(views.state.size()));
    });
}

nbor_status Part::reverse() {
    return in_space(
        [&](const Views &views) { return nbor_mpi_reverse(mpi, views.sums.data(), 2); });
}

void Part::decompose() {
    SUCCEEDS(migrate(scene.cuts));
    SUCCEEDS(make_ghosts());
}

void Part::build(int32_t pairs) {
    options_.pairs = pairs;
    SUCCEEDS(nbor_set_options(context, &options_));
    SUCCEEDS(in_space([&](const Views &views) {
        return nbor_mpi_agree(mpi, nbor_build(context, &views.system), nullptr);
    }));
}

bool Part::stale() {
    int32_t flag = -1;
    SUCCEEDS(in_space(
        [&](const Views &views) { return nbor_mpi_check(mpi, context, &views.system, &flag); }));
    CHECK(flag == 0 || flag == 1);
    return flag == 1;
}

std::vector<Pair> Part::union_of_lists() {
    auto list = sized<nbor_list>();
    SUCCEEDS(nbor_get(context, NBOR_HOST, &list));
    std::vector<Pair> pairs;
    for (int64_t row = 0; row < list.rows; ++row)
        for (int32_t k = 0; k < list.counts[row]; ++k) {
            const Particle &i = particles[row];
            const Particle &j = particles[list.neighbors[list.offsets[row] + k]];
            pairs.push_back(
                {static_cast<int32_t>(i.tag),
                 static_cast<int32_t>(j.tag),
                 {i.image[0] - j.image[0], i.image[1] - j.image[1], i.image[2] - j.image[2]}});
        }
    pairs = gathered(pairs);
    std::ranges::sort(pairs);
    return pairs;
}

Vector Part::position(const Particle &particle) const {
    return scene.storage == Storage::float_xyzw
               ? Vector{particle.xyzw[0], particle.xyzw[1], particle.xyzw[2]}
               : particle.x;
}

nbor_mpi_statistics Part::statistics() const {
    auto result = sized<nbor_mpi_statistics>();
    SUCCEEDS(nbor_mpi_get_statistics(mpi, &result));
    return result;
}
