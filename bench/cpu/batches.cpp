// One call for many small systems, against a call for each.
#include "problems.hpp"
#include "race.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

void race_batch(const std::string &title, const Particles &model, int count, double cutoff,
                const Settings &settings) {
    std::vector<Particles> systems(settings.scaled(count));
    for (size_t k = 0; k < systems.size(); k++)
        systems[k] = displaced(deformed(model, 1 + 0.002 * (k % 16), 0.01 * (k % 5)), 0.1, k);
    const Problem batch = batch_of(systems, cutoff);
    const nbor_options options = settings.options(batch.rule);

    Context single(options);
    const auto build_each = [&] {
        for (const Particles &system : systems)
            single.build(system.system());
    };
    const auto digest_each = [&] {
        PairDigest digest;
        for (size_t k = 0; k < systems.size(); k++) {
            single.build(systems[k].system());
            const int64_t first = batch.system_offsets[k];
            for_each_pair(single.list(),
                          [&](int64_t i, int64_t j) { digest.add(first + i, first + j, false); });
        }
        return digest;
    };
    nbor_options for_networks = with(options, &nbor_options::layout, NBOR_CSR);
    for_networks.outputs |= NBOR_ROW_INDICES | NBOR_VECTORS;
    race(std::to_string(systems.size()) + " " + title + ", full lists with shifts",
         {{"a call for each", build_each, digest_each}},
         {{"batch", batch.system(), options},
          {"batch, 2 threads", batch.system(), with(options, &nbor_options::threads, 2)},
          {"batch, CSR with i and vectors", batch.system(), for_networks}},
         settings);
}

} // namespace

void time_batches(const Settings &settings) {
    constexpr double solid_density = 0.07; // atoms per cubic angstrom
    const Particles fifty = replicated(simple_cubic(1, solid_density), {5, 5, 2});
    const Particles molecule = with(water(2), &Particles::periodic, false);
    race_batch("CsCl cells of 250 atoms at 6 angstrom", cesium_chloride(5), 512, 6, settings);
    race_batch("cells of 50 atoms at 5 angstrom", fifty, 1000, 5, settings);
    race_batch("cells of 4 atoms at 5 angstrom", fcc(1, solid_density), 5000, 5, settings);
    race_batch("clusters of 24 atoms at 5 angstrom", molecule, 2000, 5, settings);
}

} // namespace bench
