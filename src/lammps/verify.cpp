#include "verify.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <sstream>
#include <tuple>

namespace nbor_lammps {
namespace {

// A share of a length. It is far above the rounding of a ghost's coordinates.
constexpr double rounding = 1e-9;

bool ids_before(const ListedPair &a, const ListedPair &b) {
    return std::tie(a.first, a.second) < std::tie(b.first, b.second);
}

ListedPair reversed(const ListedPair &pair) {
    return {
        pair.second, pair.first, pair.flags, {-pair.vector[0], -pair.vector[1], -pair.vector[2]}};
}

// Sends each pair to the rank that its first ID names, and returns those received, sorted by IDs.
std::vector<ListedPair> gather_by_id(const LAMMPS &lmp, std::vector<ListedPair> pairs) {
    const int ranks = lmp.comm->nprocs;
    std::vector<int> sent(ranks), sent_from(ranks), received(ranks), received_at(ranks);
    for (const ListedPair &pair : pairs)
        sent[pair.first % ranks]++;
    std::ranges::sort(pairs, {}, [&](const ListedPair &pair) { return pair.first % ranks; });
    MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, lmp.world);
    std::exclusive_scan(sent.begin(), sent.end(), sent_from.begin(), 0);
    std::exclusive_scan(received.begin(), received.end(), received_at.begin(), 0);

    std::vector<ListedPair> gathered(received_at.back() + received.back());
    MPI_Datatype record;
    MPI_Type_contiguous(sizeof(ListedPair), MPI_BYTE, &record);
    MPI_Type_commit(&record);
    MPI_Alltoallv(pairs.data(), sent.data(), sent_from.data(), record, gathered.data(),
                  received.data(), received_at.data(), record, lmp.world);
    MPI_Type_free(&record);
    std::ranges::sort(gathered, ids_before);
    return gathered;
}

std::string describe(const ListedPair &pair, const char *owner) {
    std::ostringstream text;
    text << "only " << owner << " lists atoms " << pair.first << " and " << pair.second << " at ("
         << pair.vector[0] << ", " << pair.vector[1] << ", " << pair.vector[2] << ") with flags 0x"
         << std::hex << pair.flags;
    return text.str();
}

} // namespace

std::vector<ListedPair> pairs_of(const LAMMPS &lmp, const NeighList &list,
                                 const ListBuilder &builder) {
    const LAMMPS_NS::Atom &atom = *lmp.atom;
    std::vector<ListedPair> pairs;
    for (const int i : std::span(list.ilist, list.inum))
        for (const int entry : std::span(list.firstneigh[i], list.numneigh[i])) {
            const int j = entry & NEIGHMASK;
            const double *from = atom.x[i], *to = atom.x[j];
            const double distance = std::sqrt(squared_distance(from, to));
            const auto ties_with = [&](double length) {
                return std::abs(distance - length) <= rounding * length;
            };
            if (ties_with(builder.radius(i, j)))
                continue;
            ListedPair pair{atom.tag[i],
                            atom.tag[j],
                            entry & ~NEIGHMASK,
                            {to[0] - from[0], to[1] - from[1], to[2] - from[2]}};
            if (builder.kind().by_size() && ties_with(atom.radius[i] + atom.radius[j]))
                pair.flags &= ~touching_flag;
            const bool turn = builder.kind().half_with_newton() && pair.first > pair.second;
            pairs.push_back(turn ? reversed(pair) : pair);
        }
    return pairs;
}

std::string first_difference(const LAMMPS &lmp, std::vector<ListedPair> of_lammps,
                             std::vector<ListedPair> of_nbor, const ListKind &kind) {
    of_lammps = gather_by_id(lmp, std::move(of_lammps));
    of_nbor = gather_by_id(lmp, std::move(of_nbor));

    const double tolerance = 1e-6 * lmp.neighbor->cutneighmax;
    const auto same_entry = [&](const ListedPair &a, const ListedPair &b) {
        return a.flags == b.flags &&
               squared_distance(a.vector.data(), b.vector.data()) <= tolerance * tolerance;
    };
    // nbor's pairs before this one have been matched.
    auto next = of_nbor.begin();
    for (const ListedPair &pair : of_lammps) {
        if (next != of_nbor.end() && ids_before(*next, pair))
            break;
        const bool either_way = kind.half_with_newton() && pair.first == pair.second;
        const auto end = std::find_if(
            next, of_nbor.end(), [&](const ListedPair &other) { return ids_before(pair, other); });
        const auto match = std::find_if(next, end, [&](const ListedPair &other) {
            return same_entry(pair, other) || (either_way && same_entry(reversed(pair), other));
        });
        if (match == end)
            return describe(pair, "LAMMPS");
        std::iter_swap(next++, match);
    }
    return next == of_nbor.end() ? "" : describe(*next, "nbor");
}

} // namespace nbor_lammps
