// What it costs to keep a list, as a share of building it again.
#include "melt.hpp"
#include "table.hpp"
#include "workloads.hpp"

#include <iostream>

namespace bench {
namespace {

constexpr double check_target_percent = 5;

// A context that has built its list, and two states near enough to keep it.
struct Reuse {
    std::string name;
    bool updates; // else it only checks
    Context context;
    std::array<nbor_system, 2> systems;
    size_t calls = 0;

    // A stale list would time a rebuild, or a check that may stop early.
    void run() {
        const nbor_system &system = systems[calls++ % 2];
        int32_t stale = 0;
        require((updates ? nbor_update : nbor_check)(context.get(), &system, &stale));
        if (stale != 0)
            throw std::runtime_error(name + ": nbor gave up a list that was still good");
    }
};

// The timed updates must each have trimmed, to the entries that a search with that skin finds.
void require_trimmed(Reuse &reuse, const nbor_options &inner_options) {
    Context direct(inner_options);
    direct.build(reuse.systems[(reuse.calls - 1) % 2]);
    if (reuse.context.statistics().trims < static_cast<int64_t>(reuse.calls) ||
        reuse.context.list().entries != direct.list().entries)
        throw std::runtime_error(reuse.name + ": an update did not trim to the right pairs");
}

} // namespace

void time_reuse(const Settings &settings) {
    const nbor_options half = settings.options();
    const Particles start = melt();
    const Particles moved = displaced(start, 0.1);
    const Particles rewrapped = wrapped(moved);
    const Particles strained = wrapped(deformed(moved, 0.999, 0.001));

    std::vector<Reuse> cases;
    const auto add = [&](const std::string &name, bool updates, const nbor_options &options,
                         const Particles &now) {
        if (!settings.selects(name))
            return;
        // Updates go back and forth, so that each has work to do.
        cases.push_back(
            {name, updates, Context(options), {now.system(), (updates ? start : now).system()}});
        cases.back().context.build(start.system());
    };
    const nbor_options trimmed = with(half, &nbor_options::trim, 1);
    add("check, moved", false, half, moved);
    add("check, moved and wrapped", false, half, rewrapped);
    add("check, moved, wrapped, new cell", false, half, strained);
    add("update", true, half, moved);
    add("update, wrapped, with shifts", true, with(half, &nbor_options::outputs, NBOR_SHIFTS),
        rewrapped);
    add("trim to the cutoff", true, trimmed, moved);
    if (cases.empty())
        return;

    Context builder(half);
    const nbor_system system = start.system();
    std::vector<Task> tasks{{[&] { builder.build(system); }}};
    for (Reuse &reuse : cases)
        tasks.push_back({[&reuse] { reuse.run(); }});
    const std::vector<Summary> times = settings.time(tasks);

    const auto per_atom = [&](const Summary &time) {
        return fixed(1e9 * time.median / static_cast<double>(start.count()), 2);
    };
    Table table({"case", "ns/atom", "spread", "of a build", "target"});
    table.add({"build", per_atom(times[0]), percent(times[0].spread)});
    for (size_t k = 0; k < cases.size(); k++) {
        if (cases[k].name.starts_with("trim"))
            require_trimmed(cases[k], with(half, &nbor_options::skin, 0));
        const Summary &time = times[k + 1];
        const double share = time.median / times[0].median;
        table.add({cases[k].name, per_atom(time), percent(time.spread), percent(share),
                   cases[k].updates ? "" : at_most(check_target_percent, 100 * share, "%")});
    }
    std::cout << "Keeping the melt's half list after every atom has moved by 0.1\n\n";
    table.print();
}

} // namespace bench
