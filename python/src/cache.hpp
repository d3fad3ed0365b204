// Idle contexts of the one-call function. Their storage is sized and its pages are mapped, which
// saves most of the time of the next build like their last.
#pragma once

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <numeric>
#include <utility>

#include "python/src/context.hpp"

namespace nbor::python {

class CachedContext : public Context {
  public:
    CachedContext(const Options &options, Place place, int size_class)
        : Context(options, place, place.on_host() ? NBOR_CSR : NBOR_ROWS), size_class_(size_class) {
    }

    ~CachedContext() override { nbor_deallocate(get(), place().memory(), room_); }

    int size_class() const { return size_class_; }
    int64_t held_bytes() const { return library_bytes_ + room_bytes_; }
    int64_t room_bytes() const { return room_bytes_; }
    char *room() const { return static_cast<char *>(room_); }

    // After a build. Frames whose sizes differ less than this keep their storage, since fresh pages
    // cost more than the search. Shrinking only saves memory, so its failure is no error.
    void shed_surplus() {
        constexpr int64_t most_surplus = 4;
        constexpr int64_t fewest_entries = 1 << 14;
        const int64_t entries = std::max(list().entries, fewest_entries);
        most_entries_ = std::max(most_entries_, entries);
        if (most_entries_ <= most_surplus * entries || nbor_shrink(get()) != NBOR_OK)
            return;
        most_entries_ = entries;
        free_room();
    }

    // After a build.
    void settle() { library_bytes_ = bytes(); }

    // The room is for arrays that the library does not hold, such as indices widened to 64 bits.
    void make_room(int64_t room_bytes) {
        if (room_bytes <= room_bytes_)
            return;
        free_room();
        const int64_t with_headroom = room_bytes + room_bytes / 4;
        check(nbor_allocate(get(), place().memory(), with_headroom, &room_));
        room_bytes_ = with_headroom;
    }

  private:
    void free_room() {
        room_bytes_ = 0;
        check(nbor_deallocate(get(), place().memory(), std::exchange(room_, nullptr)));
    }

    int size_class_;
    int64_t most_entries_ = 0; // of any list since the storage last shrank
    int64_t library_bytes_ = 0;
    void *room_ = nullptr;
    int64_t room_bytes_ = 0;
};

class Cache {
  public:
    using Entry = std::unique_ptr<CachedContext>;

    // Never destroyed: at exit, the GPU runtime may be gone first.
    static Cache &instance() {
        static auto *cache = new Cache;
        return *cache;
    }

    Entry take(const Options &options, Place place, int64_t rows) {
        const auto size_class = static_cast<int>(std::bit_width(static_cast<uint64_t>(rows)));
        std::unique_lock lock(guard_);
        const auto newest = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Entry &idle) {
            return idle->size_class() == size_class && idle->place() == place &&
                   idle->options() == options;
        });
        if (newest == idle_.rend()) {
            lock.unlock();
            return std::make_unique<CachedContext>(options, place, size_class);
        }
        Entry found = std::move(*newest);
        idle_.erase(std::next(newest).base());
        return found;
    }

    void give_back(Entry context) noexcept {
        if (context->held_bytes() > most_bytes)
            return;
        const std::lock_guard lock(guard_);
        while (idle_.size() == most_contexts || bytes() + context->held_bytes() > most_bytes)
            idle_.erase(idle_.begin());
        idle_.push_back(std::move(context));
    }

    // Returns the bytes that were freed.
    int64_t clear() {
        const std::lock_guard lock(guard_);
        const int64_t freed = bytes();
        idle_.clear();
        return freed;
    }

  private:
    static constexpr size_t most_contexts = 16;
    static constexpr int64_t most_bytes = int64_t{1} << 30;

    // A child must not inherit the lock from a thread that it does not have.
    Cache() {
        idle_.reserve(most_contexts);
        const auto unlock = [] { guard_.unlock(); };
        pthread_atfork([] { guard_.lock(); }, unlock, unlock);
    }

    int64_t bytes() const {
        return std::accumulate(
            idle_.begin(), idle_.end(), int64_t{0},
            [](int64_t sum, const Entry &idle) { return sum + idle->held_bytes(); });
    }

    static inline std::mutex guard_; // XLA calls without the GIL.
    std::vector<Entry> idle_;        // the oldest first
};

} // namespace nbor::python
