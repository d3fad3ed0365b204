#include "tests/emulator/memory.hpp"

#include <algorithm>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tests/emulator/fault.hpp"

namespace nbor::emulator {
namespace {

constexpr size_t address_bytes = 4 * DeviceMemory::capacity;
constexpr size_t alignment = 64; // the least that Space promises

size_t page_bytes() {
    return static_cast<size_t>(getpagesize());
}

size_t whole(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

// Unreadable addresses, with no memory behind them.
char *reserve(char *at, size_t bytes) {
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at != nullptr ? MAP_FIXED : 0);
    void *addresses = mmap(at, bytes, PROT_NONE, flags, -1, 0);
    if (addresses == MAP_FAILED)
        fault("cannot reserve ", bytes, " bytes of addresses");
    return static_cast<char *>(addresses);
}

void protect(char *pages, size_t bytes, bool accessible) {
    if (mprotect(pages, bytes, accessible ? PROT_READ | PROT_WRITE : PROT_NONE) != 0)
        fault("cannot change the protection of ", bytes, " bytes");
}

} // namespace

DeviceMemory::DeviceMemory() : addresses_(reserve(nullptr, address_bytes)), cursor_(addresses_) {}

char *DeviceMemory::find_gap(char *from, size_t bytes) const {
    const size_t guard = page_bytes();
    char *start = from + guard;
    for (auto next = blocks_.lower_bound(from);
         next != blocks_.end() && start + bytes + guard > next->first; ++next)
        start = next->first + next->second.mapped_bytes + guard;
    return start + bytes + guard <= addresses_ + address_bytes ? start : nullptr;
}

void *DeviceMemory::allocate(size_t bytes) {
    if (bytes > free_bytes())
        return nullptr;
    const size_t mapped_bytes = whole(bytes, page_bytes());
    char *pages = find_gap(cursor_, mapped_bytes);
    if (pages == nullptr)
        pages = find_gap(addresses_, mapped_bytes);
    if (pages == nullptr)
        return nullptr;

    char *data = pages + mapped_bytes - whole(bytes, alignment);
    blocks_.emplace(pages, Block{mapped_bytes, data, bytes});
    cursor_ = pages + mapped_bytes;
    used_ += bytes;

    protect(pages, mapped_bytes, true);
    fill_with_poison(pages, mapped_bytes);
    protect(pages, mapped_bytes, false);
    ASAN_POISON_MEMORY_REGION(pages, static_cast<size_t>(data - pages));
    ASAN_POISON_MEMORY_REGION(data + bytes, whole(bytes, alignment) - bytes);
    return data;
}

bool DeviceMemory::deallocate(void *pointer) {
    auto found = blocks_.upper_bound(pointer);
    if (found == blocks_.begin() || (--found)->second.data != pointer)
        return false;
    const auto &[pages, block] = *found;
    ASAN_UNPOISON_MEMORY_REGION(pages, block.mapped_bytes);
    reserve(pages, block.mapped_bytes);
    used_ -= block.bytes;
    blocks_.erase(found);
    return true;
}

bool DeviceMemory::spans(const void *pointer) const {
    return pointer >= addresses_ && pointer < addresses_ + address_bytes;
}

bool DeviceMemory::holds(const void *pointer, size_t bytes) const {
    auto found = blocks_.upper_bound(pointer);
    if (found == blocks_.begin())
        return false;
    const Block &block = (--found)->second;
    const auto *first = static_cast<const char *>(pointer);
    return first >= block.data && bytes <= block.bytes && first <= block.data + block.bytes - bytes;
}

void DeviceMemory::set_accessible(bool accessible) {
    for (const auto &[pages, block] : blocks_)
        protect(pages, block.mapped_bytes, accessible);
}

void fill_with_poison(void *memory, size_t bytes) {
    std::fill_n(static_cast<uint32_t *>(memory), bytes / sizeof poison, poison);
}

bool looks_like_host_pointer(const void *pointer) {
    // Linux puts the heap, stacks and mappings of a position-independent program up here.
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    if (address < 0x5000'0000'0000 || address >= 0x1'0000'0000'0000)
        return false;
    char byte = 0;
    const iovec to{&byte, 1};
    const iovec from{const_cast<void *>(pointer), 1};
    return syscall(SYS_process_vm_readv, getpid(), &to, 1, &from, 1, 0) == 1;
}

} // namespace nbor::emulator
