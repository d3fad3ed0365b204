#include "profile/profile.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

#include "load/module.hpp"
#include "profile/model.hpp"
#include "profile/sass.hpp"
#include "program.hpp"
#include "report.hpp"

namespace ptxsim {
namespace {

double thread_seconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
}

const SassEstimator &estimator_of(Kernel &kernel) {
    static auto &estimators = *new std::map<Kernel *, SassEstimator>;
    if (!estimators.count(&kernel)) {
        if (kernel.machine_code().ptx_lines.empty())
            fail("a profile needs line tables; give nvcc -lineinfo");
        std::unordered_map<int, std::string_view> opcodes;
        for (const Origin &origin : kernel.program().origins)
            if (!origin.opcode.empty())
                opcodes[origin.ptx_line] = origin.opcode;
        estimators.try_emplace(&kernel, kernel.machine_code(), opcodes);
    }
    return estimators.at(&kernel);
}

model::Time time_of(const LaunchRecord &launch, double scale) {
    const double serial = double(launch.traffic.longest_warp) * launch.sass / launch.ptx;
    return model::of_kernel(launch.sass, launch.fp64, serial, launch.traffic, scale);
}

double occupancy_of(const LaunchRecord &launch) {
    const int blocks = h100::resident_blocks(
        launch.threads, launch.kernel->machine_code().registers, launch.shared_bytes);
    const int warps = (launch.threads + warp_size - 1) / warp_size;
    return double(blocks * warps) / h100::warps_per_multiprocessor;
}

// Launches of one kernel, added up. The shape and the bound are those of the busiest.
struct Row {
    const LaunchRecord *busiest;
    int launches = 0;
    double ptx = 0, active_lanes = 0, sass = 0, sass_by_line = 0, fp64 = 0, seconds = 0;
    double read = 0, written = 0, atomics = 0, conflicts = 0, local = 0;

    void add(const LaunchRecord &launch) {
        busiest = launch.sass > busiest->sass ? &launch : busiest;
        ++launches;
        ptx += launch.ptx;
        active_lanes += launch.active_lanes;
        sass += launch.sass;
        sass_by_line += launch.sass_by_line;
        fp64 += launch.fp64;
        local += launch.local;
        seconds += time_of(launch, 1).seconds;
        read += double(launch.traffic.sectors_read);
        written += double(launch.traffic.sectors_written);
        atomics += double(launch.traffic.atomics);
        conflicts += double(launch.traffic.bank_conflicts);
    }
};

std::vector<Row> rows_of(const std::vector<LaunchRecord> &launches, bool one_for_each) {
    std::vector<Row> rows;
    for (const LaunchRecord &launch : launches) {
        auto row = std::find_if(rows.begin(), rows.end(), [&](const Row &known) {
            return !one_for_each && known.busiest->kernel == launch.kernel;
        });
        (row == rows.end() ? rows.emplace_back(Row{&launch}) : *row).add(launch);
    }
    return rows;
}

void print_row(std::FILE *file, const Row &row) {
    constexpr size_t name_width = 110;
    const LaunchRecord &launch = *row.busiest;
    std::fprintf(file,
                 "%4d %6lu %5d %4d %6d %3.0f%% %10.0f %10.0f %4.0f%% %8.0f %8.0f %8.0f %7.0f %8.0f "
                 "%8.1f %-6s %s\n",
                 row.launches, launch.blocks, launch.threads,
                 launch.kernel->machine_code().registers, launch.shared_bytes,
                 100 * occupancy_of(launch), row.ptx, row.sass,
                 100 * row.active_lanes / row.ptx / warp_size, row.fp64, row.read, row.written,
                 row.atomics, row.conflicts, 1e6 * row.seconds, time_of(launch, 1).bound,
                 launch.kernel->name().substr(0, name_width).c_str());
}

void print_lines(std::FILE *file, const Row &row, const std::map<int, LineCost> &places) {
    constexpr size_t most_lines = 15;
    Kernel &kernel = *row.busiest->kernel;
    std::map<std::string, LineCost> by_name;
    for (const auto &[place, cost] : places) {
        LineCost &line = by_name[kernel.module.own_line(place)];
        line.ptx += cost.ptx;
        line.active_lanes += cost.active_lanes;
        line.sass += cost.sass;
    }
    std::vector<std::pair<std::string, LineCost>> lines(by_name.begin(), by_name.end());
    std::sort(lines.begin(), lines.end(),
              [](const auto &a, const auto &b) { return a.second.sass > b.second.sass; });
    lines.resize(std::min(lines.size(), most_lines));
    std::fprintf(file, "\nHottest lines of %s\n  ~SASS   PTX lanes\n", kernel.name().c_str());
    for (const auto &[name, line] : lines)
        std::fprintf(file, "  %4.1f%% %4.1f%% %4.0f%%  %s\n", 100 * line.sass / row.sass,
                     100 * line.ptx / row.ptx,
                     100 * line.active_lanes / std::max(line.ptx, 1.0) / warp_size, name.c_str());
}

} // namespace

void Profile::run(const Launch &launch) {
    if (!is_on) {
        run_grid(launch, false);
        return;
    }
    Kernel &kernel = *launch.kernel;
    Program &program = kernel.program();
    for (Instruction &instruction : program.code)
        instruction.executions = instruction.active_lanes = 0;
    const double start = thread_seconds();
    LaunchRecord record{.kernel = &kernel,
                        .blocks = launch.grid.volume(),
                        .threads = int(launch.block.volume()),
                        .shared_bytes = kernel.machine_code().static_shared_bytes +
                                        int(launch.dynamic_shared_bytes),
                        .traffic = run_grid(launch, true)};
    host_seconds += thread_seconds() - start;

    LineCounts executions;
    std::unordered_map<int, int> place_of_line;
    for (size_t pc = 0; pc < program.code.size(); ++pc) {
        const Instruction &instruction = program.code[pc];
        const Origin &origin = program.origins[pc];
        place_of_line[origin.ptx_line] = origin.place;
        if (origin.opcode.empty() || instruction.executions == 0)
            continue;
        executions[origin.ptx_line] += instruction.executions;
        record.ptx += double(instruction.executions);
        record.active_lanes += double(instruction.active_lanes);
        places[&kernel][origin.place].ptx += double(instruction.executions);
        places[&kernel][origin.place].active_lanes += double(instruction.active_lanes);
    }
    const SassCount sass = estimator_of(kernel).estimate(executions);
    record.sass = sass.all;
    record.sass_by_line = sass.by_line;
    record.fp64 = sass.fp64;
    record.local = sass.local;
    for (const auto &[line, count] : sass.of_line)
        places[&kernel][place_of_line.count(line) ? place_of_line[line] : -1].sass += count;
    launches.push_back(record);
}

ptxsim_totals Profile::totals(double scale) const {
    ptxsim_totals sum{};
    sum.launches = int(launches.size());
    sum.synchronizations = synchronizations;
    sum.allocations = allocations;
    sum.copies = copies;
    sum.fills = fills;
    const auto seconds = [&](double factor) {
        double total = synchronizations * model::synchronization_seconds +
                       (copies + fills) * model::launch_seconds +
                       factor * transferred_bytes / model::bytes_per_second;
        for (const LaunchRecord &launch : launches)
            total += time_of(launch, factor).seconds;
        return total;
    };
    sum.model_seconds = seconds(1);
    sum.scaled_model_seconds = seconds(scale);
    double most = 0;
    for (const Row &row : rows_of(launches, false)) {
        sum.ptx_instructions += row.ptx;
        sum.sass_instructions += row.sass;
        sum.fp64_instructions += row.fp64;
        sum.sectors_read += row.read;
        sum.sectors_written += row.written;
        sum.atomics += row.atomics;
        sum.bank_conflicts += row.conflicts;
        if (row.sass > most) {
            most = row.sass;
            sum.busiest_registers = row.busiest->kernel->machine_code().registers;
            sum.busiest_occupancy = occupancy_of(*row.busiest);
            sum.busiest_local_requests = row.local;
            sum.busiest_stack_bytes = row.busiest->kernel->machine_code().stack_bytes;
        }
    }
    return sum;
}

void Profile::print(std::FILE *file, int detail) const {
    constexpr double least_share_for_lines = 0.1;
    std::fprintf(file,
                 "runs blocks block regs shared  occ        PTX      ~SASS lanes    ~FP64  sect.rd"
                 "  sect.wr atomics conflict MODEL us bound  kernel\n");
    for (const Row &row : rows_of(launches, detail >= 3))
        print_row(file, row);
    const ptxsim_totals sum = totals(1);
    double by_line = 0;
    for (const LaunchRecord &launch : launches)
        by_line += launch.sass_by_line;
    std::fprintf(
        file,
        "%d launches, %d synchronizations, %d allocations, %d copies, %d fills; MODEL %.1f us\n"
        "Warp instructions: %.0f PTX, ~%.0f SASS (~%.0f line by line); interpreted in %.2f s\n",
        sum.launches, sum.synchronizations, sum.allocations, sum.copies, sum.fills,
        1e6 * sum.model_seconds, sum.ptx_instructions, sum.sass_instructions, by_line,
        host_seconds);
    for (const Row &row : rows_of(launches, false))
        if (detail >= 2 && row.sass > least_share_for_lines * sum.sass_instructions)
            print_lines(file, row, places.at(row.busiest->kernel));
}

Profile &profile() {
    static Profile *const only = [] {
        auto *made = new Profile;
        made->is_on = settings().profile > 0;
        return made;
    }();
    return *only;
}

} // namespace ptxsim
