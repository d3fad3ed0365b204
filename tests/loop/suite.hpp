// The tests that every pair loop must pass.
#pragma once

#include "cases.hpp"

#include <cstdio>

namespace loop_test {

// A case with its arrays in the loop's memory.
template <class Loop, int32_t memory>
class Trial {
  public:
    explicit Trial(const Case &given)
        : loop(options_of(given)), system(given.system), given_(given) {
        system.memory = memory;
        system.positions = put(given.positions);
        system.types = put(given.types);
        system.tags = put(given.tags);
        if (!given.excluded.empty()) {
            system.exclusions = put(given.excluded);
            system.exclusion_offsets = put(given.exclusion_offsets);
            system.exclusion_levels = put(given.levels);
        }
        for (int k = 0; k < 2; k++) {
            parameters.of_particles[k] = put(given.of_particles[k]);
            parameters.of_types[k] = put(given.of_types[k]);
        }
        loop.build(system);
    }
    Trial(const Trial &) = delete;
    Trial &operator=(const Trial &) = delete;

    ~Trial() {
        for (void *block : blocks_)
            nbor_deallocate(loop.context().get(), memory, block);
    }

    template <class T>
    T *put(const std::vector<T> &values) {
        if (values.empty())
            return nullptr;
        const auto bytes = static_cast<int64_t>(values.size() * sizeof(T));
        nbor::check(nbor_allocate(loop.context().get(), memory, bytes, &blocks_.emplace_back()));
        nbor::check(nbor_copy(loop.context().get(), memory, blocks_.back(), NBOR_HOST,
                              values.data(), bytes));
        return static_cast<T *>(blocks_.back());
    }

    std::vector<double> take_forces(const double *forces) {
        std::vector<double> copy(given_.positions.size());
        nbor::check(nbor_copy(loop.context().get(), NBOR_HOST, copy.data(), memory, forces,
                              static_cast<int64_t>(8 * copy.size())));
        return copy;
    }

    double *zero_forces() { return put(std::vector<double>(given_.positions.size())); }

    // Both calls add to the same forces, so the result is their mean.
    template <class Function, class... Parameters>
    Result run(const Function &function, const Parameters &...given) {
        double *forces = zero_forces();
        loop.add_forces(system, function, forces, given...);
        const nbor::Sums sums = loop.add_forces_and_sums(system, function, forces, given...);
        Result result{take_forces(forces), sums};
        for (double &force : result.forces)
            force /= 2;
        return result;
    }

    static nbor_options options_of(const Case &given) {
        nbor_options options = given.options;
        options.type_cutoffs = given.cutoffs.empty() ? nullptr : given.cutoffs.data();
        return options;
    }

    Loop loop;
    nbor_system system;
    nbor::Parameters<2, 2> parameters;

  private:
    const Case given_;
    std::vector<void *> blocks_;
};

template <class Trial, class Function = Everything>
void test_random_cases(int count, double tolerance) {
    int kept = 0;
    for (int seed = 0; seed < count; seed++) {
        Result expected;
        const Case given = random_case(seed, expected);
        Trial trial(given);
        trial.system.positions = trial.put(given.later_positions);
        kept += trial.loop.update(trial.system) ? 0 : 1;
        try {
            expect_close(trial.run(Function{}, trial.parameters), expected, tolerance);
        } catch (const std::runtime_error &error) {
            expect(false, "seed " + std::to_string(seed) + ": " + error.what());
        }
    }
    expect(kept > count / 2, "too few cases kept their tiles");
}

// `tolerance` is a share of the energy, beside the digits that NIST gives.
template <class Trial>
void test_nist(double tolerance) {
    const std::vector<Reference> references = nist_references();
    if (references.empty())
        std::printf("skipped NIST's configurations: NBOR_SHARED_DIR is not set\n");
    for (const Reference &reference : references) {
        const nbor::Sums sums = Trial(reference.system).run(LennardJones{}).sums;
        const auto compare = [&](double value, double published) {
            const double last_place =
                std::pow(10, std::floor(std::log10(std::abs(published))) + 1 - reference.digits);
            expect(std::abs(value - published) <= 0.51 * last_place - tolerance * reference.energy,
                   std::to_string(value) + " is published as " + std::to_string(published));
        };
        compare(sums.energy, reference.energy);
        if (reference.virial != 0)
            compare(sums.virial[0] + sums.virial[1] + sums.virial[2], reference.virial);
    }
}

template <class Trial>
void test_far_from_the_origin() {
    const Result near = Trial(liquid(0)).run(LennardJones{});
    expect(near.sums.energy < -1000, "the liquid has no energy");
    for (const double distance : {1e4, 1e10})
        expect_close(Trial(liquid(distance)).run(LennardJones{}), near, 1e-6);
}

// The pair is listed, and is then moved by the whole range of the ticks.
template <class Trial>
void test_a_growing_cell() {
    Case pair;
    pair.options.cutoff = 2.5;
    pair.options.skin = 0.5;
    pair.positions = {0, 0, 0, 2, 0, 0};
    pair.system.count = 2;
    for (int axis = 0; axis < 3; axis++) {
        pair.system.cell[axis][axis] = 8;
        pair.system.periodic[axis] = NBOR_PERIODIC;
    }
    Trial trial(pair);
    expect(trial.run(LennardJones{}).sums.energy < 0, "the pair has no energy");
    trial.system.cell[0][0] *= 65;
    trial.system.positions = trial.put(std::vector<double>{0, 0, 0, 130, 0, 0});
    trial.loop.update(trial.system);
    expect(trial.run(LennardJones{}).sums.energy == 0, "a far pair has an energy");
}

template <class Trial>
void test_extreme_values() {
    Case pair;
    pair.options.cutoff = 3.9;
    pair.options.pairs = NBOR_HALF;
    pair.positions = {0, 0, 0, 3, 0, 0};
    pair.system.count = 2;
    Trial trial(pair);
    const auto is_near = [](double value, double expected) {
        return std::isnan(expected) ? std::isnan(value)
                                    : value == expected || std::abs(value - expected) <
                                                               1e-30 + 1e-6 * std::abs(value);
    };
    for (const double x : {-1e30, -800.0, -1.25, 0.0, 1e-30, 88.5, 180.0, 360.0, 1600.0, 1e30}) {
        const Result result =
            trial.run(Extremes{}, nbor::Parameters<1, 0>{{trial.put(std::vector{x, x})}});
        expect(is_near(result.sums.energy, 1 / (1 + std::exp(x))), "exp " + std::to_string(x));
        expect(is_near(result.sums.second_energy, std::log(x)), "log " + std::to_string(x));
        expect(is_near(result.forces[3], 3e28) && is_near(result.sums.virial[0], 9e28),
               "a steep force overflows");
    }
}

template <class Trial>
void test_other_forms_of_arrays(double tolerance) {
    const Case given = liquid(0);
    Trial trial(given);
    const Result expected = trial.run(LennardJones{});
    std::vector<float> axes[3];
    for (size_t k = 0; k < given.positions.size(); k++)
        axes[k % 3].insert(axes[k % 3].end(), {static_cast<float>(given.positions[k]), NAN});
    trial.system.positions = trial.put(axes[0]);
    trial.system.positions_y = trial.put(axes[1]);
    trial.system.positions_z = trial.put(axes[2]);
    trial.system.position_stride = 8;
    trial.system.precision = NBOR_F32;
    trial.loop.update(trial.system);
    double *wide = trial.put(std::vector<double>(2 * given.positions.size()));
    trial.loop.add_forces(trial.system, LennardJones{}, {wide, 48});
    const std::vector<double> first_half = trial.take_forces(wide);
    for (size_t k = 0; k < first_half.size(); k++)
        expect(std::abs(first_half[k] - (k % 6 < 3 ? expected.forces[k / 6 * 3 + k % 6] : 0)) <
                   100 * tolerance,
               "a force is not at its stride");
}

template <class Trial>
void test_refusals() {
    const auto refuse_options = [](const char *words, const auto &change) {
        Case given = liquid(0);
        change(given.options);
        expect_refusal([&] { Trial{given}; }, words);
    };
    refuse_options("radius_rule", [](nbor_options &options) { options.radius_rule = 1; });
    refuse_options("self_pairs", [](nbor_options &options) { options.self_pairs = 1; });
    refuse_options("cutoff", [](nbor_options &options) { options.cutoff = 0; });
    refuse_options("trim", [](nbor_options &options) { options.trim = 1; });

    Trial trial(liquid(0));
    expect_refusal([&] { trial.run(Everything{}, trial.parameters); }, "type_count");
    expect_refusal([&] { trial.loop.add_forces(trial.system, LennardJones{}, nullptr); }, "forces");
    trial.system.count--;
    expect_refusal([&] { trial.run(LennardJones{}); }, "call update");
    trial.system.system_count = 1;
    expect_refusal([&] { trial.loop.update(trial.system); }, "one system");
}

// `tolerance` is what the loop's precision allows.
template <class Trial>
void test_all(const char *name, int random_cases, double tolerance) {
    std::printf("%s\n", name);
    test_random_cases<Trial>(random_cases, tolerance);
    test_nist<Trial>(tolerance / 3);
    test_far_from_the_origin<Trial>();
    test_a_growing_cell<Trial>();
    test_extreme_values<Trial>();
    test_other_forms_of_arrays<Trial>(tolerance);
    test_refusals<Trial>();
}

} // namespace loop_test
