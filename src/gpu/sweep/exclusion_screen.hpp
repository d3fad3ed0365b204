// Finds the candidates of a word that each lane's row excludes, at two shuffles for each exclusion.
//
// Lane k holds two masks: the candidates whose tags' hashes have k as their first digit, and those
// that have it as their second. A tag can only belong to the candidates in both of its masks.
#pragma once

#include "lib/rule/screen.hpp"
#include "lib/rule/tag_keys.hpp"
#include "lib/search/view.hpp"
#include "src/gpu/sweep/staging.hpp"

namespace nbor::gpu {

// Holds a level from 0 to 3 for each candidate of a word, in two binary digits.
template <class Mask>
struct Levels {
    Mask ones = 0, twos = 0;

    NBOR_KERNEL_CODE Mask any() const { return ones | twos; }
    NBOR_KERNEL_CODE Mask at(int32_t level) const {
        return (level & 1 ? ones : ~ones) & (level & 2 ? twos : ~twos);
    }
    NBOR_KERNEL_CODE int32_t of(int k) const {
        return static_cast<int32_t>((ones >> k & 1) + 2 * (twos >> k & 1));
    }

    // The first level that a candidate gets holds.
    NBOR_KERNEL_CODE void add(Mask candidates, int32_t level) {
        candidates &= ~any();
        ones |= level & 1 ? candidates : 0;
        twos |= level & 2 ? candidates : 0;
    }
    NBOR_KERNEL_CODE void remove(Mask candidates) {
        ones &= ~candidates;
        twos &= ~candidates;
    }
};

template <class Runtime>
class ExclusionScreen {
  public:
    static constexpr int width = Runtime::width;
    using Mask = typename Runtime::Mask;

    NBOR_KERNEL_CODE ExclusionScreen(const SearchView &view, const CandidateWord &word,
                                     const Warp<Runtime> &warp)
        : view_(view), warp_(warp), own_(TagKey::of(view.sources.tag(word.particles[warp.lane]))) {
        const Column &rows = view.input.exclusions.rows;
        is_narrow_ = !warp.any(own_.high != 0) && rows.address_bits() % 4 == 0;
        const uint32_t hash = own_.key * golden_word;
        const int32_t lane = unhoisted(warp.lane);
        NBOR_UNROLLED
        for (int bit = 0; bit < digit_bits; bit++) {
            const Mask flip = lane >> bit & 1 ? 0 : ~Mask{0};
            by_first_ &= warp.ballot(first_digit(hash) >> bit & 1) ^ flip;
            by_second_ &= warp.ballot(second_digit(hash) >> bit & 1) ^ flip;
        }
    }

    // Returns the levels of the `open` candidates.
    NBOR_KERNEL_CODE Levels<Mask> levels(int32_t i, Mask open) const {
        const Excluded row = open != 0 ? row_of(i) : Excluded{};
        Levels<Mask> found;
        const bool is_long = row.count > longest_own_row;
        const auto count = static_cast<int32_t>(is_long ? 0 : row.count);
        const int32_t most = warp_.largest(count);
        NBOR_ROLLED
        for (int32_t first = 0; first < most; first += 32)
            for (uint32_t suspects = suspects_among(row.tags, first, count, most, open);
                 warp_.any(suspects != 0); suspects &= suspects - 1) {
                const int32_t k =
                    first + (suspects != 0 ? highest_bit32(suspects & (0 - suspects)) : 0);
                const Mask named = named_by(row, k, suspects != 0 ? open : 0);
                if (named != 0)
                    found.add(named, row.level(k));
            }
        for (Mask lanes = warp_.ballot(is_long); lanes != 0;)
            share_long_row(warp_.take_highest(lanes), i, open, found);
        return found;
    }

  private:
    static constexpr int digit_bits = width == 32 ? 5 : 6;
    static constexpr int64_t longest_own_row = 512;

    NBOR_KERNEL_CODE static int first_digit(uint32_t hash) { return hash >> (32 - digit_bits); }
    NBOR_KERNEL_CODE static int second_digit(uint32_t hash) {
        return hash >> (32 - 2 * digit_bits) & (width - 1);
    }

    NBOR_KERNEL_CODE Excluded row_of(int32_t i) const {
        const Input &input = view_.input;
        return i < input.owned
                   ? Screen::acting(input.exclusions.of(i), view_.rule.exclusion_actions)
                   : Excluded{};
    }

    NBOR_KERNEL_CODE Mask may_have(uint32_t key) const {
        const uint32_t hash = key * golden_word;
        return warp_.shuffle(by_first_, first_digit(hash)) &
               warp_.shuffle(by_second_, second_digit(hash));
    }

    // Returns a bit for each of up to 32 exclusions from `first` on that may name an open
    // candidate.
    NBOR_KERNEL_CODE uint32_t suspects_among(const Column &tags, int32_t first, int32_t count,
                                             int32_t most, Mask open) const {
        const int32_t last = smaller(most - first, 32) - 1;
        const int32_t own = clamped(count - first, 0, 32);
        uint32_t bits = 0;
        const auto note = [&](uint32_t key) NBOR_INLINE_LAMBDA {
            bits = 2 * bits + ((may_have(key) & open) != 0 ? 1 : 0);
        };
        if (is_narrow_) {
            // A lane whose row has ended reads some other exclusion, which spares it a branch.
            const char *const row =
                own > 0 ? tags.data + first * tags.stride : view_.input.exclusions.rows.data;
            const auto bytes = static_cast<uint32_t>(view_.input.exclusions.rows.bytes);
            const auto key_at = [&](int32_t k) NBOR_INLINE_LAMBDA {
                const auto number = static_cast<uint32_t>(smaller(k, larger(own - 1, 0)));
                return *reinterpret_cast<const uint32_t *>(row + uint64_t{number} * bytes);
            };
            NBOR_ROLLED
            for (int32_t k = last | 1; k > 0; k -= 2) {
                const uint32_t keys[] = {key_at(k), key_at(k - 1)};
                note(keys[0]);
                note(keys[1]);
            }
        } else {
            NBOR_ROLLED
            for (int32_t k = last; k >= 0; k--)
                note(k < own ? TagKey::of(tags.integer(first + k)).key : 0);
        }
        return own == 32 ? bits : bits & ((1U << own) - 1);
    }

    // Returns the open candidates that exclusion k names. Without any open one, it is not read.
    NBOR_KERNEL_CODE Mask named_by(const Excluded &row, int64_t k, Mask open) const {
        const TagKey tag = TagKey::of(open != 0 ? row.tags.integer(k) : 0);
        Mask named = 0;
        Mask left = may_have(tag.key) & open;
        do {
            Mask rest = left | 1;
            const int bit = warp_.take_highest(rest);
            const TagKey other = warp_.shuffle(own_, bit);
            const Mask chosen = left & Mask{1} << bit;
            named |= other.key == tag.key && other.high == tag.high ? chosen : 0;
            left ^= chosen;
        } while (warp_.any(left != 0));
        return named;
    }

    // All lanes search the row of the lane `owner`.
    NBOR_KERNEL_CODE void share_long_row(int owner, int32_t i, Mask open,
                                         Levels<Mask> &found) const {
        const Excluded row = row_of(warp_.shuffle(i, owner));
        open = warp_.shuffle(open, owner);
        NBOR_ROLLED
        for (int64_t first = 0; first < row.count; first += width) {
            const int64_t k = first + unhoisted(warp_.lane);
            const Mask named = named_by(row, k, k < row.count ? open : 0);
            for (Mask lanes = warp_.ballot(named != 0); lanes != 0; lanes &= lanes - 1) {
                const int finder = lowest_bit(lanes);
                const Mask candidates = warp_.shuffle(named, finder);
                if (warp_.lane == owner)
                    found.add(candidates, row.level(first + finder));
            }
        }
    }

    const SearchView &view_;
    const Warp<Runtime> &warp_;
    const TagKey own_; // This is the tag of the lane's candidate.
    bool is_narrow_;   // The low word of an exclusion can be loaded, and serves as its key.
    Mask by_first_ = ~Mask{0};
    Mask by_second_ = ~Mask{0};
};

} // namespace nbor::gpu
