// Inputs that could keep a search busy for minutes. Each must be refused or answered at once.
#include "clouds.hpp"
#include "table.hpp"
#include "tree_inputs.hpp"
#include "workloads.hpp"

#include <iostream>

namespace bench {
namespace {

constexpr double target_seconds = 2;
constexpr int million = 1'000'000;

// This is the default max_bytes under a cap of 4 GB.
constexpr int64_t most_bytes = 3'200'000'000;

Particles unit_cube(int count, bool periodic) {
    const Particles points = gas(count);
    return with(deformed(points, 1 / points.cell[0][0], 0), &Particles::periodic, periodic);
}

using Call = std::function<nbor_status(nbor_context *, nbor_system)>;

nbor_status build(nbor_context *context, nbor_system system) {
    return nbor_build(context, &system);
}

nbor_status build_slab(nbor_context *context, nbor_system system) {
    system.periodic[2] = NBOR_OPEN;
    return nbor_build(context, &system);
}

Call search_above_slab(double height) {
    return [=](nbor_context *context, nbor_system slab) {
        slab.periodic[2] = NBOR_OPEN;
        require(nbor_build_index(context, &slab));
        const Particles point{{{0.3, 0.6, height}}};
        const nbor_system points = point.system();
        return nbor_search(context, &points);
    };
}

nbor_status get_cells(nbor_context *context, nbor_system system) {
    require(nbor_build_index(context, &system));
    auto cells = sized<nbor_cells>();
    return nbor_get_cells(context, NBOR_HOST, &cells);
}

Call build_tree(double theta) {
    return [=](nbor_context *context, nbor_system system) {
        const auto request = with(sized<nbor_tree_request>(), &nbor_tree_request::theta, theta);
        return nbor_build_tree(context, &system, &request);
    };
}

Problem two_that_exclude_each_other(double cutoff) {
    Problem problem = within(unit_cube(2, true), cutoff);
    problem.exclusion_offsets = {0, 1, 2};
    problem.exclusions = {1, 0};
    return problem;
}

Problem in_bodies_of(int32_t size, Problem problem) {
    for (int32_t i = 0; i < problem.particles.count(); i++)
        problem.bodies.push_back(i / size);
    return problem;
}

} // namespace

void time_refusals(const Settings &settings) {
    Table table({"case", "outcome", "seconds", "target"});
    const auto add = [&](const std::string &name, const Problem &problem,
                         const Call &call = build) {
        if (!settings.selects(name))
            return;
        const Context context(
            with(settings.options(problem.options()), &nbor_options::max_bytes, most_bytes));
        nbor_status status = NBOR_OK;
        const double seconds =
            seconds_of([&] { status = call(context.get(), problem.system()); }, settings.clock);
        if (status != NBOR_LIMIT_EXCEEDED)
            require(status);
        table.add({name, status == NBOR_OK ? "answered" : "refused", fixed(seconds, 3),
                   at_most(target_seconds, seconds, " s")});
    };
    const Problem slab = nearest_within(unit_cube(10'000, true), 16, 0);
    add("16 nearest, 9e8 above a slab", slab, search_above_slab(9e8));
    add("16 nearest, 2e8 above a slab", slab, search_above_slab(2e8));
    for (const int cutoff : {50, 200})
        add("4 nearest in one body, cutoff " + std::to_string(cutoff),
            in_bodies_of(100, nearest_within(unit_cube(100, true), 4, cutoff)));
    add("16 nearest, cutoff 1e30", nearest_within(slab.particles, 16, 1e30));
    add("200 of one body, cutoff 100", in_bodies_of(200, within(unit_cube(200, true), 100)));
    add("200 of a type that is off, cutoff 100",
        with_rare_type(within(unit_cube(200, true), 100), {0, 100, 100, 100}, INT32_MAX));
    add("two that exclude each other, cutoff 500", two_that_exclude_each_other(500));
    add("two that exclude each other, cutoff 300", two_that_exclude_each_other(300));
    add("two in a slab, cutoff 10,000", two_that_exclude_each_other(10'000), build_slab);
    add("two bodies, cutoff 500", in_bodies_of(1, within(unit_cube(2, true), 500)));
    add("cells of two, cutoff 500", two_that_exclude_each_other(500), get_cells);

    const Particles many = unit_cube(million, false);
    add("1,000 nearest of a million, cutoff 10", nearest_within(many, 1000, 10));
    add("1,000 nearest of a million, cutoff 0.07", nearest_within(many, 1000, 0.07));
    add("1,000 nearest of a million in bodies", in_bodies_of(3, nearest_within(many, 1000, 10)));
    add("a million in bodies, cutoff 10", in_bodies_of(3, within(many, 10)));
    add("a million of two types, cutoff 10", with_rare_type(within(many, 10), {0, 10, 10, 0}, 2));
    for (const double theta : {1e-3, 0.05, 0.1})
        add("gravity of a million, theta " + fixed(theta, 3), within(many, 1), build_tree(theta));
    std::cout << "Refusals and cheap answers in a unit cube, with max_bytes of 3.2 GB\n\n";
    table.print();
}

} // namespace bench
