// Reads exclusions a vector at a time, and sums them as lib/ingest/exclusion_sums.hpp does.
// kernels.cpp includes this file once per instruction set.

using WordTag = hn::RebindToUnsigned<IntTag>;
inline constexpr WordTag words;

// These four take the lanes as unsigned.
HWY_INLINE Ints times(Ints values, Ints factors) {
    return hn::BitCast(ints, hn::Mul(hn::BitCast(words, values), hn::BitCast(words, factors)));
}
HWY_INLINE Ints plus(Ints values, Ints others) {
    return hn::BitCast(ints, hn::Add(hn::BitCast(words, values), hn::BitCast(words, others)));
}
HWY_INLINE Ints shifted_down(Ints values, int bits) {
    return hn::BitCast(ints, hn::ShiftRightSame(hn::BitCast(words, values), bits));
}

HWY_INLINE Ints shifted_up(Ints values, int bits) {
    return hn::BitCast(ints, hn::ShiftLeftSame(hn::BitCast(words, values), bits));
}

HWY_INLINE Ints word_in_all_lanes(uint32_t word) {
    return hn::Set(ints, static_cast<int32_t>(word));
}

// Joins rows of exclusions end to end, as the parts of a TagKey and a level, so that short rows
// fill vectors too.
class JoinedExclusions {
  public:
    static constexpr int32_t capacity = 2048;

    HWY_INLINE void read_from(const Exclusions &all, int32_t owned) {
        const Excluded last = all.of(owned - 1);
        end_ = last.tags.data + last.count * last.tags.bytes;
    }

    // Puts a row at this position, with a word for its owner. Returns whether some level is lower
    // than the one before it.
    HWY_INLINE bool put(const Excluded &row, int64_t position, int32_t owner) {
        const int32_t bytes = row.tags.bytes;
        if (HWY_UNLIKELY(end_ - row.tags.data < (row.count + lanes) * bytes))
            return put_singly(row, position, owner);
        Ints falls = hn::Zero(ints);
        for (int64_t k = 0; k < row.count; k += lanes) {
            hn::StoreU(hn::Set(ints, owner), ints, owners + position + k);
            put_tags(row.tags.data + k * bytes, bytes, position + k);
            if (!row.levels) {
                hn::StoreU(levels_at(row, k), ints, levels + position + k);
                continue;
            }
            const Ints own = hn::LoadU(ints, row.levels + k);
            hn::StoreU(own, ints, levels + position + k);
            const Mask fell = hn::Lt(hn::LoadU(ints, row.levels + k + 1), own);
            falls =
                hn::Or(falls, hn::VecFromMask(ints, hn::And(fell, lanes_below(row.count - k - 1))));
        }
        return !hn::AllFalse(ints, hn::MaskFromVec(falls));
    }

    // Fills the last vector with tags of level 0.
    HWY_INLINE void end_at(int64_t position) {
        for (int32_t *array : {keys, highs, levels, owners})
            hn::StoreU(hn::Zero(ints), ints, array + position);
    }

    using Array = int32_t[capacity + max_lanes];
    HWY_ALIGN Array keys, highs, levels, owners;

  private:
    // Vectors must not be loaded past the end of the caller's arrays.
    HWY_NOINLINE bool put_singly(const Excluded row, int64_t position, int32_t owner) {
        std::fill_n(owners + position, row.count, owner);
        for (int64_t k = 0; k < row.count; k++) {
            put_tag(row.tags.integer(k), position + k);
            levels[position + k] = row.level(k);
        }
        return !std::is_sorted(levels + position, levels + position + row.count);
    }

    HWY_INLINE void put_tag(int64_t tag, int64_t position) {
        keys[position] = static_cast<int32_t>(TagKey::of(tag).key);
        highs[position] = static_cast<int32_t>(TagKey::of(tag).high);
    }

    HWY_INLINE void put_tags(const char *tags, int32_t bytes, int64_t position) {
#if HWY_TARGET == HWY_SCALAR
        put_tag(Column{tags, 0, bytes}.integer(0), position);
#else
        constexpr hn::Repartition<uint8_t, IntTag> octets;
        const auto *const from = reinterpret_cast<const uint8_t *>(tags);
        Ints key = hn::BitCast(ints, hn::LoadU(octets, from));
        Ints high = hn::Zero(ints);
        if (bytes == 8) {
            const Ints second = hn::BitCast(ints, hn::LoadU(octets, from + sizeof key));
            const Ints low = hn::ConcatEven(ints, second, key);
            high = plus(hn::ConcatOdd(ints, second, key), shifted_down(low, 31));
            key = plus(low, times(high, word_in_all_lanes(golden_word)));
        }
        hn::StoreU(key, ints, keys + position);
        hn::StoreU(high, ints, highs + position);
#endif
    }

    HWY_INLINE static Ints levels_at(const Excluded &row, int64_t k) {
        return hn::Add(hn::Set(ints, 3),
                       hn::Add(hn::VecFromMask(ints, lanes_below(row.level_2_begin - k)),
                               hn::VecFromMask(ints, lanes_below(row.level_3_begin - k))));
    }

    const char *end_;
};

HWY_INLINE Ints hashes_of_keys(Ints keys) {
    const Ints word = times(keys, word_in_all_lanes(golden_word));
    return hn::Or(times(hn::Xor(word, shifted_down(word, 15)), word_in_all_lanes(mixing_word)),
                  hn::Set(ints, 1));
}

// Returns those of the `wanted` lanes whose hashes are in the table.
HWY_INLINE Mask are_in(const TagTable &table, Ints keys, Ints hashes, Mask wanted) {
    Ints buckets =
        plus(keys, times(shifted_down(keys, table.bits), word_in_all_lanes(golden_word)));
    Ints absent = hn::Zero(ints);
    for (Mask open = wanted;; buckets = plus(buckets, word_in_all_lanes(table.step()))) {
        const Ints values =
            hn::GatherIndex(ints, table.buckets, hn::And(buckets, word_in_all_lanes(table.mask())));
        const Mask is_empty = hn::Eq(values, hn::Set(ints, TagTable::empty));
        absent = hn::Or(absent, hn::VecFromMask(ints, hn::And(open, is_empty)));
        open = hn::AndNot(hn::Or(is_empty, hn::Eq(values, hashes)), open);
        if (hn::AllFalse(ints, open))
            return hn::AndNot(hn::MaskFromVec(absent), wanted);
    }
}

HWY_INLINE bool repeats_a_key(const int32_t *keys, int32_t count) {
    Ints equal = hn::Zero(ints); // Each lane subtracts 1 for each key that equals its own.
    for (int32_t first = 0; first < count; first += lanes) {
        const Ints own = hn::LoadU(ints, keys + first);
        Ints found = hn::Zero(ints);
#pragma GCC unroll 4
        for (int32_t k = first; k < count; k++)
            found = hn::Add(found, hn::VecFromMask(ints, hn::Eq(own, hn::Set(ints, keys[k]))));
        equal = hn::Add(equal, hn::IfThenElseZero(lanes_below(count - first), found));
    }
    return -hn::GetLane(hn::SumOfLanes(ints, equal)) > count;
}

// Each owner is the key of the exclusion's own particle.
HWY_INLINE uint32_t sum_joined(const SumExclusions &stage, JoinedExclusions &joined,
                               int64_t count) {
    joined.end_at(count);
    Ints sums = hn::Zero(ints);
    for (int64_t k = 0; k < count; k += lanes) {
        const Ints keys = hn::Load(ints, joined.keys + k);
        const Ints levels = hn::Load(ints, joined.levels + k);
        const Ints hashes = hashes_of_keys(keys);
        const Ints own = hashes_of_keys(hn::Load(ints, joined.owners + k));
        const Mask real = hn::Gt(levels, hn::Zero(ints));
        const Mask counted = stage.skips_absent ? are_in(stage, keys, hashes, real) : real;
        const Ints sides = hn::Sub(hn::VecFromMask(ints, hn::Lt(hashes, own)),
                                   hn::VecFromMask(ints, hn::Gt(hashes, own)));
        const Ints weights = hn::Add(hn::Add(levels, levels), hn::Set(ints, 1));
        sums = plus(sums,
                    hn::IfThenElseZero(counted, times(times(hashes, own), times(sides, weights))));
    }
    // This sum wraps around. With AVX-512, SumOfLanes would add its last two numbers as signed.
    HWY_ALIGN uint32_t each[lanes];
    hn::Store(hn::BitCast(words, sums), words, each);
    return std::reduce(each, each + lanes);
}

void sum_exclusions(const SumExclusions &given, int64_t begin, int64_t end, Balance &total) {
    constexpr int64_t most_compared = 128;
    const SumExclusions stage = given;
    JoinedExclusions joined;
    joined.read_from(stage.exclusions, stage.owned);
    int64_t count = 0;
    for (int64_t i = begin; i < end; i++) {
        const Excluded row = stage.exclusions.of(i);
        if (count + row.count > JoinedExclusions::capacity)
            total.sum += sum_joined(stage, joined, std::exchange(count, 0));
        // Levels hold as they are given if they never fall, or if no tag is named twice.
        if (HWY_UNLIKELY(row.count > JoinedExclusions::capacity ||
                         (joined.put(row, count, static_cast<int32_t>(stage.key_of_particle(i))) &&
                          (row.count > most_compared ||
                           repeats_a_key(joined.keys + count, static_cast<int32_t>(row.count)))))) {
            given(i, total);
            continue;
        }
        for (int64_t k = count; stage.own.systems && k < count + row.count; k++)
            joined.keys[k] = wrapping_sum(
                joined.keys[k], static_cast<int32_t>(TagTable::key_offset(stage.own.systems[i])));
        count += row.count;
    }
    total.sum += sum_joined(stage, joined, count);
}
