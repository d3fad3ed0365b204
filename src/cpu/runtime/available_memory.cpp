#include "src/cpu/runtime/available_memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>

namespace nbor::cpu {
namespace {

using std::filesystem::path;

// Returns the number after `label`, or with no label the file's first. Returns none for the "max"
// of a cgroup without a limit.
std::optional<int64_t> read_number(const path &name, const std::string &label = {}) {
    std::ifstream file;
    file.imbue(std::locale::classic());
    file.open(name);
    for (std::string word; word != label && file >> word;) {
    }
    int64_t number = 0;
    return file >> number ? std::optional(number) : std::nullopt;
}

struct CgroupFiles {
    const char *mount, *limit, *usage, *reclaimable;
};

constexpr CgroupFiles version_1{"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                "memory.usage_in_bytes", "total_inactive_file"};
constexpr CgroupFiles version_2{"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"};

// Batch schedulers set the limit on an ancestor of the process's own group.
int64_t left_in_cgroup(const path &root, const CgroupFiles &files, const path &own) {
    int64_t least = INT64_MAX;
    for (path group = own.relative_path();; group = group.parent_path()) {
        const path folder = root / files.mount / group;
        if (const auto limit = read_number(folder / files.limit)) {
            const int64_t used = read_number(folder / files.usage).value_or(0) -
                                 read_number(folder / "memory.stat", files.reclaimable).value_or(0);
            least = std::min(least, *limit - std::max<int64_t>(used, 0));
        }
        if (group.empty())
            return least;
    }
}

} // namespace

int64_t available_memory(const path &root) {
    const int64_t page = sysconf(_SC_PAGESIZE);
    int64_t least = 1024 * read_number(root / "proc/meminfo", "MemAvailable:")
                               .value_or(sysconf(_SC_AVPHYS_PAGES) * (page / 1024));

    // Each line is number:controllers:group, with no controllers in version 2.
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                                 std::getline(groups, controllers, ':') &&
                                                 std::getline(groups, group);)
        if (controllers.empty() || controllers.find("memory") != std::string::npos)
            least = std::min(
                least, left_in_cgroup(root, controllers.empty() ? version_2 : version_1, group));

    rlimit address_space{};
    if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur <= INT64_MAX)
        least = std::min(least, static_cast<int64_t>(address_space.rlim_cur) -
                                    page * read_number(root / "proc/self/statm").value_or(0));
    return std::max<int64_t>(least, 0);
}

} // namespace nbor::cpu
