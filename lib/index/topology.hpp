// Grows an octree over sorted keys, one generation (the nodes of one depth) at a time. A node
// splits at the first digit in which its keys differ, so it never has a single child, and no
// clustering makes the tree deeper than the keys are long.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/geometry/keys.hpp"

namespace nbor {

// The roots and each digit of the keys can each make one generation.
inline constexpr int max_generations = max_tree_levels + 2;

struct Generations {
    int32_t starts[max_generations + 1]; // These are each generation's first node, and the end.
    int32_t count;                       // This many generations have nodes.
    int32_t overflowed;                  // Some nodes stayed leaves for lack of storage.
    int32_t too_shallow; // Some leaf is far too full, because the keys are too short to split it.

    NBOR_INLINE int32_t size(int generation) const {
        return generation < count ? starts[generation + 1] - starts[generation] : 0;
    }
    NBOR_INLINE int32_t nodes() const { return starts[count]; }

    NBOR_INLINE void plant(int32_t roots) {
        starts[0] = 0;
        starts[1] = roots;
        count = 1;
        overflowed = too_shallow = 0;
    }
};

struct Topology {
    int32_t *begins, *ends; // These bound each node's range of places.
    int32_t *first_children, *child_counts;

    NBOR_INLINE void set_leaf(int64_t node, int32_t begin, int32_t end) const {
        begins[node] = begin;
        ends[node] = end;
        first_children[node] = child_counts[node] = 0;
    }
};

struct Splitting {
    static constexpr int weight = 16;

    Gate gate;
    Generations *generations;
    Topology nodes;
    Keys keys;
    int32_t leaf_size;
    int32_t capacity;
    int32_t *counts, *sums; // These count and sum the children of the generation's nodes.
    int32_t generation;
    int32_t items; // This is at least the number of nodes in the generation.

    // Calls visit(k, begin, end) for each child, and returns their number.
    template <class Visit>
    NBOR_INLINE int32_t each_child(int64_t node, const Visit &visit) const {
        int32_t begin = nodes.begins[node];
        const int32_t end = nodes.ends[node];
        if (end - begin <= leaf_size || keys[begin] == keys[end - 1])
            return 0;
        const int digit = highest_key_bit(keys[begin] ^ keys[end - 1]) / 3;
        const CellKey lower_digits = (CellKey{1} << 3 * digit) - 1;
        int32_t children = 0;
        while (begin < end) {
            const CellKey last = keys[begin] | lower_digits;
            int32_t split = begin + 1;
            for (int32_t left = end - split; left > 0; left /= 2)
                split += keys[split + left / 2] <= last ? left - left / 2 : 0;
            visit(children++, begin, split);
            begin = split;
        }
        return children;
    }
};

struct CountChildren : Splitting {
    NBOR_HD void operator()(int64_t k) const {
        const bool real = *gate && k < generations->size(generation);
        counts[k] =
            real ? each_child(generations->starts[generation] + k, [](int32_t, int32_t, int32_t) {})
                 : 0;
    }
};

// The item after the last node closes the new generation.
struct AddChildren : Splitting {
    NBOR_HD void operator()(int64_t k) const {
        if (sums[items] == 0)
            return;
        const int32_t next = generations->starts[generation + 1];
        const bool fits = sums[items] <= capacity - next;
        if (k == items && fits) {
            generations->starts[generation + 2] = next + sums[items];
            generations->count = generation + 2;
        } else if (k == items) {
            generations->overflowed = 1;
        } else if (fits && counts[k] > 0) {
            const int64_t node = generations->starts[generation] + k;
            const int32_t first = next + sums[k];
            nodes.first_children[node] = first;
            nodes.child_counts[node] =
                each_child(node, [&](int32_t child, int32_t begin, int32_t end) {
                    nodes.set_leaf(first + child, begin, end);
                });
        }
    }
};

// Calls fit(node) for the nodes of one generation.
template <class Fit>
struct FitGeneration {
    static constexpr int weight = 16;

    const Generations *generations;
    int32_t generation;
    Fit fit;

    NBOR_INLINE void operator()(int64_t k) const {
        if (k < generations->size(generation))
            fit(generations->starts[generation] + static_cast<int32_t>(k));
    }
};

// Queues the loops over a tree's generations. With `waits`, the host waits to read each
// generation's size. Otherwise it launches enough threads for the largest possible one.
class TreeGrower {
  public:
    // Returns how many nodes to reserve. Without `any_keys`, contrived input may need more.
    static int32_t capacity_for(int64_t particles, int32_t roots, int32_t leaf_size,
                                bool any_keys) {
        const int64_t usual = any_keys ? INT32_MAX : 12 * particles / leaf_size + 1024;
        return static_cast<int32_t>(
            smaller<int64_t>(roots + smaller(2 * particles, usual), INT32_MAX - 64));
    }

    // The node arrays are padded, so that eight elements can be loaded at the last node.
    template <class Executor>
    void lay_out(Carver &carver, const Executor &executor, int32_t capacity, int32_t roots) {
        roots_ = roots;
        splitting_.capacity = capacity;
        Topology &nodes = splitting_.nodes;
        for (int32_t **array :
             {&nodes.begins, &nodes.ends, &nodes.first_children, &nodes.child_counts})
            *array = carver.take<int32_t>(capacity + 8);
        const int64_t widest = larger(roots, capacity - roots);
        splitting_.counts = carver.take<int32_t>(widest + 1);
        splitting_.sums = carver.take<int32_t>(widest + 1);
        scan_scratch_ = carver.take_scratch(executor.scan_bytes(widest + 1));
    }

    void set_limits(Generations *generations, int32_t digits, bool waits) {
        splitting_.generations = generations;
        digits_ = digits;
        waits_ = waits;
    }

    const Topology &nodes() const { return splitting_.nodes; }

    // Splits nodes until the tree is complete. The roots must have been set.
    template <class Executor>
    void queue_splits_or_wait(Executor &executor, Gate gate, const Keys &keys, int32_t leaf_size) {
        Splitting job = splitting_;
        job.gate = gate;
        job.keys = keys;
        job.leaf_size = leaf_size;
        for (; job.generation < digits_; job.generation++) {
            job.items = waits_ ? wait_for_generations(executor).size(job.generation)
                               : most_in(job.generation);
            if (job.items == 0)
                return;
            executor.run(each(job.items + 1, CountChildren{job}));
            executor.scan(job.counts, job.sums, job.items + 1, scan_scratch_);
            executor.run(each(job.items + 1, AddChildren{job}, gate));
        }
    }

    // Calls fit(node) for every node, children before their parents.
    template <class Executor, class Fit>
    void queue_fits_or_wait(Executor &executor, Gate gate, const Fit &fit) const {
        const Generations seen = waits_ ? wait_for_generations(executor) : Generations{};
        for (int32_t generation = waits_ ? seen.count - 1 : digits_; generation >= 0; generation--)
            executor.run(each(waits_ ? seen.size(generation) : most_in(generation),
                              FitGeneration<Fit>{splitting_.generations, generation, fit}, gate));
    }

    template <class Executor>
    Generations wait_for_generations(Executor &executor) const {
        Generations seen;
        executor.wait_and_fetch(&seen, splitting_.generations, sizeof seen);
        return seen;
    }

  private:
    int32_t most_in(int32_t generation) const {
        const int64_t full = generation < 11 ? int64_t{roots_} << 3 * generation : INT32_MAX;
        return static_cast<int32_t>(
            generation == 0 ? full : smaller<int64_t>(full, splitting_.capacity - roots_));
    }

    Splitting splitting_{};
    ScratchSpan scan_scratch_;
    int32_t roots_ = 0;
    int32_t digits_ = 0;
    bool waits_ = false;
};

} // namespace nbor
