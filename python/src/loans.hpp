// Results that are views keep their whole context alive. A simulation drops them soon, and saves a
// copy. A training set keeps them, so only a few are lent at a time. The GIL guards the counts.
#pragma once

#include <nanobind/nanobind.h>

#include "python/src/cache.hpp"

namespace nbor::python {

class Loan {
  public:
    static bool is_worth_it(int64_t held_bytes, int64_t viewed_bytes) {
        constexpr int64_t most_bytes_per_viewed_byte = 3;
        // The next list is made while the last one is still in use.
        constexpr int64_t loans_of_any_size = 2;
        const int64_t loans = lent_.loans - excused_.loans;
        return held_bytes <= most_bytes_per_viewed_byte * viewed_bytes && loans < most.loans &&
               (loans < loans_of_any_size || lent_.surplus - excused_.surplus < most.surplus);
    }

    // Returns the owner of the views. The context goes back to the cache with the last of them.
    static nanobind::capsule of(Cache::Entry context, int64_t viewed_bytes) {
        return {new Loan(std::move(context), viewed_bytes),
                [](void *loan) noexcept { delete static_cast<Loan *>(loan); }};
    }

    // Returns the owner of a copy. If that is dropped, a simulation may have begun beside a
    // training set, whose loans then no longer count against it.
    static nanobind::capsule of_copy(char *data) {
        return {data, [](void *own) noexcept {
                    excused_ = lesser(most, lent_);
                    delete[] static_cast<char *>(own);
                }};
    }

  private:
    struct Amount {
        int64_t loans;
        int64_t surplus; // These bytes are held, but not viewed.
    };

    static constexpr Amount most{16, 64 << 20};

    static Amount lesser(Amount a, Amount b) {
        return {std::min(a.loans, b.loans), std::min(a.surplus, b.surplus)};
    }

    Loan(Cache::Entry context, int64_t viewed_bytes)
        : context_(std::move(context)), surplus_(context_->held_bytes() - viewed_bytes) {
        lent_ = {lent_.loans + 1, lent_.surplus + surplus_};
    }

    ~Loan() {
        lent_ = {lent_.loans - 1, lent_.surplus - surplus_};
        excused_ = lesser(excused_, lent_);
        Cache::instance().give_back(std::move(context_));
    }

    static inline Amount lent_{}, excused_{};

    Cache::Entry context_;
    int64_t surplus_;
};

} // namespace nbor::python
