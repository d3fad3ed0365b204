// The default of max_bytes under cgroups, read from a made-up /proc and /sys.
#include "src/cpu/runtime/available_memory.hpp"

#include <gtest/gtest.h>

#include <fstream>

namespace {

class AvailableMemory : public testing::Test {
  protected:
    void SetUp() override {
        std::filesystem::remove_all(root);
        write("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 1000 kB\nMemAvailable: 4000 kB\n");
    }

    void write(const std::string &name, const std::string &text) const {
        std::filesystem::create_directories((root / name).parent_path());
        std::ofstream(root / name) << text;
    }

    int64_t available() const { return nbor::cpu::available_memory(root); }

    const std::filesystem::path root = "made-up-root";
};

TEST_F(AvailableMemory, IsTheMachinesWithoutALimit) {
    write("proc/self/cgroup", "0::/job\n");
    write("sys/fs/cgroup/job/memory.max", "max\n");
    EXPECT_EQ(available(), 4000 * 1024);
}

TEST_F(AvailableMemory, FollowsAnAncestorsLimitLessWhatCannotBeReclaimed) {
    write("proc/self/cgroup", "0::/job/step/task\n");
    write("sys/fs/cgroup/job/step/task/memory.max", "max\n");
    write("sys/fs/cgroup/job/memory.max", "1000000\n");
    write("sys/fs/cgroup/job/memory.current", "400000\n");
    write("sys/fs/cgroup/job/memory.stat", "anon 7\nactive_file 5\ninactive_file 100000\n");
    EXPECT_EQ(available(), 700000);
}

TEST_F(AvailableMemory, ReadsVersion1InAContainerThatSeesOnlyItsOwnGroup) {
    write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/name\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "500000\n");
    write("sys/fs/cgroup/memory/memory.usage_in_bytes", "200000\n");
    EXPECT_EQ(available(), 300000);
}

TEST_F(AvailableMemory, IsZeroPastTheLimit) {
    write("proc/self/cgroup", "0::/\n");
    write("sys/fs/cgroup/memory.max", "1000\n");
    write("sys/fs/cgroup/memory.current", "2000\n");
    EXPECT_EQ(available(), 0);
}

} // namespace
