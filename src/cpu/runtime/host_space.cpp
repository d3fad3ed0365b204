#include "src/cpu/runtime/host_space.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "lib/base/error.hpp"
#include "lib/base/portable.hpp"
#include "src/cpu/runtime/available_memory.hpp"

namespace nbor::cpu {

void *HostSpace::allocate(int64_t bytes) {
    // Huge pages spare the scattered accesses of a large build most of their TLB misses.
    constexpr int64_t huge_page = 2 << 20;
    const bool large = bytes >= 2 * huge_page;
    void *pointer = nullptr;
    if (posix_memalign(&pointer, large ? huge_page : 64, larger<int64_t>(bytes, 1)) != 0)
        fail(NBOR_OUT_OF_MEMORY, "the host could not allocate ", bytes,
             " bytes; free some memory, or lower max_bytes to be refused earlier");
    if (large)
        madvise(pointer, bytes, MADV_HUGEPAGE); // This is only advice, so a failure is ignored.
    return pointer;
}

void HostSpace::deallocate(void *pointer) noexcept {
    std::free(pointer);
}

int64_t HostSpace::available_bytes() {
    return available_memory();
}

void HostSpace::copy(int32_t, void *to, int32_t, const void *from, int64_t bytes) {
    if (bytes > 0)
        std::memcpy(to, from, bytes);
}

void HostSpace::wait_and_fetch(void *to, const void *from, int64_t bytes) {
    copy(NBOR_HOST, to, NBOR_HOST, from, bytes);
}

void HostSpace::reset_phases(bool) {
    phase_ = no_phase;
    seconds_ = {};
}

void HostSpace::begin_phase(int phase) {
    if (phase == phase_)
        return;
    const auto now = std::chrono::steady_clock::now();
    if (phase_ != no_phase)
        seconds_.at(phase_) += std::chrono::duration<double>(now - phase_start_).count();
    phase_ = phase;
    phase_start_ = now;
}

} // namespace nbor::cpu
