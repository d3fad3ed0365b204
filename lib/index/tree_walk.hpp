// Finds the places under one root that a group must search, image by image. All lanes of a team
// walk together, and share out the children of a node.
#pragma once

#include "lib/index/tree_index.hpp"

namespace nbor {

// Holds sibling nodes that are still to be opened, as bits counted from the node `first`.
struct Pending {
    int32_t first;
    uint32_t children;
};

struct WalkStack {
    Pending entries[max_generations];
};

// A walk's filter knows of nodes that hold no entry of its rows, however near they are. This one
// skips the nodes whose particles all have the rows' own body.
struct OwnBody {
    int32_t body = no_body;

    NBOR_INLINE bool is_active() const { return body != no_body; }
    NBOR_INLINE bool admits(const TreeNodes &nodes, int64_t node) const {
        return nodes.bodies[node] != body;
    }
};

template <class Filter>
NBOR_INLINE bool has_sources(const TreeNodes &nodes, int32_t node, const Filter &filter) {
    return nodes.begins[node] < nodes.ends[node] &&
           (!filter.is_active() || filter.admits(nodes, node));
}

// Steps through the periodic images of a box that come near another box, in the order (z, y, x).
class Images {
  public:
    struct Progress {
        Vec3 image{}, last{};
        bool started = false;
    };

    NBOR_INLINE explicit Images(const Tiling &tiling) : tiling_(tiling) {}

    NBOR_INLINE void start(const Box &box, Vec3 centre, Vec3 half) {
        touching_ = {centre - half - box.high, centre + half - box.low};
        resume({});
    }

    NBOR_INLINE Progress progress() const { return {image_, last_, started_}; }
    NBOR_INLINE void resume(const Progress &saved) {
        image_ = saved.image;
        last_ = saved.last;
        started_ = saved.started;
    }

    // Moves to the next image, or returns false at the end. The reach may shrink between calls.
    // Images further than `window` along an axis are left out.
    NBOR_INLINE bool next(double reach, Vec3 window) {
        const Periods &periods = tiling_.periods;
        while (++image_.x > last_.x) {
            while (++image_.y > last_.y) {
                if (!started_)
                    enter<2>({}, reach, window.z);
                started_ = true;
                if (++image_.z > last_.z)
                    return false;
                enter<1>(image_.z * periods.c, reach, window.y);
            }
            enter<0>(image_.z * periods.c + image_.y * periods[1], reach, window.x);
        }
        return true;
    }

    // Returns the present image, counted in the grid's periods.
    NBOR_INLINE Vec3 image() const { return image_; }
    NBOR_INLINE Vec3 offset() const { return tiling_.periods.offset_of(image_); }

  private:
    // Where an axis does not wrap, its inverse period of 0 leaves only image 0.
    template <int axis>
    NBOR_INLINE void enter(Vec3 offset, double reach, double window) {
        const Vec3 gap = touching_.gap_to(offset);
        const double used = (axis < 2 ? squared(gap.z) : 0) + (axis < 1 ? squared(gap.y) : 0);
        const double left =
            smaller(used > 0 ? sqrt(larger(squared(reach) - used, 0.0)) : reach, window);
        const double per_tick = tiling_.inverse_period[axis];
        image_[axis] = ceil((touching_.low[axis] - offset[axis] - left) * per_tick) - 1;
        last_[axis] = floor((touching_.high[axis] - offset[axis] + left) * per_tick);
    }

    const Tiling &tiling_;
    Box touching_; // The two boxes touch at the offsets within this box.
    Vec3 image_{}, last_{};
    bool started_ = false;
};

// This and the stack are all that a walk needs to resume. A GPU puts it aside while it sweeps.
struct WalkProgress {
    Images::Progress images;
    Vec3 centre;
    Pending leaves, branches;
    int32_t lowest_place, depth, top;
};

// A half walk visits only what comes after the group in the order (place, image), with the group
// itself counted as one place. That order is antisymmetric, so each pair is met from one side.
template <class Team, class Filter = OwnBody>
class TreeWalk {
  public:
    NBOR_INLINE TreeWalk(const TreeNodes &nodes, int32_t root, const Tiling &tiling,
                         const TreeGroup &group, const Filter &filter, bool half, WalkStack &stack,
                         const Team &team)
        : nodes_(nodes), group_(group), filter_(filter), stack_(stack), team_(team),
          images_(tiling), top_(root), last_top_(root), half_(half) {
        if (has_far_class(root, tiling)) {
            top_ = nodes.first_children[root];
            last_top_ = top_ + nodes.child_counts[root] - 1;
        }
        start_at(top_);
    }

    NBOR_INLINE WalkProgress progress() const {
        return {images_.progress(), centre_, leaves_, branches_, lowest_place_, depth_, top_};
    }
    NBOR_INLINE void resume(const WalkProgress &saved) {
        if (saved.top != top_)
            start_at(saved.top);
        images_.resume(saved.images);
        centre_ = saved.centre;
        leaves_ = saved.leaves;
        branches_ = saved.branches;
        lowest_place_ = saved.lowest_place;
        depth_ = saved.depth;
    }

    // Skips all nodes beyond this distance from now on. Boxes are tested in double, because from
    // far away the widening for floats would take in much of a slab.
    NBOR_INLINE void limit_to(double distance) { limit_ = distance; }

    NBOR_INLINE bool next_image(Vec3 window = {INFINITY, INFINITY, INFINITY}) {
        while (!has_sources(nodes_, top_, filter_) || !images_.next(reach_to(top_), window)) {
            if (top_ == last_top_)
                return false;
            start_at(top_ + 1);
        }
        centre_ = group_.centre - images_.offset();
        const Vec3 n = images_.image();
        const bool behind = (n.z != 0 ? n.z : n.y != 0 ? n.y : n.x) < 0;
        lowest_place_ = !half_ ? 0 : behind ? group_.end : group_.begin;
        depth_ = 0;
        branches_ = {};
        take(top_, is_near(top_) ? 1 : 0, nodes_.child_counts[top_] > 0 ? 1 : 0);
        return true;
    }

    NBOR_INLINE Vec3 image() const { return images_.image(); }
    NBOR_INLINE bool is_home() const { return images_.image() == Vec3{}; }
    NBOR_INLINE Vec3 centre() const { return centre_; }

    // Finds the next places in this image, or returns false if none are left. A range joins
    // consecutive sibling leaves, but is a single leaf if it would otherwise exceed `longest`.
    NBOR_INLINE bool next_range(int32_t &begin, int32_t &end, int32_t longest = INT32_MAX) {
        while (leaves_.children == 0)
            if (!open_next())
                return false;
        const int low = lowest_bit(leaves_.children);
        int past = low + lowest_bit(~(leaves_.children >> low));
        leaf_ = leaves_.first + low;
        begin = larger(nodes_.begins[leaf_], lowest_place_);
        if (longest < INT32_MAX && nodes_.ends[leaves_.first + past - 1] - begin > longest)
            past = low + 1;
        end = nodes_.ends[leaves_.first + past - 1];
        leaves_.children &= ~0U << past;
        return true;
    }

    // Returns the first leaf of the last range.
    NBOR_INLINE int32_t leaf() const { return leaf_; }

  private:
    // Returns whether the root parts into a few classes of size, of which the last reaches far
    // across the cell. Each then goes through its own images, or all would be opened for those of
    // the last.
    NBOR_INLINE bool has_far_class(int32_t root, const Tiling &tiling) const {
        if (group_.reach.added == 0 ||
            8 * nodes_.extents[root] * largest_component(tiling.inverse_period) <= 1)
            return false;
        const int32_t classes = nodes_.child_counts[root];
        return classes > 0 && classes <= 4 &&
               2 * nodes_.extents[nodes_.first_children[root]] < nodes_.extents[root];
    }

    NBOR_INLINE void start_at(int32_t top) {
        top_ = top;
        images_.start(nodes_.box(top), group_.centre, group_.half);
    }

    NBOR_INLINE double reach_to(int64_t node) const {
        return smaller(group_.reach.to(nodes_.extents[node]), limit_);
    }

    NBOR_INLINE bool is_near(int64_t node) const {
        const Vec3 gap = upper_corner(nodes_.box(node).gap_to(centre_) - group_.half, {});
        return length_squared(gap) <= squared(reach_to(node));
    }

    NBOR_INLINE bool open_next() {
        if (branches_.children == 0) {
            if (depth_ == 0)
                return false;
            team_.sync();
            branches_ = stack_.entries[--depth_];
        }
        const int32_t node = branches_.first + lowest_bit(branches_.children);
        branches_.children &= branches_.children - 1;
        const int64_t first = nodes_.first_children[node];
        uint64_t near =
            team_.template votes<8>(nodes_.child_counts[node], [&](int64_t k) NBOR_INLINE_LAMBDA {
                return is_near(first + k);
            });
        if (filter_.is_active())
            near = team_.template votes<8>(8, [&](int64_t k) NBOR_INLINE_LAMBDA {
                return (near >> k & 1) != 0 && filter_.admits(nodes_, first + k);
            });
        take(static_cast<int32_t>(first), static_cast<uint32_t>(near), nodes_.branches[node]);
        return true;
    }

    NBOR_INLINE void take(int32_t first, uint32_t near, uint32_t branches) {
        while (near != 0 && nodes_.ends[first + lowest_bit(near)] <= lowest_place_)
            near &= near - 1;
        leaves_ = {first, near & ~branches};
        if ((near & branches) == 0)
            return;
        team_.sync();
        if (team_.lane == 0)
            stack_.entries[depth_] = branches_;
        depth_ += branches_.children != 0 ? 1 : 0;
        branches_ = {first, near & branches};
    }

    const TreeNodes &nodes_;
    const TreeGroup &group_;
    const Filter filter_;
    WalkStack &stack_;
    const Team &team_;
    Images images_;
    Vec3 centre_{};
    double limit_ = INFINITY;
    Pending leaves_{}, branches_{};
    int32_t top_, last_top_; // The walk starts from these nodes in turn.
    int32_t lowest_place_ = 0;
    int32_t leaf_ = 0;
    int32_t depth_ = 0;
    bool half_;
};

// Names the roots that hold a row's candidates. Owned particles are not candidates of a ghost,
// except in a full list.
struct Roots {
    int32_t first, end;

    NBOR_INLINE static Roots of(int32_t i, const int32_t *systems, const Input &input,
                                int32_t pairs, const Tiling &tiling) {
        if (systems)
            return {systems[i], systems[i] + 1};
        return {pairs != NBOR_FULL && i >= input.owned ? 1 : 0, tiling.sets};
    }
};

} // namespace nbor
