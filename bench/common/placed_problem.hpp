// A problem's arrays in the memory space of a backend, with positions and radii in one precision.
#pragma once

#include "problems.hpp"

namespace bench {

class PlacedProblem {
  public:
    PlacedProblem(const Problem &problem, int32_t backend, int32_t precision)
        : memory_(backend == NBOR_CPU ? NBOR_HOST : NBOR_DEVICE), precision_(precision),
          owner_(with(with(problem.options(), &nbor_options::backend, backend),
                      &nbor_options::method, NBOR_TREE)),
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

    const void *reals_of(const void *doubles, int64_t count) {
        const auto *first = static_cast<const double *>(doubles);
        if (first == nullptr || precision_ == NBOR_F64)
            return copy_of(first, count);
        return copy_of(std::vector<float>(first, first + count).data(), count);
    }

    nbor_system placed(nbor_system set) {
        set.memory = memory_;
        set.precision = precision_;
        const int64_t total = set.count + set.ghost_count;
        set.positions = reals_of(set.positions, 3 * total);
        set.radii = reals_of(set.radii, total);
        set.tags = copy_of(static_cast<const int64_t *>(set.tags), total);
        set.types = copy_of(set.types, total);
        set.bodies = copy_of(set.bodies, total);
        const int64_t excluded = set.exclusions ? set.exclusion_offsets[set.count] : 0;
        set.exclusions = copy_of(static_cast<const int64_t *>(set.exclusions), excluded);
        set.exclusion_levels = copy_of(set.exclusion_levels, excluded);
        set.exclusion_offsets = copy_of(set.exclusion_offsets, set.count + 1);
        set.system_offsets = copy_of(set.system_offsets, set.system_count + 1);
        set.cell_array = copy_of(set.cell_array, 9 * set.system_count);
        return set;
    }

    int32_t memory_;
    int32_t precision_;
    Context owner_;
    std::vector<std::shared_ptr<void>> blocks_;

  public:
    const nbor_system system;
    const nbor_system points;
};

} // namespace bench
