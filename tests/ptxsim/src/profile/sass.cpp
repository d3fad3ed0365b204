// The cubin's line table names a PTX line for each SASS instruction. But ptxas moves instructions
// between blocks, copies lines as it unrolls and rotates loops, and adds slow paths. So each SASS
// basic block gets one count, the median of those of its lines. Blocks of uncopied lines come
// first, and the others share what is left of each line's count. Blocks that only a slow path
// reaches (of a division, say, or of a shuffle in a divided warp) get none.
#include "profile/sass.hpp"

#include <algorithm>

#include "load/fatbin.hpp"

namespace ptxsim {
namespace {

// The few fields of an sm_90 instruction that matter here, as found by comparison with nvdisasm.
struct Sass {
    enum { dmul = 0x28, dfma = 0x2B, call = 0x144, bra = 0x147, exit = 0x14D, ret = 0x150 };
    enum { ldl = 0x183, stl = 0x187 };

    uint64_t low, high;

    int opcode() const { return int(low & 0x1FF); }
    bool is_fp64() const { return opcode() >= dmul && opcode() <= dfma; }
    bool is_local() const { return opcode() == ldl || opcode() == stl; }
    bool ends_block() const {
        return opcode() == call || opcode() == bra || opcode() == exit || opcode() == ret;
    }
    bool tests_divergence() const { return opcode() == bra && (low >> 32 & 3) == 2; }
    bool is_conditional() const { return (low >> 12 & 15) != 7 || (high >> 23 & 15) != 7; }
    int distance() const {
        return int((int64_t(low) >> 34 << 8 | int64_t(low >> 16 & 0xFF)) / 4) + 1;
    }
};

double median(std::vector<double> &values) {
    if (values.empty())
        return 0;
    std::nth_element(values.begin(), values.begin() + long(values.size() / 2), values.end());
    return values[values.size() / 2];
}

} // namespace

SassEstimator::SassEstimator(const MachineCode &code,
                             const std::unordered_map<int, std::string_view> &opcodes) {
    const int count =
        int(std::min(code.sass.size() / sass_instruction_bytes, code.ptx_lines.size()));
    const auto at = [&](int pc) {
        return read_at<Sass>(code.sass, size_t(pc) * sass_instruction_bytes);
    };
    const auto calls_slow_path = [&](int pc) {
        const auto opcode = opcodes.find(code.ptx_lines[pc]);
        return at(pc).opcode() == Sass::call &&
               (opcode == opcodes.end() || !opcode->second.starts_with("call"));
    };

    std::vector<bool> reached(count), starts(count + 1);
    for (std::vector<int> pending{0}; !pending.empty();) {
        int pc = pending.back();
        pending.pop_back();
        for (; pc >= 0 && pc < count && !reached[pc]; ++pc) {
            reached[pc] = true;
            const Sass sass = at(pc);
            if (!sass.ends_block() || sass.tests_divergence())
                continue;
            starts[pc + 1] = true;
            if (sass.opcode() == Sass::bra ||
                (sass.opcode() == Sass::call && !calls_slow_path(pc))) {
                pending.push_back(pc + sass.distance());
                starts[std::clamp(pending.back(), 0, count)] = true;
            }
            if (sass.opcode() != Sass::call && !sass.is_conditional())
                break;
        }
    }

    // A line's expansion has some opcode only once, so the rarest one counts its copies.
    std::map<std::pair<int, int>, int> uses;
    for (int pc = 0; pc < count; ++pc)
        if (reached[pc] && opcodes.count(code.ptx_lines[pc]))
            ++uses[{code.ptx_lines[pc], at(pc).opcode()}];
    std::unordered_map<int, int> copies;
    for (const auto &[key, times] : uses)
        copies[key.first] = copies.count(key.first) ? std::min(copies[key.first], times) : times;

    blocks_.emplace_back();
    for (int pc = 0; pc < count; ++pc) {
        if (starts[pc] && !blocks_.back().empty())
            blocks_.emplace_back();
        if (reached[pc])
            blocks_.back().push_back({code.ptx_lines[pc], copies[code.ptx_lines[pc]],
                                      at(pc).is_fp64(), at(pc).is_local()});
        // A block that only calls a slow path is part of it.
        if (reached[pc] && calls_slow_path(pc) && !at(pc).is_conditional() &&
            std::all_of(blocks_.back().begin(), blocks_.back().end(),
                        [&](const Step &step) { return step.line == code.ptx_lines[pc]; }))
            blocks_.back().clear();
    }
}

SassCount SassEstimator::estimate(const LineCounts &executions) const {
    const auto runs_of = [&](int line) {
        const auto found = executions.find(line);
        return found == executions.end() ? 0 : double(found->second);
    };
    struct Claim {
        double runs = 0;
        int copies = 0;
        const Block *by = nullptr;
    };
    std::unordered_map<int, Claim> claims; // on copied lines, by the blocks of the first round

    SassCount total;
    for (const bool second_round : {false, true}) {
        for (const Block &block : blocks_) {
            if (is_mostly_copies(block) != second_round)
                continue;
            std::vector<double> votes;
            for (const Step &step : block) {
                if (step.copies == 1) {
                    votes.push_back(runs_of(step.line));
                } else if (step.copies > 1 && second_round) {
                    const Claim &claim = claims[step.line];
                    votes.push_back(std::max(runs_of(step.line) - claim.runs, 0.0) /
                                    std::max(step.copies - claim.copies, 1));
                }
            }
            const double runs = median(votes);
            for (const Step &step : block) {
                total.all += runs;
                total.fp64 += step.is_fp64 ? runs : 0;
                total.local += step.is_local ? runs : 0;
                total.by_line += runs_of(step.line);
                if (runs > 0)
                    total.of_line[step.line] += runs;
                if (step.copies > 1 && !second_round && claims[step.line].by != &block) {
                    Claim &claim = claims[step.line];
                    claim = {claim.runs + runs, claim.copies + 1, &block};
                }
            }
        }
    }
    return total;
}

bool SassEstimator::is_mostly_copies(const Block &block) {
    int balance = 0;
    for (const Step &step : block)
        balance += (step.copies > 1) - (step.copies == 1);
    return balance > 0;
}

} // namespace ptxsim
