// The numbers that a pair function computes with. Each loop includes this file in its own
// namespace, after it has defined NBOR_LANE_MATH and a class template Math<Real>.
//
// Constants become numbers before they take part, so a literal never turns floats into doubles.
// The functions are friends, so that a call finds those of its own loop.

template <class Real>
struct Condition {
    typename Math<Real>::Mask raw;

    friend NBOR_LANE_MATH Condition operator&(Condition a, Condition b) {
        return {Math<Real>::both(a.raw, b.raw)};
    }
    friend NBOR_LANE_MATH Condition operator|(Condition a, Condition b) {
        return {Math<Real>::either(a.raw, b.raw)};
    }
};

template <class Number>
struct Interaction {
    Number force_over_r, energy, second_energy;
};

template <class Real>
struct Number {
    using M = Math<Real>;
    using Is = Condition<Real>;

    typename M::Raw raw;

    Number() = default;
    NBOR_LANE_MATH Number(double value) : raw(M::set(static_cast<Real>(value))) {}

    static NBOR_LANE_MATH Number of(typename M::Raw raw) {
        Number number;
        number.raw = raw;
        return number;
    }

    friend NBOR_LANE_MATH Number operator+(Number a, Number b) { return of(a.raw + b.raw); }
    friend NBOR_LANE_MATH Number operator-(Number a, Number b) { return of(a.raw - b.raw); }
    friend NBOR_LANE_MATH Number operator*(Number a, Number b) { return of(a.raw * b.raw); }
    friend NBOR_LANE_MATH Number operator/(Number a, Number b) {
        return of(M::divided(a.raw, b.raw));
    }
    friend NBOR_LANE_MATH Number operator-(Number a) { return of(M::negated(a.raw)); }
    NBOR_LANE_MATH Number &operator+=(Number other) { return *this = *this + other; }
    NBOR_LANE_MATH Number &operator-=(Number other) { return *this = *this - other; }
    NBOR_LANE_MATH Number &operator*=(Number other) { return *this = *this * other; }
    NBOR_LANE_MATH Number &operator/=(Number other) { return *this = *this / other; }

    friend NBOR_LANE_MATH Is operator<(Number a, Number b) { return {a.raw < b.raw}; }
    friend NBOR_LANE_MATH Is operator>(Number a, Number b) { return {a.raw > b.raw}; }
    friend NBOR_LANE_MATH Is operator<=(Number a, Number b) { return {a.raw <= b.raw}; }
    friend NBOR_LANE_MATH Is operator>=(Number a, Number b) { return {a.raw >= b.raw}; }
    friend NBOR_LANE_MATH Is operator==(Number a, Number b) { return {a.raw == b.raw}; }

    friend NBOR_LANE_MATH Number min(Number a, Number b) { return of(M::min(a.raw, b.raw)); }
    friend NBOR_LANE_MATH Number max(Number a, Number b) { return of(M::max(a.raw, b.raw)); }
    friend NBOR_LANE_MATH Number abs(Number a) { return of(M::abs(a.raw)); }
    friend NBOR_LANE_MATH Number sqrt(Number a) { return of(M::sqrt(a.raw)); }
    friend NBOR_LANE_MATH Number exp(Number a) { return of(M::exp(a.raw)); }
    friend NBOR_LANE_MATH Number log(Number a) { return of(M::log(a.raw)); }
    friend NBOR_LANE_MATH Number erfc(Number a) { return of(M::erfc(a.raw)); }
    friend NBOR_LANE_MATH Number fma(Number a, Number b, Number c) {
        return of(M::fma(a.raw, b.raw, c.raw));
    }

    friend NBOR_LANE_MATH Interaction<Number> interaction(Number force_over_r, Number energy) {
        return {force_over_r, energy, 0};
    }
    friend NBOR_LANE_MATH Interaction<Number> interaction(Number force_over_r, Number energy,
                                                          Number second_energy) {
        return {force_over_r, energy, second_energy};
    }
};

// The condition alone gives the type, so that both choices may be constants.
template <class Real>
NBOR_LANE_MATH Number<Real> select(Condition<Real> condition, std::common_type_t<Number<Real>> yes,
                                   std::common_type_t<Number<Real>> no) {
    return Number<Real>::of(Math<Real>::select(condition.raw, yes.raw, no.raw));
}

template <class Real, int particle_count, int table_count>
struct Pair {
    Number<Real> r2;
    Number<Real> i[std::max(particle_count, 1)];
    Number<Real> j[std::max(particle_count, 1)];
    Number<Real> types[std::max(table_count, 1)];
    int level;
};
