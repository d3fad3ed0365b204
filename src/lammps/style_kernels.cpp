// Highway compiles this file once per instruction set.
#include "style_kernels.hpp"

#include <numbers>

#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#define HWY_COMPILE_ALL_ATTAINABLE
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "style_kernels.cpp"
#include <hwy/foreach_target.h>

#include <nbor/pair_loop.hpp>

HWY_BEFORE_NAMESPACE();
namespace nbor_lammps::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
std::unique_ptr<StyleLoop> make_loop(const nbor_options &) {
    return nullptr;
}
#else

std::array<float, 4> times(double scale, const std::array<double, 4> &factors) {
    std::array<float, 4> scaled{};
    for (size_t level = 0; level < 4; level++)
        scaled[level] = static_cast<float>(scale * factors[level]);
    return scaled;
}

// Returns (sigma / r)^6. It stops growing at a hundredth of sigma, before its square overflows.
template <class Number>
HWY_INLINE Number sixth_power(Number sigma2_over_r2) {
    const Number s2 = min(sigma2_over_r2, 1e4);
    return s2 * s2 * s2;
}

// u = 4 epsilon ((sigma / r)^12 - (sigma / r)^6) - shift, with one type.
struct LennardJones {
    float sigma2;
    std::array<float, 4> epsilon24, epsilon48, shift;

    template <class Pair>
    HWY_INLINE auto operator()(const Pair &pair) const {
        const auto inverse_r2 = 1 / pair.r2, s6 = sixth_power(sigma2 * inverse_r2);
        return interaction(inverse_r2 * s6 * (epsilon48[pair.level] * s6 - epsilon24[pair.level]),
                           epsilon24[pair.level] / 6 * s6 * (s6 - 1) - shift[pair.level]);
    }
};

// The same, from the tables of sigma squared, epsilon and the shift.
struct LennardJonesByType {
    std::array<float, 4> factors, factors24, factors48;

    template <class Pair>
    HWY_INLINE auto operator()(const Pair &pair) const {
        const auto inverse_r2 = 1 / pair.r2, s6 = sixth_power(pair.types[0] * inverse_r2);
        const auto attraction = pair.types[1] * s6;
        return interaction(inverse_r2 * attraction *
                               (factors48[pair.level] * s6 - factors24[pair.level]),
                           factors[pair.level] * (4 * attraction * (s6 - 1) - pair.types[2]));
    }
};

// The Lennard-Jones energy is multiplied by S = t^2 (3 - 2 t), where t falls from 1 to 0 linearly
// in r^2 (Brooks et al., J. Comput. Chem. 4, 187). Coulomb's is q q erfc(alpha r) / r, less the
// part of a special pair that the sum in reciprocal space should not have had.
struct SwitchedEwald {
    static constexpr bool is_costly = true;

    float switch_end2, per_switch_range, coulomb_cutoff2, splitting, coulomb_constant;
    std::array<float, 4> factors4, removed;

    template <class Pair>
    HWY_INLINE auto operator()(const Pair &pair) const {
        const auto r = sqrt(pair.r2), inverse_r2 = 1 / pair.r2;

        const auto s6 = sixth_power(pair.types[0] * inverse_r2);
        const auto attraction = factors4[pair.level] * pair.types[1] * s6;
        const auto energy = attraction * (s6 - 1);
        const auto t = min(max((switch_end2 - pair.r2) * per_switch_range, 0), 1);
        const auto switched = t * t * (3 - 2 * t);
        const auto force = attraction * (12 * s6 - 6) * switched * inverse_r2 +
                           energy * (12 * per_switch_range) * (t - t * t);

        const auto x = splitting * r, gaussian = exp(-x * x);
        const auto screened = gaussian * erfc_over_gaussian(x) - removed[pair.level];
        const auto bare = select(pair.r2 < coulomb_cutoff2,
                                 coulomb_constant * pair.i[0] * pair.j[0] * (r * inverse_r2), 0);
        return interaction(force + bare * inverse_r2 *
                                       (screened + 2 * std::numbers::inv_sqrtpi * x * gaussian),
                           energy * switched, bare * screened);
    }

    // Abramowitz and Stegun, 7.1.26, whose erfc is within 1.5e-7.
    template <class Number>
    HWY_INLINE static Number erfc_over_gaussian(Number x) {
        const Number t = 1 / (1 + 0.3275911 * x);
        return t * (0.254829592 +
                    t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
    }
};

class Loop final : public StyleLoop {
  public:
    explicit Loop(const nbor_options &options) : loop_(options) {}

    nbor::TiledPairs &pairs() override { return loop_; }
    [[nodiscard]] const char *instruction_set() const override {
        return hwy::TargetName(HWY_TARGET);
    }

    nbor::Sums add_forces(const nbor_system &atoms, const ForceField &field, double *forces,
                          bool with_sums) override {
        const Call call{loop_, atoms, forces, with_sums};
        if (const std::optional<CharmmEwald> &charmm = field.charmm)
            return call(switched_ewald(*charmm, field.factors),
                        nbor::Parameters<1, 2>{{charmm->charges},
                                               {field.sigma2.data(), field.epsilon.data()}});
        if (loop_.options().type_count > 2)
            return call(LennardJonesByType{times(1, field.factors), times(24, field.factors),
                                           times(48, field.factors)},
                        nbor::Parameters<0, 3>{
                            {}, {field.sigma2.data(), field.epsilon.data(), field.shift.data()}});
        const double epsilon = field.epsilon.back();
        return call(LennardJones{static_cast<float>(field.sigma2.back()),
                                 times(24 * epsilon, field.factors),
                                 times(48 * epsilon, field.factors),
                                 times(field.shift.back(), field.factors)},
                    nbor::Parameters<>{});
    }

  private:
    using PairLoop = nbor::HWY_NAMESPACE::PairLoop<float>;

    struct Call {
        PairLoop &loop;
        const nbor_system &atoms;
        double *forces;
        bool with_sums;

        template <class Function, class Parameters>
        nbor::Sums operator()(const Function &function, const Parameters &parameters) const {
            if (with_sums)
                return loop.add_forces_and_sums(atoms, function, forces, parameters);
            loop.add_forces(atoms, function, forces, parameters);
            return {};
        }
    };

    static SwitchedEwald switched_ewald(const CharmmEwald &charmm,
                                        const std::array<double, 4> &factors) {
        const double end2 = charmm.switch_end * charmm.switch_end;
        SwitchedEwald function{
            static_cast<float>(end2),
            static_cast<float>(1 / (end2 - charmm.switch_begin * charmm.switch_begin)),
            static_cast<float>(charmm.coulomb_cutoff * charmm.coulomb_cutoff),
            static_cast<float>(charmm.splitting),
            static_cast<float>(charmm.coulomb_constant),
            times(4, factors),
            {}};
        // LAMMPS takes a factor above 1 for 1.
        for (size_t level = 0; level < 4; level++)
            function.removed[level] =
                static_cast<float>(std::max(1 - charmm.coulomb_factors[level], 0.0));
        return function;
    }

    PairLoop loop_;
};

std::unique_ptr<StyleLoop> make_loop(const nbor_options &options) {
    return std::make_unique<Loop>(options);
}
#endif

} // namespace
} // namespace nbor_lammps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nbor_lammps {

HWY_EXPORT(make_loop);

std::unique_ptr<StyleLoop> make_style_loop(const nbor_options &options) {
    return HWY_DYNAMIC_DISPATCH(make_loop)(options);
}

} // namespace nbor_lammps
#endif
