#include "allocator.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <new>

// The linker's --wrap gives these their meaning.
extern "C" {
int real_posix_memalign(void **pointer, size_t alignment,
                        size_t bytes) asm("__real_posix_memalign");
int own_posix_memalign(void **pointer, size_t alignment, size_t bytes) asm("__wrap_posix_memalign");
void real_free(void *pointer) asm("__real_free");
void own_free(void *pointer) asm("__wrap_free");
}

namespace {

constexpr int64_t never = INT64_MAX;

std::atomic<int64_t> countdown = never;
std::atomic<int64_t> live = 0;
bool fails_from_then_on = false;

// Those of posix_memalign, to tell them from what else is freed.
std::array<void *, 1024> blocks;
std::mutex blocks_guard;

bool fails() {
    const int64_t left = --countdown;
    return left == 0 || (left < 0 && fails_from_then_on);
}

bool replace_block(void *old_block, void *new_block) {
    const std::lock_guard lock(blocks_guard);
    const auto place = std::ranges::find(blocks, old_block);
    if (place != blocks.end())
        *place = new_block;
    return place != blocks.end();
}

} // namespace

void fail_allocation(int64_t nth, bool lasting) {
    fails_from_then_on = lasting;
    countdown = nth;
}

bool stop_failing() {
    return countdown.exchange(never) <= 0;
}

int64_t live_allocations() {
    return live;
}

int own_posix_memalign(void **pointer, size_t alignment, size_t bytes) {
    if (fails() || real_posix_memalign(pointer, alignment, bytes) != 0)
        return ENOMEM;
    if (!replace_block(nullptr, *pointer))
        std::abort();
    live++;
    return 0;
}

void own_free(void *pointer) {
    live -= pointer && replace_block(pointer, nullptr);
    real_free(pointer);
}

void *operator new(size_t bytes, const std::nothrow_t &) noexcept {
    void *pointer = fails() ? nullptr : std::malloc(std::max<size_t>(bytes, 1));
    live += pointer != nullptr;
    return pointer;
}

void *operator new(size_t bytes) {
    if (void *pointer = operator new(bytes, std::nothrow))
        return pointer;
    throw std::bad_alloc();
}

void operator delete(void *pointer) noexcept {
    live -= pointer != nullptr;
    real_free(pointer);
}

void operator delete(void *pointer, size_t) noexcept {
    operator delete(pointer);
}
