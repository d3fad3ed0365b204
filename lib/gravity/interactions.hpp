// Forms groups of consecutive particles, and lists the nodes that each one accepts or opens.
#pragma once

#include "lib/gravity/moments.hpp"
#include "lib/index/curve.hpp"

namespace nbor {

// Each item cuts about `size` places of the curve into groups, or counts them if `starts` is null.
struct CutGroups {
    static constexpr int weight = 32;

    Splits splits;
    int32_t particles;
    int32_t size;
    int32_t *counts;
    const int32_t *sums;
    int32_t *starts;

    int32_t items() const { return static_cast<int32_t>(divide_up(particles, size)) + 1; }

    NBOR_HD void operator()(int64_t item) const {
        const int32_t end = splits.group_near((item + 1) * size, size, particles);
        int32_t count = 0;
        int32_t place = splits.group_near(item * size, size, particles);
        for (; place < end; place = splits.group_end(place, size), count++)
            if (starts)
                starts[sums[item] + count] = place;
        counts[item] = count;
        if (starts && item * size >= particles)
            starts[sums[item]] = particles;
    }
};

struct BoundGroup {
    static constexpr int weight = 32;

    const int32_t *starts;
    const PointMass *particles;
    Box *boxes;

    NBOR_INLINE void operator()(int64_t group) const {
        Box box;
        for (int32_t place = starts[group]; place < starts[group + 1]; place++)
            box.add(particles[place].position);
        boxes[group] = box;
    }
};

struct NodeLists {
    int32_t *counts;
    int64_t *offsets;
    int32_t *nodes; // This is null while counting.
};

// Holds a range of sibling nodes that are still to be visited.
struct Siblings {
    int32_t next, end;
};

// Walks the tree for one group. The item after the last group writes a count of 0 for the scan.
struct WalkGroup {
    static constexpr int weight = 2048;

    Topology nodes;
    NodeProperties properties;
    const int32_t *group_starts;
    const Box *group_boxes;
    int32_t groups;
    int32_t index_base;
    NodeLists accepted, opened;
    int64_t *entries; // This counts the entries of all groups so far. It is null unless counting.
    int64_t entry_limit; // Counting stops past this limit, since it may take groups * nodes steps.

    NBOR_HD void operator()(int64_t group) const {
        if (entries && atomic_read(entries) > entry_limit)
            return;
        int32_t accepted_count = 0;
        int32_t opened_count = 0;
        if (group < groups)
            walk(group, group_boxes[group], group_starts[group], group_starts[group + 1],
                 accepted_count, opened_count);
        accepted.counts[group] = accepted_count;
        opened.counts[group] = opened_count;
        if (entries)
            atomic_add(entries, int64_t{accepted_count} + opened_count);
    }

    // The members are those from `begin` to `end`.
    NBOR_INLINE void walk(int64_t group, Box box, int32_t begin, int32_t end,
                          int32_t &accepted_count, int32_t &opened_count) const {
        Siblings above[max_generations];
        Siblings left{0, 1};
        for (int depth = 0; depth > 0 || left.next < left.end;) {
            if (left.next == left.end) {
                left = above[--depth];
                continue;
            }
            const int32_t node = left.next++;
            const bool holds_member = nodes.begins[node] < end && nodes.ends[node] > begin;
            if (!holds_member &&
                is_longer(box.gap_to(properties.centers[node]), properties.opening_radii[node])) {
                add(accepted, group, accepted_count, node);
            } else if (nodes.child_counts[node] == 0) {
                add(opened, group, opened_count, node);
            } else {
                above[depth++] = left;
                const int32_t first = nodes.first_children[node];
                left = {first, first + nodes.child_counts[node]};
            }
        }
    }

    NBOR_INLINE void add(const NodeLists &lists, int64_t group, int32_t &count,
                         int32_t node) const {
        if (lists.nodes)
            lists.nodes[lists.offsets[group] + count] = node + index_base;
        count++;
    }
};

// Finds a lower bound on the interactions with one walk for each `span` groups. It opens only the
// nodes that all of them open.
struct BoundInteractions : WalkGroup {
    int32_t span;

    NBOR_HD void operator()(int64_t item) const {
        if (atomic_read(entries) > entry_limit)
            return;
        const int64_t first = item * span;
        const int64_t end = smaller<int64_t>(first + span, groups);
        // No point is nearer to this box, which may be inside out, than to that of any group.
        Box shared = group_boxes[first];
        for (int64_t group = first + 1; group < end; group++)
            shared = {upper_corner(shared.low, group_boxes[group].low),
                      lower_corner(shared.high, group_boxes[group].high)};
        int32_t count = 0;
        walk(first, shared, 0, 0, count, count);
        atomic_add(entries, smaller(count * (end - first), entry_limit + 1));
    }
};

struct ClearCount {
    int64_t *count;

    NBOR_HD void operator()() const { *count = 0; }
};

} // namespace nbor
