#include "jobs.hpp"

#include <algorithm>
#include <iostream>

#include "clouds.hpp"
#include "digest.hpp"
#include "gravity_tree.hpp"
#include "placed_problem.hpp"

namespace bench {
namespace {

int million(double scale) {
    return static_cast<int>(1e6 * scale);
}

Problem cesium_chloride_batch(double scale) {
    const int systems = std::max(static_cast<int>(512 * scale), 2);
    Problem batch = batch_of(std::vector(systems, cesium_chloride(5)), 6);
    batch.rule.layout = NBOR_PADDED;
    return batch;
}

Problem full_list_of_grains(double scale) {
    Problem grains = touching_grains(million(scale) / 2, 100);
    grains.rule.pairs = NBOR_FULL;
    return grains;
}

struct Variant {
    std::string name;
    nbor_options options;
};

// The library's own choice comes first.
std::vector<Variant> variants(const Job &job, const JobSettings &settings, nbor_options options) {
    options.backend = settings.backend;
    std::vector<Variant> all{{"automatic", options}};
    if (job.suits_cells && settings.extent == JobSettings::compare)
        all.push_back({"cells", with(options, &nbor_options::method, NBOR_CELLS)});
    options.method = NBOR_TREE;
    if (job.suits_cells && settings.extent == JobSettings::compare)
        all.push_back({"tree", options});
    if (settings.extent == JobSettings::sweep)
        for (const int leaf_size : {8, 16, 32, 64})
            for (const int group_size : {8, 16, 32}) {
                options.leaf_size = leaf_size;
                options.group_size = group_size;
                all.push_back(
                    {"leaf " + fixed(leaf_size, 0) + ", group " + fixed(group_size, 0), options});
            }
    return all;
}

double time_list(const PlacedProblem &placed, const nbor_options &options,
                 const std::vector<RowDigest> &answer, const JobSettings &settings) {
    Context context(options);
    const double seconds = settings.time([&] { placed.build(context); });
    // A sweep has no time to copy each of its lists.
    int64_t entries = 0;
    for (const RowDigest &row : answer)
        entries += row.count;
    if (settings.extent == JobSettings::sweep ? context.statistics().entries != entries
                                              : digest_on_host(context.list()) != answer)
        throw std::runtime_error("the list is not NBOR_CPU's");
    return seconds;
}

double time_gravity(const PlacedProblem &placed, const nbor_options &options,
                    const JobSettings &settings) {
    auto request = sized<nbor_tree_request>();
    request.leaf_size = options.leaf_size;
    request.group_size = options.group_size;
    GravityTree tree(options, request);
    const double seconds = settings.time([&] { tree.build(placed.system); });
    tree.checked();
    return seconds;
}

std::vector<RowDigest> answer_to(const Problem &problem) {
    Context context(with(problem.rule, &nbor_options::backend, NBOR_CPU));
    PlacedProblem(problem, NBOR_CPU, NBOR_F32).build(context);
    return digest_on_host(context.list());
}

} // namespace

std::vector<Job> all_jobs() {
    const auto cloud = [](double scale) { return in_spatial_order(clumps(million(scale))); };
    return {
        {"cscl-batch", "512 CsCl cells of 250 atoms, 6 angstrom, padded, with shifts",
         cesium_chloride_batch, 300},
        {.name = "uniform",
         .description = "uniform gas, 78 neighbors, by cells and by the tree",
         .make = [](double scale) { return within(in_spatial_order(gas(million(scale))), 2.65); },
         .suits_cells = true},
        {"grains", "radii spread 100:1", full_list_of_grains},
        {"sph", "a clustered SPH cloud", [=](double scale) { return smoothed(cloud(scale)); }},
        {"two-sets", "half of that cloud searches the other half",
         [=](double scale) { return split_in_two(smoothed(cloud(scale))); }},
        {"nearest", "the 32 nearest neighbors in that cloud",
         [=](double scale) { return nearest(cloud(scale), 32); }},
        {.name = "gravity",
         .description = "a Plummer sphere's tree and interaction lists, theta 0.5",
         .make = [](double scale) { return Problem{plummer_sphere(million(scale))}; },
         .is_gravity = true},
    };
}

void run_job(const Job &job, const JobSettings &settings, Table &summary) {
    const Problem problem = job.make(settings.scale);
    std::cout << "### " << job.name << ": " << job.description << "\n\n"
              << problem.particles.count() + problem.points.count() << " particles\n\n";
    const auto answer = job.is_gravity ? std::vector<RowDigest>{} : answer_to(problem);
    const PlacedProblem placed(problem, settings.backend, NBOR_F32);

    const std::vector<Variant> all = variants(job, settings, problem.rule);
    std::vector<double> times;
    Table table({"build and wait", "us"});
    for (const auto &[name, options] : all) {
        times.push_back(1e6 * (job.is_gravity ? time_gravity(placed, options, settings)
                                              : time_list(placed, options, answer, settings)));
        table.add({name, fixed(times.back(), 1)});
    }
    table.print();

    const size_t best = std::ranges::min_element(times) - times.begin();
    if (settings.extent == JobSettings::sweep)
        summary.add({job.name, fixed(times[0], 1), fixed(times[best], 1), all[best].name});
    for (size_t k = 0; settings.extent == JobSettings::compare && k < all.size(); k++)
        summary.add(
            {job.name, k == 0 ? "build" : "build, " + all[k].name, fixed(times[k], 1) + " us",
             job.target_microseconds > 0 ? at_most(job.target_microseconds, times[k], " us") : ""});
}

} // namespace bench
