// The liquid's half list as tiles, beside its rows with the same outputs.
#include "melt.hpp"
#include "pair_digest.hpp"
#include "ratios.hpp"
#include "table.hpp"
#include "workloads.hpp"

#include <iostream>

namespace bench {
namespace {

// Adds the bytes of every array that the caller is given, but for the table of image vectors.
void add_sizes(Table &table, const std::string &name, const Problem &tiled, const Problem &rows,
               const Settings &settings) {
    Context of_tiles(settings.options(tiled.options())), of_rows(settings.options(rows.options()));
    of_tiles.build(tiled.system());
    of_rows.build(rows.system());
    const nbor_tiles tiles = of_tiles.tiles();
    const nbor_list list = of_rows.list();
    if (digest_pairs(tiles, true) != digest_pairs(list, true))
        throw std::runtime_error(name + ": the tiles and the rows differ in their pairs");
    const int64_t shift_bytes = tiles.shifts ? 12 : tiles.images ? 2 : 0;
    const int64_t bytes = (8 + shift_bytes) * tiles.tiles + 12 * tiles.clusters + 4 * tiles.places +
                          (tiles.wraps ? 12 * tiles.particles : 0);
    const auto each = [&](int64_t total) { return fixed(double(total) / double(list.rows), 1); };
    table.add(
        {name, each(tiles.tiles),
         percent(double(list.entries) / double(tiles.tiles * tiles.tile_rows * tiles.tile_columns)),
         each(bytes), each((4 + shift_bytes) * list.entries + 16 * list.rows)});
}

} // namespace

void time_tiles(const Settings &settings) {
    const struct {
        const char *name;
        int32_t rows, columns, outputs;
    } forms[] = {{"4 x 8", 4, 8, 0},
                 {"4 x 8, images", 4, 8, NBOR_IMAGES},
                 {"4 x 8, shifts", 4, 8, NBOR_SHIFTS},
                 {"4 x 4", 4, 4, 0},
                 {"8 x 4", 8, 4, 0},
                 {"2 x 8", 2, 8, 0},
                 {"2 x 16", 2, 16, 0}};
    Table sizes({"tiles", "tiles an atom", "bits set", "bytes an atom", "as rows"});
    std::vector<Ratio> builds;
    for (const auto &form : forms) {
        const Problem rows{melt(), with(settings.options(), &nbor_options::outputs, form.outputs)};
        Problem tiled = rows;
        tiled.rule.layout = NBOR_TILES;
        tiled.rule.tile_rows = form.rows;
        tiled.rule.tile_columns = form.columns;
        add_sizes(sizes, form.name, tiled, rows, settings);
        builds.push_back({form.name, build_of(tiled, settings), build_of(rows, settings), 1});
    }
    std::cout << "The liquid's half list as tiles\n\n";
    sizes.print();
    print_ratios("A build of tiles, over one of rows with the same outputs", builds, settings);
}

} // namespace bench
