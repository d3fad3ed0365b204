#include "jobs.hpp"

#include <algorithm>
#include <iostream>

#include "clouds.hpp"
#include "digest.hpp"
#include "gravity_tree.hpp"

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

// A problem's arrays in one memory space, with positions and radii in float.
class PlacedProblem {
  public:
    PlacedProblem(const Problem &problem, int32_t backend)
        : memory_(backend == NBOR_CPU ? NBOR_HOST : NBOR_DEVICE),
          owner_(with(with(problem.rule, &nbor_options::backend, backend), &nbor_options::method,
                      NBOR_TREE)),
          system(placed(problem.system())), points(placed(problem.point_system())) {}

    void build(Context &context) const {
        if (points.count == 0)
            return context.build(system);
        context.build_index(system);
        context.search(points);
    }

  private:
    template <class Value>
    const Value *copy_of(const Value *values, int64_t count) {
        if (values == nullptr)
            return nullptr;
        const auto bytes = static_cast<int64_t>(count * sizeof(Value));
        void *block = nullptr;
        require(nbor_allocate(owner_.get(), memory_, bytes, &block));
        blocks_.emplace_back(block,
                             [this](void *held) { nbor_deallocate(owner_.get(), memory_, held); });
        require(nbor_copy(owner_.get(), memory_, block, NBOR_HOST, values, bytes));
        return static_cast<const Value *>(block);
    }

    const float *floats_of(const void *doubles, int64_t count) {
        const auto *first = static_cast<const double *>(doubles);
        return first ? copy_of(std::vector<float>(first, first + count).data(), count) : nullptr;
    }

    nbor_system placed(nbor_system set) {
        set.memory = memory_;
        set.precision = NBOR_F32;
        set.positions = floats_of(set.positions, 3 * set.count);
        set.radii = floats_of(set.radii, set.count);
        set.system_offsets = copy_of(set.system_offsets, set.system_count + 1);
        set.cell_array = copy_of(set.cell_array, 9 * set.system_count);
        return set;
    }

    int32_t memory_;
    Context owner_;
    std::vector<std::shared_ptr<void>> blocks_;

  public:
    const nbor_system system;
    const nbor_system points;
};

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
    PlacedProblem(problem, NBOR_CPU).build(context);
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
    const PlacedProblem placed(problem, settings.backend);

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
