// The NBOR_REFERENCE backend hands each entry that ReferencePairs finds to the plainest of sinks.
#include "lib/driver/driver.hpp"
#include "src/cpu/backends.hpp"
#include "src/cpu/reference_pairs.hpp"
#include "src/cpu/stages/executor.hpp"

namespace nbor::cpu {
namespace {

// Counts the entries of one row, and says which of them have room.
class RowSlots {
  public:
    RowSlots(const RowTarget &target, int32_t row)
        : target_(target), row_(row), room_(target.room_of(row)) {}

    // Returns the slot that it has written, if there was room.
    std::optional<int64_t> add(const Found &found) {
        if (count_++ >= room_.size)
            return {};
        target_.store(row_, room_, count_ - 1, found);
        return room_.first + (count_ - 1) * target_.list.stride;
    }

    void close() const {
        if (count_ > max_row_entries)
            target_.faults->report({FaultKind::row_too_long, row_, static_cast<double>(count_)});
        target_.record(row_, static_cast<int32_t>(smaller(count_, max_row_entries)));
        target_.add_entries(count_);
    }

  private:
    const RowTarget &target_;
    const int32_t row_;
    const RowRoom room_;
    int64_t count_ = 0;
};

// There are infinitely many images, so the radius doubles until it holds enough entries.
void add_nearest(const SearchJob &job, int32_t i, RowSlots &row) {
    const Frame &frame = job.view.frame_of(i);
    const int32_t k = job.view.rule.nearest;
    ReferencePairs pairs(job, i);
    std::array<Found, max_nearest + 1> heap;
    Found *end = nullptr;
    const double farthest = frame.measures.radius;
    const double window =
        frame.rank() > 0 ? job.view.surveys[job.view.system_of(i)].window.z : INFINITY;
    double radius = sqrt(frame.shortest_squared) / 4;
    do {
        radius = smaller(2 * radius, farthest);
        end = heap.data();
        double needed = radius;
        pairs.each_entry(needed, window, [&](const Found &found) {
            if (radius < farthest && found.d2 > squared(radius))
                return;
            *end++ = found;
            std::push_heap(heap.data(), end);
            if (end - heap.data() > k)
                std::pop_heap(heap.data(), end--);
            if (end - heap.data() == k)
                needed = smaller(needed, sqrt(heap[0].d2));
        });
    } while (end - heap.data() < k && radius < farthest);
    std::sort_heap(heap.data(), end);
    std::for_each(heap.data(), end, [&](const Found &found) { row.add(found); });
}

// Makes the tiles of one row cluster. Each is written when the entry of its lowest bit is found.
class ClusterTiles {
  public:
    ClusterTiles(const SearchJob &job, const TileTarget &target, int32_t cluster)
        : tiles_(target.tiles), shape_(tiles_.shape), list_(target.list),
          first_(int64_t{cluster} * shape_.rows()),
          rows_(static_cast<int32_t>(smaller<int64_t>(shape_.rows(), job.view.rows - first_))) {
        for (int32_t a = 0; a < rows_; a++)
            pairs_.at(a).emplace(job, particle_at(first_ + a));
    }

    void add_to(RowSlots &row) {
        for (int32_t a = 0; a < rows_; a++)
            for (int32_t place = 0; place < tiles_.particles; place++)
                pairs_of(a).each_entry_with(particle_at(place), [&](const Found &found) {
                    const int32_t column_cluster = place / shape_.columns();
                    const Found tile{0, column_cluster, found.bits,
                                     found.shift - wraps_between(a, found.j)};
                    const uint32_t mask = mask_of(tile);
                    if (lowest_bit(mask) != a * shape_.columns() + place % shape_.columns())
                        return;
                    if (const std::optional<int64_t> slot = row.add(tile))
                        list_.masks[*slot] = mask;
                });
    }

  private:
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the constructor fills all rows.
    ReferencePairs &pairs_of(int32_t a) { return *pairs_.at(a); }
    int32_t particle_at(int64_t place) const { return tiles_.order[place] - list_.index_base; }

    Shift wraps_between(int32_t a, int32_t j) const {
        return tiles_.wraps ? tiles_.wraps[particle_at(first_ + a)] - tiles_.wraps[j] : Shift{};
    }

    uint32_t mask_of(const Found &tile) {
        uint32_t mask = 0;
        for (int32_t bit = 0; bit < rows_ * shape_.columns(); bit++) {
            const int32_t a = bit / shape_.columns();
            const int32_t j =
                particle_at(int64_t{tile.j} * shape_.columns() + bit % shape_.columns());
            // In a batch, a cluster may span systems with other periodic axes.
            if (j >= 0 && pairs_of(a).allows(tile.shift))
                pairs_of(a).offer(j, tile.shift + wraps_between(a, j), [&](const Found &found) {
                    mask |= uint32_t{found.bits == tile.bits} << bit;
                });
        }
        return mask;
    }

    const TileOrder &tiles_;
    const TileShape shape_;
    const ListView &list_;
    const int64_t first_;
    const int32_t rows_;
    std::array<std::optional<ReferencePairs>, TileShape::block / 2> pairs_;
};

class BruteForce {
  public:
    static constexpr bool appends = false;
    static constexpr bool uses_index = false;

    BruteForce(Executor &executor, Pool &) : executor_(executor) {}

    void configure(const nbor_options &) {}
    static SearchCosts costs() { return {1, 1, 1, 1, 1, 1, 1, 1, 1}; }

    void describe(nbor_statistics &statistics) const {
        statistics.backend = NBOR_REFERENCE;
        statistics.lanes = 1;
        statistics.threads = executor_.threads();
    }

    PassOutcome write_rows(const SearchJob &job, const RowTarget &target) {
        return fill_rows(target, [&](int32_t i, RowSlots &row) {
            if (job.view.rule.nearest > 0)
                add_nearest(job, i, row);
            else
                ReferencePairs(job, i).each_entry([&](const Found &found) { row.add(found); });
        });
    }

    PassOutcome write_tiles(const SearchJob &job, const TileTarget &target) {
        return fill_rows(target, [&](int32_t cluster, RowSlots &row) {
            ClusterTiles(job, target, cluster).add_to(row);
        });
    }

    PassOutcome analyze(const SearchJob &job, const AnalysisTarget &target) {
        executor_.run(each_row(job.view.rows, [&](int64_t row, const Team &) {
            const auto i = static_cast<int32_t>(row);
            ReferencePairs(job, i).each_entry([&](const Found &found) {
                if (target.kind == AnalysisKind::counts)
                    target.results[i]++;
                else if (target.kind == AnalysisKind::clusters)
                    target.forest.join(i, found.j);
                else
                    target.add_to_bin(job.view.system_of(i),
                                      target.histogram_of_row(i) +
                                          target.histogram_of_source(found.j),
                                      target.bins.rank_of(found.d2));
            });
        }));
        return {};
    }

  private:
    template <class Fill>
    PassOutcome fill_rows(const RowTarget &target, const Fill &fill) {
        executor_.run(each_row(target.list.rows, [&](int64_t number, const Team &) {
            RowSlots row(target, static_cast<int32_t>(number));
            if (!target.is_past_limit())
                fill(static_cast<int32_t>(number), row);
            row.close();
        }));
        return {};
    }

    Executor &executor_;
};

} // namespace

std::unique_ptr<Backend> make_reference(const nbor_options &options) {
    return std::make_unique<Driver<Executor, BruteForce>>(options);
}

} // namespace nbor::cpu
