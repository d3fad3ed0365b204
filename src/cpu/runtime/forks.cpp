#include "src/cpu/runtime/forks.hpp"

#include <link.h>
#include <omp.h>
#include <pthread.h>

#include <cstdint>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>

namespace nbor::cpu {
namespace {

bool lost_threads = false;
thread_local bool has_threads = false;

// The kernel sets PF_FORKNOEXEC among the flags, the ninth field, from a fork to the next exec.
bool is_forked() {
    constexpr uint64_t forked_without_exec = 0x40;
    std::ifstream file("/proc/self/stat");
    std::string text;
    std::getline(file, text, '\0');
    // The second field is the program's name in parentheses, and may hold any character.
    std::istringstream fields(text.substr(text.rfind(')') + 1));
    for (int field = 3; field < 9; field++)
        fields >> text;
    uint64_t flags = 0;
    fields >> flags;
    return (flags & forked_without_exec) != 0;
}

// Returns how many objects the dynamic loader had loaded before the one with this function.
template <class Function>
int loaded_before(Function *function) {
    struct Search {
        uintptr_t address;
        int earlier;
    } search{reinterpret_cast<uintptr_t>(function), 0};
    dl_iterate_phdr(
        [](dl_phdr_info *object, size_t, void *data) {
            auto &search = *static_cast<Search *>(data);
            for (int k = 0; k < object->dlpi_phnum; k++)
                if (const auto &segment = object->dlpi_phdr[k];
                    search.address - object->dlpi_addr - segment.p_vaddr < segment.p_memsz)
                    return 1;
            search.earlier++;
            return 0;
        },
        &search);
    return search.earlier;
}

// A child may be the first to load nbor. Its parent then had no threads to lose, unless the OpenMP
// runtime was there already.
__attribute__((constructor)) void watch_for_forks() {
    lost_threads = loaded_before(omp_get_max_threads) < loaded_before(is_forked) && is_forked();
    pthread_atfork(nullptr, nullptr, [] { lost_threads = true; });
}

} // namespace

bool may_have_lost_threads() {
    return lost_threads;
}

void note_threads() {
    has_threads = true;
}

void release_threads() {
    if (std::exchange(has_threads, false) && !lost_threads)
        omp_pause_resource_all(omp_pause_soft);
}

} // namespace nbor::cpu
