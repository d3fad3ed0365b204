// Inputs on which an index can lose its way: rare types, large bodies, coincident points, and a few
// points in a large kept index.
#include "clouds.hpp"
#include "melt.hpp"
#include "ratios.hpp"
#include "tree_inputs.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

constexpr int32_t k = 16;

// No second method could check these lists in good time, so the API suite checks their like.
Ratio unchecked(std::string name, Problem subject, Problem baseline, double target,
                const Settings &settings) {
    return {std::move(name), build_of(std::move(subject), settings),
            build_of(std::move(baseline), settings), target};
}

void time_types(const Settings &settings) {
    constexpr double r = melt_cutoff + melt_skin;
    constexpr int64_t one_in = 30'000;
    std::vector<Ratio> rows;
    for (const int32_t pairs : {NBOR_HALF, NBOR_FULL}) {
        Problem plain = within(melt(), r);
        plain.rule.pairs = pairs;
        const auto add = [&](const std::string &name, const Problem &subject, double target) {
            rows.push_back(build_ratio(name + (pairs == NBOR_HALF ? ", half" : ", full"), subject,
                                       plain, target, settings));
        };
        add("rare type, reach 14", with_rare_type(plain, {r, 14, 14, r}, one_in), 3);
        add("rare type first, reach 14", with_rare_type(plain, {r, 14, 14, r}, one_in, 0, 1), 3);
        add("rare type, reach 20", with_rare_type(plain, {r, 20, 20, 0}, one_in), 3);
        add("rare type first, reach 20", with_rare_type(plain, {0, 20, 20, r}, one_in, 0, 1), 3);
        Problem three = with_rare_type(plain, {r, 20, r, 20, 0, 14, r, 14, 0.9 * r}, one_in);
        for (int64_t i = 1; i < three.particles.count(); i += 2)
            three.types[i] = 2;
        add("rare type among two others", three, 3);
        add("equal entries", with_rare_type(plain, {r, r, r, r}, 2), 1.05);
    }
    const Problem large = within(replicated(melt(), {2, 2, 2}), r);
    rows.push_back(unchecked("rare type, reach 20, full, 256,000",
                             with_rare_type(large, {r, 20, 20, 0}, one_in), large, 3, settings));
    print_ratios("Tables of cutoffs, over the plain melt", rows, settings);
}

void time_bodies(const Settings &settings) {
    const auto body = [&](int count, int64_t one_in) {
        Problem problem = within(gas(settings.scaled(count)), 100);
        problem.particles.periodic = false;
        return in_one_body(problem, one_in);
    };
    print_ratios(
        "One body within the cutoff: 100,000 over 10,000, which is 10 if linear",
        {unchecked("body alone", body(100'000, INT32_MAX), body(10'000, INT32_MAX), 15, settings),
         unchecked("body with 10 free particles", body(100'000, 10'000), body(10'000, 1000), 15,
                   settings)},
        settings);
}

void time_nearest_cliffs(const Settings &settings) {
    const Particles points = gas(settings.scaled(100'000));
    const double side = points.cell[0][0];
    const Problem plain = nearest_within(points, k, 0);
    const Problem far = nearest_within(points, k, side);
    const Problem csr = nearest_within(points, k, 0, NBOR_CSR);
    std::vector<Ratio> rows;
    const auto add = [&](const char *name, const Problem &subject, const Problem &baseline,
                         double target) {
        rows.push_back(unchecked(name, subject, baseline, target, settings));
    };
    add("nearest, 1,000 points a site", nearest_within(on_sites(points, 1000), k, 0), plain, 2);
    add("nearest, 50 points a site", nearest_within(on_sites(points, 50), k, 0), plain, 2);
    add("nearest of a rare type", with_rare_type(far, {0, side, side, side}, 1000), plain, 3);
    add("nearest outside a body of 99.9%", in_one_body(far, 1000), plain, 3);
    add("nearest outside a ball", with_ball(far, 0.9), plain, 3);
    add("nearest in the other slab", in_two_slabs(far), plain, 3);
    add("nearest as CSR, long cutoff", nearest_within(points, k, side, NBOR_CSR), csr, 1.15);
    add("nearest as CSR, short cutoff", nearest_within(points, k, 1.6, NBOR_CSR), csr, 1.15);
    print_ratios("16 nearest in a gas, over those of distinct, unfiltered points", rows, settings);
}

// Returns a search of ten scattered points in an index that is kept.
Work kept_search(int count, nbor_options rule, int32_t method, const Settings &settings) {
    Particles sources = gas(count + 10);
    const Particles points{{sources.positions.begin() + count, sources.positions.end()}};
    sources.positions.resize(count);
    const auto context =
        std::make_shared<Context>(with(settings.options(rule), &nbor_options::method, method));
    context->build_index(sources.system());
    return [=] { context->search(points.system()); };
}

void time_kept_searches(const Settings &settings) {
    const nbor_options near = within({}, 2.5).rule;
    std::vector<Ratio> rows;
    const auto add = [&](const char *name, const nbor_options &rule, int32_t method) {
        if (settings.selects(name))
            rows.push_back({name, kept_search(settings.scaled(1'000'000), rule, method, settings),
                            kept_search(settings.scaled(10'000), rule, method, settings), 2});
    };
    add("kept tree", near, NBOR_TREE);
    add("kept cells", near, NBOR_CELLS);
    add("kept tree, nearest", nearest({}, k).rule, NBOR_TREE);
    print_ratios("Ten points in an index of a million, over one of 10,000", rows, settings);
}

} // namespace

void time_tree_cliffs(const Settings &settings) {
    time_types(settings);
    time_bodies(settings);
    time_nearest_cliffs(settings);
    time_kept_searches(settings);
}

} // namespace bench
