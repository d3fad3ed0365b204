// What it costs to sort a list's rows, to trim it, and to bring its outputs up to date.
#include "melt.hpp"
#include "pair_digest.hpp"
#include "ratios.hpp"
#include "workloads.hpp"

#include <cmath>
#include <numbers>

namespace bench {
namespace {

Problem half_list(Particles particles, int32_t layout = NBOR_ROWS, int32_t outputs = 0) {
    Problem problem = within(std::move(particles), melt_cutoff);
    problem.rule.skin = melt_skin;
    problem.rule.pairs = NBOR_HALF;
    problem.rule.layout = layout;
    problem.rule.outputs = outputs;
    return problem;
}

Problem long_rows(Particles particles, double length, int32_t outputs = 0) {
    Problem problem =
        within(std::move(particles), std::cbrt(length / melt_density * 3 / (4 * std::numbers::pi)));
    problem.rule.outputs = outputs;
    return problem;
}

Problem with_action(Problem problem, int32_t action) {
    problem.rule.exclusion_actions[0] = action;
    return problem;
}

std::vector<Ratio> sorting(const Particles &liquid, const Settings &settings) {
    std::vector<Ratio> ratios;
    const auto add = [&](const std::string &name, const Problem &plain, double target) {
        Problem sorted = plain;
        sorted.rule.sorted = 1;
        ratios.push_back(build_ratio("sorted, " + name, sorted, plain, target, settings));
    };
    constexpr double short_target = 2.2;
    constexpr double long_target = 6;
    add("rows of 40", half_list(liquid), short_target);
    add("rows of 40, shuffled", half_list(shuffled(liquid)), short_target);
    add("rows of 40, shifts", half_list(liquid, NBOR_ROWS, NBOR_SHIFTS), short_target);
    add("rows of 40, CSR", half_list(liquid, NBOR_CSR), short_target);
    add("rows of 40, CSR, vectors", half_list(liquid, NBOR_CSR, NBOR_VECTORS), short_target);
    add("rows of 40, padded", half_list(liquid, NBOR_PADDED), short_target);
    add("rows of 40, transposed", half_list(liquid, NBOR_TRANSPOSED), short_target);
    const Particles block = sorted_by_bin(displaced(fcc(13), 0.3), melt_cutoff / 2);
    add("rows of 760", long_rows(block, 760), long_target);
    add("rows of 1,800", long_rows(block, 1800), long_target);
    add("rows of 1,800, shuffled", long_rows(shuffled(block), 1800), long_target);
    add("rows of 760, shifts", long_rows(block, 760, NBOR_SHIFTS), long_target);
    add("water, marks", with_action(bonded_water(14), NBOR_MARK), long_target);
    add("water, moved entries", with_action(bonded_water(14), NBOR_MOVE_TO_END), long_target);
    return ratios;
}

// Updates go back and forth between two states that are near enough to keep the list.
struct Updater {
    std::array<Problem, 2> states;
    Context context;
    size_t calls = 0;

    Updater(const Problem &start, Particles moved, const Settings &settings)
        : states{start, with(start, &Problem::particles, std::move(moved))},
          context(settings.options(start.options())) {
        context.build(start.system());
    }

    // Engines get the list after every update.
    void update() {
        const nbor_system system = states.at(++calls % 2).system();
        int32_t rebuilt = 0;
        require(nbor_update(context.get(), &system, &rebuilt));
        if (rebuilt != 0 || context.list().rows == 0)
            throw std::runtime_error("nbor gave up a list that was still good");
    }

    // A trimmed list must have the pairs of a search without a skin.
    void require_trimmed(const Settings &settings) {
        const Problem &last = states.at(calls % 2);
        nbor_options exact = settings.options(last.options());
        exact.skin = exact.trim = 0;
        Context direct(exact);
        direct.build(last.system());
        if (digest_pairs(context.list(), true) != digest_pairs(direct.list(), true))
            throw std::runtime_error("an update did not trim to the right pairs");
    }
};

Work update_of(const Problem &start, const Particles &moved, const Settings &settings) {
    return [updater = std::make_shared<Updater>(start, moved, settings)] { updater->update(); };
}

std::vector<Ratio> trimming(const Particles &liquid, const Settings &settings) {
    std::vector<Ratio> ratios;
    const auto add = [&](const std::string &name, const Problem &plain) {
        Problem trimmed = plain;
        trimmed.rule.trim = 1;
        const auto updater =
            std::make_shared<Updater>(trimmed, wrapped(displaced(plain.particles, 0.1)), settings);
        ratios.push_back({"trim" + name, [updater] { updater->update(); },
                          build_of(plain, settings), 1.3,
                          [updater, settings] { updater->require_trimmed(settings); }});
    };
    add("", half_list(liquid));
    add(", shuffled", half_list(shuffled(liquid)));
    add(", triclinic", half_list(wrapped(deformed(liquid, 1, 0.2))));
    add(", CSR", half_list(liquid, NBOR_CSR));
    add(", transposed", half_list(liquid, NBOR_TRANSPOSED));
    add(", shifts", half_list(liquid, NBOR_ROWS, NBOR_SHIFTS));
    add(", CSR, vectors", half_list(liquid, NBOR_CSR, NBOR_SHIFTS | NBOR_VECTORS));
    add(", 108 atoms", half_list(displaced(fcc(3), 0.2)));
    Problem grains = half_list(liquid);
    grains.rule.radius_rule = NBOR_RADIUS_SUM;
    grains.rule.cutoff = 0;
    for (int64_t i = 0; i < liquid.count(); i++)
        grains.radii.push_back(melt_cutoff / 2 - 0.02 * static_cast<double>(i % 7));
    add(", radii", grains);
    return ratios;
}

std::vector<Ratio> refreshing(const Particles &liquid, const Settings &settings) {
    std::vector<Ratio> ratios;
    const Particles moved = wrapped(displaced(liquid, 0.1));
    const auto add = [&](const std::string &name, int32_t outputs) {
        const Problem problem = half_list(liquid, NBOR_CSR, outputs);
        ratios.push_back({"refresh CSR, " + name, update_of(problem, moved, settings),
                          build_of(problem, settings), 0.9});
    };
    add("shifts", NBOR_SHIFTS);
    add("vectors", NBOR_VECTORS);
    add("distances", NBOR_DISTANCES);
    add("all three", NBOR_SHIFTS | NBOR_VECTORS | NBOR_DISTANCES);

    const Particles small = wrapped(displaced(fcc(4), 0.2));
    const Particles strained = deformed(displaced(small, 0.02), 0.999, 0.001);
    for (const auto &[name, now] : {std::pair{"", strained}, {", wrapped", wrapped(strained)}})
        ratios.push_back({std::string("images in a changing cell") + name + ", over shifts",
                          update_of(half_list(small, NBOR_ROWS, NBOR_IMAGES), now, settings),
                          update_of(half_list(small, NBOR_ROWS, NBOR_SHIFTS), now, settings), 1.5});
    return ratios;
}

} // namespace

void time_list_cliffs(const Settings &settings) {
    const Particles liquid = melt();
    print_ratios("Sorted rows, over the same build unsorted", sorting(liquid, settings), settings);
    print_ratios("An update that trims to the cutoff, over a build without trimming",
                 trimming(liquid, settings), settings);
    print_ratios("An update that refreshes outputs, over a build with them",
                 refreshing(liquid, settings), settings);
}

} // namespace bench
