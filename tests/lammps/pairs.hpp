// The lists of LAMMPS and of nbor in one sorted form, so that they can be compared.
#pragma once

#include "driver.hpp"

namespace lammps_test {

struct Pair {
    int32_t i;
    int32_t j;
    std::array<int32_t, 3> shift;
    int32_t level; // the special bits

    // NOLINTNEXTLINE(modernize-use-nullptr): it trips on the 0 in the generated comparison
    auto operator<=>(const Pair &) const = default;
};

using Pairs = std::vector<Pair>;

Pairs pairs_of(const std::vector<bench::LammpsRow> &rows);
Pairs pairs_of(const nbor_list &list);

// Replaces each ghost with its owner and a shift, and each pair with the lesser of itself and its
// mirror. Two half lists are then equal however they share the pairs out, and repeats stay visible.
Pairs unordered(Pairs pairs, const nbor_system &ghost_system);

// The first pair that only one side has; empty if there is none.
std::string difference(const Pairs &lammps, const Pairs &nbor);

} // namespace lammps_test
