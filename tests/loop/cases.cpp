#include "cases.hpp"

#include <cstdlib>
#include <fstream>

extern "C" {
#include "generators.h"
#include "oracle.h"
#include "scratch.h"
}

namespace loop_test {
namespace {

std::vector<double> positions_of(const Scene &scene) {
    std::vector<double> positions;
    for (int32_t i = 0; i < scene_size(&scene); i++)
        positions.insert(positions.end(), scene.x[i], scene.x[i] + scene.dimensions);
    return positions;
}

Case case_of(const Scene &scene, const nbor_options &options) {
    Case made;
    made.options = options;
    made.system = scene_geometry(&scene);
    made.system.position_stride = 0;
    made.positions = made.later_positions = positions_of(scene);
    return made;
}

void add_parameters(Random *random, const Scene &scene, Case &made) {
    const int32_t types = made.options.type_count, base = made.options.index_base;
    for (std::vector<double> &table : made.of_types) {
        table.resize(size_t{1} * types * types);
        for (int32_t a = 0; a < types; a++)
            for (int32_t b = 0; b <= a; b++)
                table[a * types + b] = table[b * types + a] = random_uniform(random, -1, 1);
    }
    made.exclusion_offsets = {0};
    for (int32_t i = 0; i < scene_size(&scene); i++) {
        made.types.push_back(scene.types[i] + base);
        made.tags.push_back(scene_tag(&scene, i));
        for (std::vector<double> &values : made.of_particles)
            values.push_back(random_uniform(random, -1, 1));
        if (i >= scene.count || !scene.exclusions)
            continue;
        const Exclusions &row = scene.exclusions[i];
        made.excluded.insert(made.excluded.end(), row.tags, row.tags + row.count);
        made.levels.insert(made.levels.end(), row.levels, row.levels + row.count);
        made.exclusion_offsets.push_back(static_cast<int64_t>(made.excluded.size()));
    }
}

// Written apart from Everything, on purpose.
void add_entry(const Case &made, const Entry &entry, double weight, Result &sum) {
    const int32_t i = entry.i, j = entry.j, base = made.options.index_base;
    const size_t types = (made.types[i] - base) * made.options.type_count + made.types[j] - base;
    const double r = entry.distance, charges = made.of_particles[0][i] * made.of_particles[0][j];
    const auto [least, most] = std::minmax(made.of_particles[1][i], made.of_particles[1][j]);
    double force = made.of_types[0][types] * std::exp(-r) + made.of_types[1][types] / (1 + r * r) +
                   most - least * (entry.mark + 1);
    force *= charges < 0 && made.of_types[0][types] > 0 ? 1 : 2;
    const double *d = entry.vector;
    const int dimensions = made.system.dimensions;
    for (int axis = 0; axis < dimensions; axis++)
        sum.forces[dimensions * i + axis] -= force * d[axis];
    sum.sums.energy += weight * (std::abs(charges) * std::log(2 + r) + 1);
    sum.sums.second_energy += weight * (charges * std::erfc(r) + entry.mark);
    const double products[] = {d[0] * d[0], d[1] * d[1], d[2] * d[2],
                               d[0] * d[1], d[0] * d[2], d[1] * d[2]};
    for (int k = 0; k < 6; k++)
        sum.sums.virial[k] += weight * force * products[k];
}

std::ifstream shared_file(const std::string &name) {
    std::ifstream file(std::string(std::getenv("NBOR_SHARED_DIR")) + "/nist/" + name);
    file.exceptions(std::ios::failbit);
    return file;
}

Case read_atoms(std::ifstream &file, Scene scene, double cutoff) {
    for (int32_t i = 0, number = 0; i < scene.count; i++)
        file >> number >> scene.x[i][0] >> scene.x[i][1] >> scene.x[i][2];
    nbor_options options{};
    options.cutoff = cutoff;
    options.skin = 0.3;
    options.pairs = NBOR_HALF;
    return case_of(scene, options);
}

} // namespace

Case random_case(uint64_t seed, Result &expected) {
    Random stream{seed}, *random = &stream;
    Scene scene = random_box(random, 0.8, 4);
    scene.precision = NBOR_F64;
    scatter(random, &scene, random_integer(random, 0, 90));
    nbor_options options{};
    options.cutoff = 0.9;
    options.skin = 0.1;
    options.pairs = static_cast<int32_t>(seed % 3);
    options.index_base = random_integer(random, 0, 1);
    // Tables of these sizes are looked up in one vector, in two, and by a gather.
    const int32_t type_counts[] = {1, 3, 7, 13, 40};
    const int32_t types = options.type_count = type_counts[seed % 5];
    std::vector<double> cutoffs(size_t{1} * types * types, options.cutoff);
    const bool by_type = random_chance(random, 0.5);
    for (int32_t a = 0; a < types && by_type; a++)
        for (int32_t b = 0; b <= a; b++)
            cutoffs[a * types + b] = cutoffs[b * types + a] = random_uniform(random, -0.2, 0.9);
    options.type_cutoffs = cutoffs.data();
    scene.types = static_cast<int32_t *>(scratch_bytes(4L * scene.count));
    for (int32_t i = 0; i < scene.count; i++)
        scene.types[i] = random_integer(random, 0, types - 1);
    // Under NBOR_HALF the oracle cannot tell which pairs with ghosts are this rank's.
    if (options.pairs != NBOR_HALF && random_chance(random, 0.4)) {
        scene.count -= scene.ghost_count = scene.count / 3;
    } else if (random_chance(random, 0.6)) {
        add_exclusions(random, &scene, &options);
        for (int32_t &action : options.exclusion_actions)
            action = std::min<int32_t>(action, NBOR_MARK);
    }
    unwrap(random, &scene, 2);
    Case made = case_of(scene, options);
    made.cutoffs = by_type ? cutoffs : std::vector<double>{};
    add_parameters(random, scene, made);

    jiggle(random, &scene, 0.02);
    unwrap(random, &scene, 1);
    made.later_positions = positions_of(scene);
    options.skin = 0;
    options.pairs = NBOR_FULL;
    const Entries entries = oracle_entries(&scene, &options);
    expected = {std::vector<double>(made.positions.size()), {}};
    for (int64_t k = 0; k < entries.count; k++)
        add_entry(made, entries.items[k], 0.5, expected);
    scratch_release();
    return made;
}

void expect_close(const Result &result, const Result &expected, double tolerance) {
    const auto compare = [&](double value, double right, double scale, const std::string &what) {
        expect(std::abs(value - right) <= tolerance * (scale + 1),
               what + " is " + std::to_string(value) + ", not " + std::to_string(right));
    };
    double largest = 0;
    for (const double force : expected.forces)
        largest = std::max(largest, std::abs(force));
    for (size_t k = 0; k < expected.forces.size(); k++)
        compare(result.forces[k], expected.forces[k], largest, "force " + std::to_string(k));
    const double scale = std::abs(expected.sums.energy);
    compare(result.sums.energy, expected.sums.energy, scale, "the energy");
    compare(result.sums.second_energy, expected.sums.second_energy, scale, "the second energy");
    for (int k = 0; k < 6; k++)
        compare(result.sums.virial[k], expected.sums.virial[k], scale,
                "virial " + std::to_string(k));
}

std::vector<Reference> nist_references() {
    std::vector<Reference> all;
    if (!std::getenv("NBOR_SHARED_DIR"))
        return all;
    const double published[4][2][2] = {{{-4351.5, -568.67}, {-4467.5, -1263.9}},
                                       {{-690.00, -568.46}, {-704.60, -655.99}},
                                       {{-1146.7, -1164.9}, {-1175.4, -1337.1}},
                                       {{-16.790, -46.249}, {-17.060, -47.869}}};
    for (int number = 1; number <= 4; number++)
        for (int cutoff = 3; cutoff <= 4; cutoff++) {
            std::ifstream file = shared_file("lj_cuboid/lj_sample_config_periodic" +
                                             std::to_string(number) + ".txt");
            double edge = 0;
            int32_t count = 0;
            file >> edge >> edge >> edge >> count;
            const double *values = published[number - 1][cutoff - 3];
            all.push_back({read_atoms(file, scene_cube(edge, count, nullptr), cutoff), values[0],
                           values[1], 5});
        }
    std::ifstream file = shared_file("lj_noncuboid/lj_triclinic_sample_config_periodic3.xyz");
    int32_t count = 0, number = 0;
    file >> count >> number;
    Scene scene = scene_cube(1, count, nullptr);
    auto &cell = scene.cell;
    file >> cell[0][0] >> cell[1][1] >> cell[2][2] >> cell[1][0] >> cell[2][0] >> cell[2][1];
    all.push_back({read_atoms(file, scene, 3), -505.78567945268, 0, 13});
    scratch_release();
    return all;
}

Case liquid(double distance) {
    Random random{7};
    Scene scene = lattice_scene(4, 7, 1.6875);
    jiggle(&random, &scene, 0.1);
    // Every position is then exact at any distance, so all that changes is the loop's own error.
    for (int32_t i = 0; i < scene.count; i++)
        for (double &x : scene.x[i])
            x = std::rint(x * 4096) / 4096 + distance;
    nbor_options options{};
    options.cutoff = 2.5;
    options.skin = 0.3;
    options.pairs = NBOR_HALF;
    options.threads = 3;
    Case made = case_of(scene, options);
    scratch_release();
    return made;
}

void expect(bool condition, const std::string &what) {
    if (!condition)
        throw std::runtime_error(what);
}

void expect_refusal(const std::function<void()> &call, const std::string &words) {
    try {
        call();
    } catch (const nbor::Error &error) {
        return expect(std::string(error.what()).find(words) != std::string::npos,
                      "\"" + words + "\" is not in: " + error.what());
    }
    expect(false, "nothing was refused for " + words);
}

} // namespace loop_test
