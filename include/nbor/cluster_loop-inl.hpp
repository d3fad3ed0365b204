// The loop over the tiles of one row cluster, for the CPU and for GPUs. Each includes this file in
// its own namespace, after number-inl.hpp, and defines the NBOR_LANE_ macros.
//
// `Lanes` says how a tile is spread over the lanes. They hold `Lanes::span` of its columns, in
// `Lanes::stack` rows at once:
//
//     8 floats, 4 x 8    a a a a a a a a        16 floats, 4 x 8    a a a a a a a a b b b b b b b b
//                        0 1 2 3 4 5 6 7                            0 1 2 3 4 5 6 7 0 1 2 3 4 5 6 7
//
// On a GPU the lanes are threads, and a number is one thread's.

template <class Lanes, class Packed, class Function, bool with_sums, bool by_type>
class ClusterLoop {
  public:
    // `forces` and `sums` are in double, and in the units of Packed.
    NBOR_LANE_CODE ClusterLoop(const Lanes &lanes, const Packed &in, const Function &function,
                               double *forces, Sums &sums, int64_t cluster)
        : lanes_(lanes), in_(in), function_(function), forces_(forces), sums_(sums),
          places_(in.tiles.places), first_row_(cluster * detail::tile_rows) {}

    NBOR_LANE_CODE void run(int64_t first_slot, int32_t count) {
        load_rows();
        // Floats add up only a few tiles, before their sums go into doubles.
        for (int32_t done = 0; done < count; done += tiles_per_sum) {
            Partial partial;
            partial.clear();
            const int32_t end = count - done < tiles_per_sum ? count : done + tiles_per_sum;
            for (int32_t k = done; k < end; k += Lanes::batch)
                add_tiles(first_slot + k, end - k < Lanes::batch ? end - k : Lanes::batch, partial);
            add_up(partial);
        }
    }

  private:
    using Real = typename Lanes::Real;
    using Value = Number<Real>;
    using Coordinates = typename Lanes::Coordinates;

    static constexpr int stacks = detail::tile_rows / Lanes::stack;
    static constexpr int spans = Lanes::columns / Lanes::span;
    static constexpr int tiles_per_sum = 32;
    // A division keeps few of the CPU's units busy, so the others add an earlier tile's forces.
    static constexpr int lag = 3;
    // Leaving rows out takes longer than a cheap function does, and a GPU's thread would only wait.
    static constexpr bool skips = detail::is_costly<Function> && Lanes::batch > 1;

    // Holds all rows of one span of a tile's columns.
    struct Pairs {
        Value d[stacks][3];
        Value r2[stacks];     // This is the largest cutoff's square where there is no pair.
        Value forces[stacks]; // This is -u'(r) / r, and 0 where there is no pair.
        int64_t first_column;
        int level;
    };

    struct Partial {
        Value forces[stacks][3];
        Value energies[2];
        Value virial[6];

        NBOR_LANE_CODE void clear() {
            NBOR_LANE_UNROLL
            for (int k = 0; k < 3 * stacks; k++)
                forces[k / 3][k % 3] = 0;
            energies[0] = energies[1] = 0;
            NBOR_LANE_UNROLL
            for (int k = 0; k < 6; k++)
                virial[k] = 0;
        }
    };

    // Holds the tiles between the steps below. Only the `filled` stacks have a pair.
    struct Batch {
        Pairs pairs[Lanes::batch * spans];
        uint32_t filled[Lanes::batch * spans * stacks];
    };

    // The steps of one tile wait for each other for longer than a CPU looks ahead. So each step is
    // a loop of its own over a batch of tiles, whose turns overlap.
    NBOR_LANE_CODE void add_tiles(int64_t first_slot, int tiles, Partial &partial) {
        Batch batch;
        int count = 0, filled = 0;
        for (int tile = 0; tile < (Lanes::batch == 1 ? 1 : tiles); tile++) {
            const int64_t slot = first_slot + tile;
            if (in_.tiles.shifts && take_new_shift(in_.tiles.shifts + 3 * slot))
                load_rows();
            NBOR_LANE_UNROLL
            for (int span = 0; span < spans; span++) {
                const int before = filled;
                filled = measure(slot, span * Lanes::span, batch, count, filled);
                count += !skips || filled > before ? 1 : 0;
            }
        }
        for (int k = 0; skips && k < filled; k++)
            evaluate(batch.pairs[batch.filled[k] / stacks], batch.filled[k] % stacks, partial);
        int added = 0;
        for (int k = 0; !skips && k < count; k++) {
            NBOR_LANE_UNROLL
            for (int stack = 0; stack < stacks; stack++)
                evaluate(batch.pairs[k], stack, partial);
            if (Lanes::batch > lag && k >= lag)
                add_forces(batch.pairs[added++], partial);
        }
        for (int k = added; k < count; k++)
            add_forces(batch.pairs[k], partial);
        for (int k = 0; with_sums && k < count; k++)
            add_virial(batch.pairs[k], partial);
    }

    NBOR_LANE_CODE bool take_new_shift(const int32_t *next) {
        if (((next[0] ^ shift_[0]) | (next[1] ^ shift_[1]) | (next[2] ^ shift_[2])) == 0)
            return false;
        shift_[0] = next[0], shift_[1] = next[1], shift_[2] = next[2];
        return true;
    }

    // Moving the rows back by the shift spares moving each tile's columns.
    NBOR_LANE_CODE void load_rows() {
        double offset[3] = {0, 0, 0};
        in_.offset_of(shift_, offset);
        NBOR_LANE_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const auto back = in_.to_coordinate(offset[axis]);
            NBOR_LANE_UNROLL
            for (int k = 0; k < stacks; k++)
                rows_[k][axis] = lanes_.moved_back(
                    lanes_.of_rows(in_.coordinates + axis * places_ + row_of(k)), back);
        }
    }

    NBOR_LANE_CODE int64_t row_of(int stack) const { return first_row_ + stack * Lanes::stack; }

    NBOR_LANE_CODE Value of_columns(const Real *values, const Pairs &pairs) const {
        return Value::of(lanes_.of_columns(values + pairs.first_column));
    }

    NBOR_LANE_CODE Value look_up(int table, int stack, const Pairs &pairs) const {
        return Value::of(lanes_.look_up(in_.of_types + table * in_.table_size(), in_.type_count,
                                        in_.type_pitch, in_.types + row_of(stack),
                                        in_.types + pairs.first_column));
    }

    // Sets the batch's pairs of this number, and returns how many stacks are filled now.
    NBOR_LANE_CODE int measure(int64_t slot, int column, Batch &batch, int number,
                               int filled) const {
        Pairs &pairs = batch.pairs[number];
        const int32_t entry = in_.tiles.neighbors[slot];
        const uint32_t mask = in_.tiles.masks[slot];
        const int64_t first =
            int64_t{NBOR_ENTRY_INDEX(entry) - in_.index_base} * Lanes::columns + column;
        pairs.first_column = first;
        pairs.level = NBOR_ENTRY_LEVEL(entry);
        Coordinates at[3];
        NBOR_LANE_UNROLL
        for (int axis = 0; axis < 3; axis++)
            at[axis] = lanes_.of_columns(in_.coordinates + axis * places_ + first);
        NBOR_LANE_UNROLL
        for (int stack = 0; stack < stacks; stack++) {
            Value d[3];
            NBOR_LANE_UNROLL
            for (int axis = 0; axis < 3; axis++)
                pairs.d[stack][axis] = d[axis] =
                    Value::of(lanes_.between(rows_[stack][axis], at[axis]));
            Value r2 = fma(d[0], d[0], fma(d[1], d[1], d[2] * d[2]));
            if constexpr (Packed::is_mixed)
                r2 *= tick2_;
            Condition<Real> is_pair{
                lanes_.bits_of(mask, stack * Lanes::stack * Lanes::columns + column)};
            if constexpr (by_type || skips)
                is_pair =
                    is_pair & (r2 < (by_type ? look_up(Packed::tables, stack, pairs) : cutoff2_));
            else
                r2 = min(r2, cutoff2_);
            pairs.r2[stack] = select(is_pair, r2, cutoff2_);
            if constexpr (skips) {
                pairs.forces[stack] = 0;
                batch.filled[filled] = number * stacks + stack;
                filled += Math<Real>::any(is_pair.raw) ? 1 : 0;
            }
        }
        return filled;
    }

    NBOR_LANE_CODE void evaluate(Pairs &pairs, int stack, Partial &partial) const {
        Pair<Real, Packed::particles, Packed::tables> pair;
        pair.r2 = pairs.r2[stack];
        const Condition<Real> is_pair = pair.r2 < cutoff2_;
        pair.level = pairs.level;
        NBOR_LANE_UNROLL
        for (int k = 0; k < Packed::particles; k++) {
            pair.i[k] = Value::of(lanes_.of_rows(in_.of_particles + k * places_ + row_of(stack)));
            pair.j[k] = of_columns(in_.of_particles + k * places_, pairs);
        }
        NBOR_LANE_UNROLL
        for (int k = 0; k < Packed::tables; k++)
            pair.types[k] = look_up(k, stack, pairs);
        const Interaction<Value> found = function_(pair);
        pairs.forces[stack] = only_if(is_pair, found.force_over_r);
        if constexpr (with_sums) {
            const Value weight = of_columns(in_.place_weights, pairs);
            Value(&energies)[2] = partial.energies;
            energies[0] = fma(weight, only_if(is_pair, found.energy), energies[0]);
            energies[1] = fma(weight, only_if(is_pair, found.second_energy), energies[1]);
        }
    }

    static NBOR_LANE_CODE Value only_if(Condition<Real> is_pair, Value value) {
        return Value::of(Math<Real>::only_if(is_pair.raw, value.raw));
    }

    NBOR_LANE_CODE void add_forces(const Pairs &pairs, Partial &partial) const {
        const int64_t first = pairs.first_column;
        NBOR_LANE_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            Value reaction;
            NBOR_LANE_UNROLL
            for (int stack = 0; stack < stacks; stack++) {
                const Value force = pairs.forces[stack] * pairs.d[stack][axis];
                partial.forces[stack][axis] += force;
                reaction = stack == 0 ? force : reaction + force;
            }
            if (in_.reacts)
                lanes_.add_to_columns(forces_ + axis * places_ + first, reaction.raw);
        }
        lanes_.note_columns(first);
    }

    NBOR_LANE_CODE void add_virial(const Pairs &pairs, Partial &partial) const {
        NBOR_LANE_UNROLL
        for (int stack = 0; stack < stacks; stack++) {
            const Value(&ticks)[3] = pairs.d[stack];
            const Value unit = 1 / Packed::virial_ticks;
            const Value d[] = {unit * ticks[0], unit * ticks[1], unit * ticks[2]};
            const Value force = of_columns(in_.place_weights, pairs) * pairs.forces[stack];
            NBOR_LANE_UNROLL
            for (int k = 0; k < 6; k++) {
                const int a = k < 3 ? k : k / 5, b = k < 3 ? k : 1 + k / 4;
                partial.virial[k] = fma(force * d[a], d[b], partial.virial[k]);
            }
        }
    }

    NBOR_LANE_CODE void add_up(const Partial &partial) const {
        NBOR_LANE_UNROLL
        for (int k = 0; k < 3 * stacks; k++)
            lanes_.subtract_from_rows(forces_ + k % 3 * places_ + row_of(k / 3),
                                      partial.forces[k / 3][k % 3].raw);
        if constexpr (with_sums) {
            sums_.energy += lanes_.sum_of(partial.energies[0].raw);
            sums_.second_energy += lanes_.sum_of(partial.energies[1].raw);
            NBOR_LANE_UNROLL
            for (int k = 0; k < 6; k++)
                sums_.virial[k] += lanes_.sum_of(partial.virial[k].raw);
        }
    }

    const Lanes &lanes_;
    const Packed &in_;
    const Function &function_;
    double *const forces_;
    Sums &sums_;
    const int64_t places_, first_row_;
    const Value tick2_ = in_.tick * in_.tick, cutoff2_ = in_.cutoff2;
    int32_t shift_[3] = {0, 0, 0};
    Coordinates rows_[stacks][3]; // These are moved back by the shift.
};
