// Gathers candidates from a tree. kernels.cpp includes this file once per instruction set.

// Computes SplitPoint::from for a vector of places.
class OffsetsFrom {
  public:
    HWY_INLINE explicit OffsetsFrom(const SplitPoint &origin)
        : high_(in_all_lanes(origin.high)), low_(in_all_lanes(origin.low)) {}

    HWY_INLINE Offsets at(const CurveParticles &in, int64_t place) const {
        return {along(in.high.x + place, high_.x, in.low.x + place, low_.x),
                along(in.high.y + place, high_.y, in.low.y + place, low_.y),
                along(in.high.z + place, high_.z, in.low.z + place, low_.z)};
    }

  private:
    HWY_INLINE static Floats along(const float *high, Floats own_high, const float *low,
                                   Floats own_low) {
        return hn::Add(hn::Sub(hn::LoadU(floats, high), own_high),
                       hn::Sub(hn::LoadU(floats, low), own_low));
    }

    Offsets high_, low_;
};

HWY_INLINE Floats only(Mask chosen, Floats values) {
    return hn::IfThenElseZero(hn::RebindMask(floats, chosen), values);
}

HWY_INLINE float lowest(Floats values) {
    return hn::GetLane(hn::MinOfLanes(floats, values));
}

HWY_INLINE float highest(Floats values) {
    return hn::GetLane(hn::MaxOfLanes(floats, values));
}

HWY_INLINE void set_box(TreeGroup &group, const CurveParticles &rows, const Rule &rule,
                        const Tiling &tiling) {
    const SplitPoint first = rows.point(group.begin);
    const OffsetsFrom origin(first);
    Offsets low = in_all_lanes({});
    Offsets high = low;
    Floats extent = hn::Zero(floats);
    for (int64_t place = group.begin; place < group.end; place += lanes) {
        const Mask real = lanes_below(group.end - place);
        const Offsets all = origin.at(rows, place);
        const Offsets own{only(real, all.x), only(real, all.y), only(real, all.z)};
        low = {hn::Min(low.x, own.x), hn::Min(low.y, own.y), hn::Min(low.z, own.z)};
        high = {hn::Max(high.x, own.x), hn::Max(high.y, own.y), hn::Max(high.z, own.z)};
        if (rows.extents)
            extent = hn::Max(extent, only(real, hn::LoadU(floats, rows.extents + place)));
    }
    group.set_box(first.whole(), {lowest(low.x), lowest(low.y), lowest(low.z)},
                  {highest(high.x), highest(high.y), highest(high.z)}, highest(extent), rule,
                  tiling);
    if (rows.bodies)
        group.body = common_body(rows.bodies + group.begin, group.end - group.begin);
}

// Keeps the places that are within their own reach of the group's box.
class TreeGather {
  public:
    HWY_INLINE TreeGather(Gatherer &gatherer, const Frame &frame, const TreeGroup &group)
        : gatherer_(gatherer), view_(gatherer.view), tree_(gatherer.index.tree), frame_(frame),
          group_(group), lowest_rank_(lowest_row_rank(view_, tree_.rows, group.begin, group.end)) {}

    HWY_INLINE Gathered gather() {
        ranges_[noted_++] = {group_.begin, group_.end};
        flush(tree_.rows, gatherer_.row_traits, group_.centre, {});
        const Roots roots = Roots::of(tree_.rows.order[group_.begin], view_.systems, view_.input,
                                      view_.rule.pairs, frame_.tiling);
        int64_t first_ghost = 0;
        for (int32_t root = roots.first; root < roots.end; root++) {
            if (tree_.nodes.child_counts[root] > 0)
                walk(root);
            else if (gatherer_.traits.any())
                repeat_leaf<true>(root);
            else
                repeat_leaf<false>(root);
            first_ghost = root == 0 || view_.systems ? fill_.count : first_ghost;
        }
        return end_gathering(gatherer_, frame_, group_.end - group_.begin, fill_, first_ghost,
                             group_.rounding_band(frame_.tiling, largest_extent_));
    }

  private:
    static constexpr int most_noted = 64;

    HWY_INLINE void walk(int32_t root) {
        WalkStack stack;
        const Team team{};
        const TreeNodes nodes = tree_.nodes;
        const TreeGroup group = group_;
        TreeWalk<Team> walk(nodes, root, frame_.tiling, group, {group.body},
                            view_.rule.pairs == NBOR_HALF, stack, team);
        while (!fill_.is_far_over_capacity() && !gatherer_.is_stopped(fill_.count) &&
               walk.next_image()) {
            // The members were gathered first, so they are cut out of their own image's ranges.
            const bool home = walk.is_home() && !view_.rule.two_sets;
            for (bool more = true; more;) {
                int32_t noted = 0;
                ParticleRange range{};
                while (noted < most_noted - 1 && (more = walk.next_range(range.begin, range.end))) {
                    if (home && range.begin < group.end && range.end > group.begin) {
                        ranges_[noted++] = {range.begin, group.begin};
                        range.begin = group.end;
                    }
                    ranges_[noted++] = range;
                }
                noted_ = noted;
                if (noted > 0)
                    flush(tree_.sources, gatherer_.traits, walk.centre(), to_shift(walk.image()));
            }
        }
    }

    HWY_INLINE void flush(const CurveParticles &sorted, const Traits &traits, Vec3 centre,
                          Shift image) {
        if (traits.any())
            prune<true>(sorted, traits, centre, image);
        else
            prune<false>(sorted, traits, centre, image);
        noted_ = 0;
    }

    // Only places with traits have extents.
    template <bool with_traits>
    class Pruner {
      public:
        HWY_INLINE Pruner(const TreeGather &gather, const CurveParticles &sorted,
                          const Traits &traits)
            : out(gather.gatherer_, sorted, traits, gather.lowest_rank_, gather.fill_), in_(sorted),
              half_(in_all_lanes(SplitPoint::narrowed(gather.group_.half))),
              reach_(gather.group_.reach), largest_(hn::Set(floats, gather.largest_extent_)) {}

        HWY_INLINE void add(ParticleRange range, const OffsetsFrom &origin) {
            if (!out.has_room(range.begin, range.end))
                return;
            for (int64_t place = range.begin; place < range.end; place += lanes) {
                const Offsets point = origin.at(in_, place);
                const Floats extent = with_traits && in_.extents
                                          ? hn::LoadU(floats, in_.extents + place)
                                          : hn::Zero(floats);
                const Floats limit =
                    with_traits ? reach_to(reach_, extent) : hn::Set(floats, reach_.to(0.0F));
                const Mask kept =
                    out.add(place, point,
                            hn::And(is_less(gap_squared(point, half_), hn::Mul(limit, limit)),
                                    lanes_below(range.end - place)));
                if (with_traits)
                    largest_ = hn::Max(largest_, only(kept, extent));
            }
        }

        HWY_INLINE void close(TreeGather &gather) const {
            gather.fill_ = out.fill;
            if (with_traits)
                gather.largest_extent_ = highest(largest_);
        }

        Collector<with_traits> out;

      private:
        const CurveParticles in_;
        const Offsets half_;
        const Reach reach_;
        Floats largest_;
    };

    template <bool with_traits>
    HWY_NOINLINE void prune(const CurveParticles &sorted, const Traits &traits, Vec3 centre,
                            Shift image) {
        const OffsetsFrom origin(SplitPoint::of(centre));
        Pruner<with_traits> pruner(*this, sorted, traits);
        for (const ParticleRange range : std::span(ranges_, noted_))
            pruner.add(range, origin);
        pruner.out.end_run(fill_.count, image);
        pruner.close(*this);
    }

    // Finds what a walk would for a root that is a leaf. A cell of a few atoms has hundreds of
    // images in reach, and a walk's steps for each would cost far more than its atoms do.
    template <bool with_traits>
    HWY_NOINLINE void repeat_leaf(int32_t root) {
        const TreeNodes &nodes = tree_.nodes;
        const TreeGroup group = group_;
        if (!has_sources(nodes, root, OwnBody{group.body}))
            return;
        const ParticleRange all{nodes.begins[root], nodes.ends[root]};
        const bool half = view_.rule.pairs == NBOR_HALF;
        const bool holds_group =
            !view_.rule.two_sets && all.begin <= group.begin && group.begin < all.end;
        const double reach = group.reach.to(nodes.extents[root]);
        Pruner<with_traits> pruner(*this, tree_.sources, gatherer_.traits);
        Images images(frame_.tiling);
        images.start(nodes.box(root), group.centre, group.half);
        while (!pruner.out.fill.is_far_over_capacity() &&
               !gatherer_.is_stopped(pruner.out.fill.count) &&
               images.next(reach, {INFINITY, INFINITY, INFINITY})) {
            const Shift image = to_shift(images.image());
            const bool behind = Shift{image.c, image.b, image.a} < Shift{};
            ParticleRange range{larger(all.begin, !half    ? 0
                                                  : behind ? group.end
                                                           : group.begin),
                                all.end};
            if (range.count() <= 0)
                continue;
            const OffsetsFrom origin(SplitPoint::of(group.centre - images.offset()));
            const int64_t before = pruner.out.fill.count;
            if (HWY_UNLIKELY(holds_group && is_zero(image))) {
                pruner.add({range.begin, group.begin}, origin);
                range.begin = group.end;
            }
            pruner.add(range, origin);
            pruner.out.end_run(before, image);
        }
        pruner.close(*this);
    }

    HWY_INLINE static Floats reach_to(const Reach &reach, Floats extent) {
        const Floats bare =
            hn::Max(hn::MulAdd(hn::Set(floats, reach.added), extent, hn::Set(floats, reach.own)),
                    hn::Mul(hn::Set(floats, reach.alone), extent));
        return hn::MulAdd(bare, hn::Set(floats, Reach::widening), hn::Set(floats, reach.margin));
    }

    Gatherer &gatherer_;
    const SearchView &view_;
    const TreeIndex &tree_;
    const Frame &frame_;
    const TreeGroup &group_;
    const int32_t lowest_rank_;
    Fill fill_;
    float largest_extent_ = 0;
    int32_t noted_ = 0;
    ParticleRange ranges_[most_noted];
};

// Works like gather_from_cells. Unless the plan aligns them, `begin` and `end` first move to nearby
// starts of groups.
template <class Expect, class Visit>
HWY_NOINLINE void gather_from_tree(Gatherer &gatherer, int32_t begin, int32_t end,
                                   const Expect &expect, const Visit &visit) {
    const SearchView &view = gatherer.view;
    const CurveParticles &rows = gatherer.index.tree.rows;
    const int32_t size = view.plan->group_size;
    if (view.plan->group_alignment == 1) {
        begin = rows.splits.group_near(begin, size, view.rows);
        end = rows.splits.group_near(end, size, view.rows);
    }
    for (int32_t place = begin; place < end;) {
        const Frame &frame = view.frame_of(rows.order[place]);
        TreeGroup group{place, smaller(rows.splits.group_end(place, size), end), {}, {}, {}};
        expect(std::span<const int32_t>(rows.order + group.begin, rows.order + group.end));
        set_box(group, rows, view.rule, frame.tiling);
        if (group.is_blurred(frame.tiling)) {
            group.end = place + 1;
            set_box(group, rows, view.rule, frame.tiling);
        }
        place = group.end;
        if (!visit(TreeGather(gatherer, frame, group).gather()))
            return;
    }
}
