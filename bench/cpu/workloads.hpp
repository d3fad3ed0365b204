// Each workload prints its tables, and throws if nbor's answer is wrong.
#pragma once

#include "settings.hpp"

namespace bench {

void time_melt(const Settings &settings);
void time_engines(const Settings &settings);
void time_full_list(const Settings &settings);
void time_layouts(const Settings &settings);
void time_million_atoms(const Settings &settings);
void time_water(const Settings &settings);
void time_triclinic(const Settings &settings);
void time_droplet(const Settings &settings);
void time_small_system(const Settings &settings);
void time_peptide(const Settings &settings);
void time_reuse(const Settings &settings);
void time_grains(const Settings &settings);
void time_sph(const Settings &settings);
void time_nearest(const Settings &settings);
void time_methods(const Settings &settings);
void time_batches(const Settings &settings);
void time_two_sets(const Settings &settings);
void time_refits(const Settings &settings);
void time_gravity(const Settings &settings);
void time_filter_cliffs(const Settings &settings);
void time_tree_cliffs(const Settings &settings);
void time_list_cliffs(const Settings &settings);
void time_reading(const Settings &settings);
void time_tiles(const Settings &settings);
void time_sums(const Settings &settings);
void time_refusals(const Settings &settings);
void time_mistakes(const Settings &settings);
void time_scaling(const Settings &settings);
void find_cliffs(const Settings &settings);
void measure_memory(const Settings &settings);

} // namespace bench
