#include "lib/base/storage.hpp"

#include <algorithm>

#include "lib/base/error.hpp"

namespace nbor {

void Pool::set_max_bytes(int64_t max_bytes) {
    max_bytes_ = max_bytes;
}

int64_t Pool::room(int64_t wanted) {
    if (max_bytes_ > 0)
        return larger<int64_t>(max_bytes_ - held_, 0);
    if (wanted > smaller(large_request, default_limit_ - held_))
        default_limit_ = (space_.available_bytes() + held_) / 5 * 4;
    return larger<int64_t>(default_limit_ - held_, 0);
}

void Pool::release_all_but(std::span<const void *const> kept) {
    for (Block *block : blocks_)
        if (std::ranges::none_of(kept, [&](const void *address) { return block->holds(address); }))
            block->release();
}

void Pool::refuse(int64_t bytes) {
    fail<OverBudget>(NBOR_LIMIT_EXCEEDED, "the build needs at least ", held_ + bytes, " bytes of ",
                     space_.memory() == NBOR_HOST ? "host" : "device",
                     " memory, more than max_bytes (", max_bytes_ > 0 ? max_bytes_ : default_limit_,
                     max_bytes_ > 0 ? "" : ", 80% of what is available",
                     "); raise max_bytes, shorten the cutoff, or ask for fewer outputs");
}

Block::~Block() {
    release();
    std::erase(pool_.blocks_, this);
}

void Block::release() noexcept {
    if (data_)
        pool_.space_.deallocate(data_);
    pool_.held_ -= bytes_;
    data_ = nullptr;
    bytes_ = 0;
}

bool Block::holds(const void *address) const {
    return data_ && reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(data_) <
                        static_cast<uintptr_t>(larger<int64_t>(bytes_, 1));
}

void Block::swap(Block &other) noexcept {
    assert(&pool_ == &other.pool_ && "each pool accounts for its own blocks");
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
}

void Block::cut_to(int64_t bytes) {
    if (bytes_ <= bytes + bytes / 8)
        return;
    Block shorter(pool_);
    shorter.grow(bytes, bytes);
    Space &space = pool_.space_;
    space.copy(space.memory(), shorter.data_, space.memory(), data_, bytes);
    swap(shorter);
}

void Block::grow(int64_t needed, int64_t wanted) {
    release();
    const int64_t room = pool_.room(wanted);
    if (needed > room)
        pool_.refuse(needed);
    const int64_t bytes = wanted <= room ? wanted : needed;
    data_ = pool_.space_.allocate(larger<int64_t>(bytes, 1));
    bytes_ = bytes;
    pool_.held_ += bytes;
    pool_.allocations_++;
}

} // namespace nbor
