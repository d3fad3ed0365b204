// The hot loop: one lane's row against a word of candidates, in float. With m the member and c the
// candidate, d2 = |c|^2 - 2 m.c + |m|^2 takes three multiply-adds. A fourth adds what is constant
// and scales d2 - r2 so that the rounding band lies inside (-2, 2). The result's first two bits
// then say "inside" and "outside the band", and one shift keeps both.
#pragma once

#include "lib/rule/screen.hpp"
#include "lib/search/view.hpp"
#include "src/gpu/sweep/staging.hpp"

namespace nbor::gpu {

// Each mask has a bit for each candidate of a word.
template <class Mask>
struct Screened {
    Mask inside;
    Mask doubtful; // For these candidates, `inside` means nothing.
};

// Shifts the top bits of `word` into `bits` from below.
template <int count>
NBOR_KERNEL_CODE uint32_t with_top_bits(uint32_t bits, uint32_t word) {
#if defined(__CUDA_ARCH__)
    return __funnelshift_l(word, bits, count);
#else
    return bits << count | word >> (32 - count);
#endif
}

// Holds one number for each candidate of a word, which every lane reads.
template <int width>
struct alignas(16) WordValues {
    int32_t values[width];

    template <class Runtime>
    NBOR_KERNEL_CODE void share(int32_t own, const Warp<Runtime> &warp) {
        warp.sync();
        values[warp.lane] = own;
        warp.sync();
    }
};

// Without `general`, the cutoff is uniform.
template <class Runtime, bool general>
class DistanceScreen {
  public:
    static constexpr int width = Runtime::width;
    using Mask = typename Runtime::Mask;

    // For a lane without a member, every candidate is infinitely far away.
    NBOR_KERNEL_CODE DistanceScreen(const SearchView &view, const Tiling &tiling,
                                    const Particle &own, bool is_member)
        : view_(view), tiling_(tiling), pull_{-2 * own.at.x, -2 * own.at.y, -2 * own.at.z} {
        const CutoffKind kind = general ? view.rule.kind : CutoffKind::uniform;
        if (kind != CutoffKind::uniform)
            own_trait_ = trait_of(view.input, own.index);
        const float r2 = kind == CutoffKind::uniform ? largest_r2()
                         : kind == CutoffKind::own   ? squared(bits_as<float>(own_trait_))
                                                     : 0;
        const Offset at = own.at;
        constant_ =
            is_member ? fmaf(at.x, at.x, fmaf(at.y, at.y, fmaf(at.z, at.z, -r2))) : INFINITY;
    }

    template <class Scratch>
    NBOR_KERNEL_CODE Screened<Mask> operator()(const CandidateWord &word, float band,
                                               Scratch &scratch, const Warp<Runtime> &warp) const {
        if constexpr (general)
            if (view_.rule.kind != CutoffKind::uniform && view_.rule.kind != CutoffKind::own &&
                !take_r2_into(word, warp))
                return sweep_by_traits(word, band, scratch.values, warp);
        return sweep(word, band, [](float sum, int) NBOR_INLINE_LAMBDA { return sum; });
    }

  private:
    // Where all rows have one type, each lane takes its candidate's r2 off the staged length, and
    // the plain sweep serves. Returns whether it has.
    NBOR_KERNEL_CODE bool take_r2_into(const CandidateWord &word, const Warp<Runtime> &warp) const {
        const Rule &rule = view_.rule;
        if (rule.kind != CutoffKind::by_type || warp.any(own_trait_ != warp.shuffle(own_trait_, 0)))
            return false;
        const int32_t type = view_.sources.type(word.particles[warp.lane]);
        float &length2 = word.points[warp.lane].length2;
        length2 =
            fmaf(-largest_r2(), rule.type_fractions[own_trait_ * rule.type_count + type], length2);
        warp.sync();
        return true;
    }

    NBOR_KERNEL_CODE Screened<Mask> sweep_by_traits(const CandidateWord &word, float band,
                                                    WordValues<width> &traits,
                                                    const Warp<Runtime> &warp) const {
        const CutoffKind kind = view_.rule.kind;
        // A staged extent is the size unless that is negative, as only added sizes can be.
        traits.share(word.extents && kind == CutoffKind::max
                         ? bits_as<int32_t>(word.extents[warp.lane])
                         : trait_of(view_.sources, word.particles[warp.lane]),
                     warp);
        const auto own = bits_as<float>(own_trait_);
        if (kind == CutoffKind::max)
            return sweep(word, band, [&](float sum, int k) NBOR_INLINE_LAMBDA {
                const float r = fmaxf(own, bits_as<float>(traits.values[k]));
                return fmaf(-r, r, sum);
            });
        if (kind == CutoffKind::sum)
            return sweep(word, band, [&](float sum, int k) NBOR_INLINE_LAMBDA {
                const float r = fmaxf(own + bits_as<float>(traits.values[k]), 0);
                return fmaf(-r, r, sum);
            });
        const float *fractions = view_.rule.type_fractions + own_trait_ * view_.rule.type_count;
        const float r2 = largest_r2();
        return sweep(word, band, [&](float sum, int k) NBOR_INLINE_LAMBDA {
            return fmaf(-r2, fractions[traits.values[k]], sum);
        });
    }

    NBOR_KERNEL_CODE float largest_r2() const {
        return squared(static_cast<float>(tiling_.radius));
    }

    // Returns the particle's type, or the bits of its size.
    NBOR_KERNEL_CODE int32_t trait_of(const Attributes &particles, int32_t i) const {
        return view_.rule.kind == CutoffKind::by_type
                   ? particles.type(i)
                   : bits_as<int32_t>(Screen(view_.rule, view_.input, tiling_).size(particles, i));
    }

    // Returns the even bits of one word and the odd bits of another.
    NBOR_KERNEL_CODE static uint32_t interleaved(uint32_t even, uint32_t odd) {
        return odd ^ (opaque(even ^ odd) & 0x55555555);
    }

    // less_r2(sum, k) takes off whatever of r2 depends on candidate k.
    template <class LessR2>
    NBOR_KERNEL_CODE Screened<Mask> sweep(const CandidateWord &word, float band,
                                          const LessR2 &less_r2) const {
        constexpr uint32_t exponent = 0x7F800000;
        // The gain is the power of two that takes the band into [1, 2).
        const auto gain = bits_as<float>((254U << 23) - (bits_as<uint32_t>(band) & exponent));
        const float constant = gain * constant_;
        Screened<Mask> found{};
        NBOR_UNROLLED
        for (int first = 0; first < width; first += 32) {
            uint32_t bits[2] = {};
            NBOR_UNROLLED
            for (int k = first + 31; k >= first; k--) {
                const Point c = word.points[k];
                const float sum =
                    fmaf(pull_.x, c.x, fmaf(pull_.y, c.y, fmaf(pull_.z, c.z, c.length2)));
                bits[k & 1] = with_top_bits<2>(
                    bits[k & 1], bits_as<uint32_t>(fmaf(less_r2(sum, k), gain, constant)));
            }
            found.inside |= Mask{interleaved(bits[0] >> 1, bits[1])} << first;
            found.doubtful |= Mask{~interleaved(bits[0], bits[1] << 1)} << first;
        }
        return found;
    }

    const SearchView &view_;
    const Tiling &tiling_;
    Offset pull_;    // This is -2 m.
    float constant_; // This is |m|^2, less r2 if no candidate changes that.
    int32_t own_trait_ = 0;
};

} // namespace nbor::gpu
