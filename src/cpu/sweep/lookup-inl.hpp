// Flags the candidates that a row excludes, at one look-up for each exclusion. kernels.cpp includes
// this file once per instruction set.
//
// A key times an odd number is as good as the key. The top bits of that product choose a bucket,
// whose word holds the other bits, the candidate's number, and a bit for a chain of
// further candidates. One load thus finds a candidate and checks its key. Candidates with the same
// tag, such as a particle's images, are twins, and only the first is in the table.

// A candidate's flags are a byte: its sign if it is dropped, or else the marks of its entry.
struct Flags {
    static constexpr int8_t drops = INT8_MIN;
    static constexpr int shift = 25; // This moves the flags to an entry's top three bits.

    HWY_INLINE static Ints at(const int8_t *flags) {
        return hn::PromoteTo(ints, hn::LoadU(hn::Rebind<int8_t, IntTag>{}, flags));
    }
    HWY_INLINE static Ints marks_at(const int8_t *flags) { return shifted_up(at(flags), shift); }

    HWY_INLINE static int8_t of_marks(uint32_t marks) {
        return static_cast<int8_t>(marks >> shift);
    }

    HWY_INLINE static int8_t of_level(const Rule &rule, int32_t level) {
        return rule.exclusion_actions[level - 1] == NBOR_DROP
                   ? drops
                   : of_marks(rule.marks_of_level(level));
    }

    // Returns a level with these flags, or 0 if they change nothing.
    HWY_INLINE static int32_t level_with(const Rule &rule, int8_t flags) {
        return flags == 0 ? 0 : flags == of_level(rule, 1) ? 1 : flags == of_level(rule, 2) ? 2 : 3;
    }
};

// The rows lie in the caller's order, so the hardware cannot predict them.
HWY_INLINE void prefetch_exclusions(const Input &input, std::span<const int32_t> rows) {
    for (const int32_t i : rows) {
        const Excluded row = i < input.owned ? input.exclusions.of(i) : Excluded{};
        const int64_t count = smaller<int64_t>(row.count, 64);
        for (int64_t k = 0; k < count; k += 8) {
            hwy::Prefetch(row.tags.data + k * row.tags.bytes);
            if (row.levels)
                hwy::Prefetch(row.levels + k);
        }
    }
}

class ExclusionLookup {
  public:
    HWY_INLINE ExclusionLookup(Gatherer &gatherer, const Gathered &group)
        : view_(gatherer.view), all_(gatherer.candidates), store_(gatherer.candidates.lookup),
          group_(group),
          // Without exclusions, one row of zeros serves all members.
          pitch_(view_.input.exclusions ? round_up(group.count + 1, lanes) : 0) {}

    // Rows are flagged ahead, many at once, so that their long chains of loads overlap.
    HWY_INLINE int8_t *flags_of(int32_t member) {
        if (HWY_UNLIKELY(member < first_member_ || member >= end_member_))
            flag_from(member);
        return store_.flags + 1 + (member - first_member_) * pitch_;
    }

    // The last member that was asked for and those before this one have their flags, a pitch apart.
    HWY_INLINE int32_t end_of_flagged() const { return end_member_; }
    HWY_INLINE int64_t pitch() const { return pitch_; }

  private:
    HWY_NOINLINE void flag_from(int32_t member) {
        const int64_t fitting = pitch_ > 0 ? store_.flag_bytes / pitch_ : group_.members;
        first_member_ = member;
        end_member_ = static_cast<int32_t>(smaller<int64_t>(group_.members, member + fitting));
        std::fill_n(store_.flags,
                    larger((end_member_ - member) * pitch_, int64_t{group_.count}) + lanes + 1, 0);
        if (pitch_ == 0)
            return;

        const Exclusions exclusions = view_.input.exclusions;
        const Shift actions = view_.rule.exclusion_actions;
        const int32_t owned = view_.input.owned;
        const int32_t base = view_.input.index_base;
        JoinedExclusions joined;
        joined.read_from(exclusions, owned);
        int64_t count = 0;
        int32_t start = 0;
        for (const int32_t entry : std::span(all_.entries + member, all_.entries + end_member_)) {
            if (entry - base >= owned)
                break;
            const Excluded row = Screen::acting(exclusions.of(entry - base), actions);
            if (HWY_UNLIKELY(count + row.count > JoinedExclusions::capacity))
                flag(joined, std::exchange(count, 0));
            if (HWY_UNLIKELY(row.count > JoinedExclusions::capacity)) {
                flag_long_row(joined, row, start);
            } else {
                joined.put(row, count, start);
                count += row.count;
            }
            start += static_cast<int32_t>(pitch_);
        }
        flag(joined, count);
    }

    HWY_NOINLINE void flag_long_row(JoinedExclusions &joined, const Excluded row, int32_t start) {
        for (int64_t end = row.count; end > 0; end -= JoinedExclusions::capacity) {
            const Excluded part =
                row.part(larger<int64_t>(end - JoinedExclusions::capacity, 0), end);
            joined.put(part, 0, start);
            flag(joined, part.count);
        }
    }

    // Goes backward, so that the first level holds if a tag is named twice.
    HWY_NOINLINE void flag(JoinedExclusions &joined, int64_t count) {
        if (count == 0)
            return;
        if (!std::exchange(has_table_, true))
            fill_table();
        count = look_up(joined, count);
        int8_t *const flags = store_.flags;
        if (HWY_UNLIKELY(has_twins_)) {
            for (int64_t k = count - 1; k >= 0; k--)
                for (int32_t n = joined.keys[k] - joined.owners[k]; n != 0; n = store_.twins[n])
                    flags[joined.owners[k] + n] = static_cast<int8_t>(joined.levels[k]);
            return;
        }
#pragma GCC unroll 4
        for (int64_t k = count - 1; k >= 0; k--)
            flags[joined.keys[k]] = static_cast<int8_t>(joined.levels[k]);
    }

    // Keeps the exclusions that name a candidate, and returns their number. Each key becomes the
    // position of its flags, and each level those flags.
    HWY_INLINE int64_t look_up(JoinedExclusions &joined, int64_t count) const {
        joined.end_at(count);
        const LookupStore store = store_;
        const bool is_wide = is_wide_;
        const bool has_twins = has_twins_;
        const Ints one = hn::Set(ints, 1);
        const Ints low_bits = word_in_all_lanes((1U << store.bits) - 1);
        const Ints before = hn::Set(ints, before_);
        const Ints flags[] = {hn::Set(ints, Flags::of_level(view_.rule, 1)),
                              hn::Set(ints, Flags::of_level(view_.rule, 2)),
                              hn::Set(ints, Flags::of_level(view_.rule, 3))};
        // The heads have a loop of their own, so that no branch waits for a gather.
        HWY_ALIGN JoinedExclusions::Array heads;
        for (int64_t k = 0; k < count; k += lanes) {
            const Ints product =
                times(hn::Load(ints, joined.keys + k), word_in_all_lanes(golden_word));
            hn::Store(shifted_up(product, store.bits), ints, joined.keys + k);
            hn::Store(hn::GatherIndex(ints, store.heads, shifted_down(product, 32 - store.bits)),
                      ints, heads + k);
        }
        int64_t kept = 0;
        for (int64_t k = 0; k < count; k += lanes) {
            const Ints rest = hn::Load(ints, joined.keys + k);
            Ints word = hn::Load(ints, heads + k);
            Ints found = hn::Zero(ints);
            while (true) {
                const Ints number = hn::Max(
                    hn::Sub(hn::ShiftRight<1>(hn::And(word, low_bits)), before), hn::Zero(ints));
                const Ints high =
                    is_wide ? hn::GatherIndex(ints, store.highs, number) : hn::Zero(ints);
                const Mask matches = hn::And(hn::Eq(hn::AndNot(low_bits, word), rest),
                                             hn::Eq(high, hn::Load(ints, joined.highs + k)));
                found = hn::Add(found, hn::IfThenElseZero(matches, number));
                const Ints chained =
                    hn::IfThenElseZero(hn::AndNot(matches, hn::TestBit(word, one)), number);
                if (HWY_LIKELY(hn::AllTrue(ints, hn::Eq(chained, hn::Zero(ints)))))
                    break;
                word = hn::GatherIndex(ints, store.next, chained);
            }
            const Packing named(hn::And(hn::Gt(found, hn::Zero(ints)), lanes_below(count - k)));
            const Ints owners = hn::Load(ints, joined.owners + k);
            const Ints level = hn::Load(ints, joined.levels + k);
            store_packed(named, hn::Add(owners, found), joined.keys + kept);
            store_packed(
                named,
                hn::IfThenElse(hn::Eq(level, one), flags[0],
                               hn::IfThenElse(hn::Eq(level, hn::Set(ints, 2)), flags[1], flags[2])),
                joined.levels + kept);
            if (has_twins)
                store_packed(named, owners, joined.owners + kept);
            kept += named.count;
        }
        return kept;
    }

    HWY_NOINLINE void fill_table() {
        const int32_t count = group_.count;
        if (const int bits = LookupStore::bits_for(count);
            bits > store_.bits ||
            int64_t{store_.numbered} + count + lanes >= int64_t{1} << (store_.bits - 1)) {
            store_.bits = larger(bits, store_.bits);
            store_.numbered = 0;
            std::fill_n(store_.heads, int64_t{1} << store_.bits, 0);
        }
        before_ = std::exchange(store_.numbered, store_.numbered + count);
        const LookupStore store = store_;
        const int32_t *const keys = load_keys();
        Ints numbers = hn::ShiftLeft<1>(hn::Iota(ints, before_ + 1));
        for (int32_t k = 0; k < count; k += lanes) {
            const Ints product = times(hn::Load(ints, keys + k), word_in_all_lanes(golden_word));
            hn::Store(shifted_down(product, 32 - store.bits), ints, store.buckets + k);
            hn::StoreU(hn::Or(shifted_up(product, store.bits), numbers), ints, store.next + k + 1);
            numbers = plus(numbers, hn::Set(ints, 2 * lanes));
        }
        store.next[0] = store.highs[0] = 0;
        const int32_t low_bits = INT32_MAX >> (31 - store.bits);
        const int32_t last_stale = 2 * before_ + 1;
#pragma GCC unroll 4
        for (int64_t k = group_.first_source(); k < count; k++)
            if (int32_t &head = store.heads[store.buckets[k]];
                HWY_LIKELY((head & low_bits) <= last_stale))
                head = store.next[k + 1];
            else
                chain(head, static_cast<int32_t>(k + 1));
    }

    // Until now the candidate's own word has waited in `next`.
    HWY_NOINLINE void chain(int32_t &head, int32_t number) {
        const int32_t own = store_.next[number];
        const int32_t low_bits = INT32_MAX >> (31 - store_.bits);
        for (int32_t word = head; word != 0;) {
            const int32_t other = ((word & low_bits) >> 1) - before_;
            if (((word ^ own) & ~low_bits) == 0 &&
                (!is_wide_ || store_.highs[other] == store_.highs[number])) {
                if (!std::exchange(has_twins_, true))
                    std::fill_n(store_.twins, group_.count + 1, 0);
                store_.twins[number] = std::exchange(store_.twins[other], number);
                return;
            }
            word = word & 1 ? store_.next[other] : 0;
        }
        store_.next[number] = std::exchange(head, own | 1);
    }

    // Returns the candidates' keys, and stores their high words if tags have any.
    HWY_INLINE const int32_t *load_keys() {
        const Column tags = view_.sources.tags;
        const int32_t *const entries = all_.entries;
        int32_t *const keys = store_.buckets;
        const int32_t base = view_.sources.index_base;
        const int32_t count = group_.count;
        if (!tags)
            return entries;
        const int32_t first = group_.first_source();
        std::fill_n(keys, first, 0);
        uint64_t any_high = 0;
        if (tags.bytes == 4)
            for (int64_t k = first; k < count; k++)
                keys[k] = tags.at<int32_t>(entries[k] - base);
        else
            for (int64_t k = first; k < count; k++) {
                const auto tag = tags.at<uint64_t>(entries[k] - base);
                keys[k] = static_cast<int32_t>(tag);
                any_high |= tag;
            }
        is_wide_ = any_high > INT32_MAX;
        for (int64_t k = first; is_wide_ && k < count; k++) {
            const TagKey wide = TagKey::of(tags.at<int64_t>(entries[k] - base));
            keys[k] = static_cast<int32_t>(wide.key);
            store_.highs[k + 1] = static_cast<int32_t>(wide.high);
        }
        return keys;
    }

    const SearchView &view_;
    const Candidates &all_;
    LookupStore &store_;
    const Gathered &group_;
    const int64_t pitch_;                       // The rows of flags are this far apart.
    int32_t first_member_ = 0, end_member_ = 0; // These members have rows of flags.
    int32_t before_ = 0;                        // The group's numbers start after this one.
    bool has_table_ = false;
    bool is_wide_ = false; // The candidates' tags may have high words.
    bool has_twins_ = false;
};
