#include "pairs.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <unordered_map>

namespace lammps_test {
namespace {

Pairs sorted(Pairs pairs) {
    std::sort(pairs.begin(), pairs.end());
    return pairs;
}

// The owned atom and the shift that put a ghost, or an owned atom, where it is.
struct Image {
    int32_t owner;
    std::array<int32_t, 3> shift;
};

std::vector<Image> images_of(const nbor_system &system) {
    const auto *positions = static_cast<const bench::Vector *>(system.positions);
    const auto tag = [&](int32_t atom) -> int64_t {
        return system.tag_bytes == 4 ? static_cast<const int32_t *>(system.tags)[atom]
                                     : static_cast<const int64_t *>(system.tags)[atom];
    };
    std::unordered_map<int64_t, int32_t> owners;
    std::vector<Image> images;
    for (int32_t atom = 0; atom < system.count + system.ghost_count; atom++) {
        Image image{owners.emplace(tag(atom), atom).first->second, {}};
        // LAMMPS's cell is lower triangular.
        for (int axis = 2; axis >= 0; axis--) {
            double rest = positions[atom][axis] - positions[image.owner][axis];
            for (int row = axis + 1; row < 3; row++)
                rest -= image.shift[row] * system.cell[row][axis];
            image.shift[axis] = static_cast<int32_t>(std::lround(rest / system.cell[axis][axis]));
        }
        images.push_back(image);
    }
    return images;
}

} // namespace

Pairs pairs_of(const std::vector<bench::LammpsRow> &rows) {
    Pairs pairs;
    for (const bench::LammpsRow &row : rows)
        for (const int32_t entry : row.entries)
            pairs.push_back({row.atom, NBOR_ENTRY_INDEX(entry), {}, NBOR_ENTRY_LEVEL(entry)});
    return sorted(std::move(pairs));
}

Pairs pairs_of(const nbor_list &list) {
    Pairs pairs;
    for (int32_t i = 0; i < list.rows; i++)
        for (int32_t k = 0; k < list.counts[i]; k++) {
            const int64_t slot = list.offsets[i] + k * list.stride;
            const int32_t entry = list.neighbors[slot];
            Pair pair{i, NBOR_ENTRY_INDEX(entry), {}, NBOR_ENTRY_LEVEL(entry)};
            if (list.shifts != nullptr)
                std::copy_n(list.shifts + 3 * slot, 3, pair.shift.begin());
            pairs.push_back(pair);
        }
    return sorted(std::move(pairs));
}

Pairs unordered(Pairs pairs, const nbor_system &ghost_system) {
    const std::vector<Image> images = images_of(ghost_system);
    for (Pair &pair : pairs) {
        const Image &image = images.at(pair.j);
        pair.j = image.owner;
        Pair mirror{pair.j, pair.i, {}, pair.level};
        for (int axis = 0; axis < 3; axis++) {
            pair.shift[axis] += image.shift[axis];
            mirror.shift[axis] = -pair.shift[axis];
        }
        pair = std::min(pair, mirror);
    }
    return sorted(std::move(pairs));
}

std::string difference(const Pairs &lammps, const Pairs &nbor) {
    const auto [theirs, ours] = std::ranges::mismatch(lammps, nbor);
    if (theirs == lammps.end() && ours == nbor.end())
        return "";
    const bool missing = ours == nbor.end() || (theirs != lammps.end() && *theirs < *ours);
    const Pair &pair = missing ? *theirs : *ours;
    std::ostringstream text;
    text << "only " << (missing ? "LAMMPS" : "nbor") << " has i " << pair.i << ", j " << pair.j
         << ", shift " << pair.shift[0] << ' ' << pair.shift[1] << ' ' << pair.shift[2]
         << ", level " << pair.level << " (LAMMPS has " << lammps.size() << " entries, nbor "
         << nbor.size() << ")";
    return text.str();
}

} // namespace lammps_test
