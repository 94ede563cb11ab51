// How the shipped kernels deal out their work.
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "gemm/tiles/schedule.hpp"

namespace {

TEST(Divisor, DividesAsTheHostDoes) {
  for (const int by : {1, 2, 3, 7, 8, 132, 641, 65535, 1 << 30, INT32_MAX}) {
    const tiles::Divisor divisor(by);
    const int last_multiple = INT32_MAX / by * by;
    for (const int number :
         {0, 1, by - 1, by, 1'000'003, last_multiple - 1, last_multiple, INT32_MAX}) {
      EXPECT_EQ(divisor.quotient(number), number / by) << number << " / " << by;
      EXPECT_EQ(divisor.remainder(number), number % by) << number << " % " << by;
    }
  }
}

TEST(TileOrder, EachTileIsTakenOnceAndEachDieGetsARange) {
  // A short k gives whole rows, and a long one bands.
  for (const gemmlab::Shape& shape : std::initializer_list<gemmlab::Shape>{
           {1, 1, 1}, {7, 3, 1}, {7, 3, 1 << 20}, {19, 11, 1 << 20}, {32, 32, 1 << 20}}) {
    const auto grid = tiles::TileGrid::over(shape, 1, 1);
    for (const int dies : {1, 6, 8}) {
      std::set<int> taken;
      for (int block = 0; block < grid.count(); ++block) {
        const int tile = tiles::tile_for_die(block, grid.count(), dies);
        EXPECT_TRUE(block < dies ||
                    tile == tiles::tile_for_die(block - dies, grid.count(), dies) + 1);
        taken.insert(grid.place(tile).row * grid.columns + grid.place(tile).column);
      }
      EXPECT_EQ(taken.size(), grid.count());
      EXPECT_EQ(*taken.rbegin(), grid.count() - 1);
    }
  }
}

TEST(Schedule, CoversEachStepOfEachTileOnce) {
  for (const int parts : {1, 2, 5, 1000}) {
    const auto schedule = tiles::Schedule::over({300, 500, 200}, 3, 64, 64, 16, parts);
    std::map<std::array<int, 3>, int> steps_done;
    for (int index = 0; index < schedule.pieces(); ++index) {
      const tiles::Piece piece = schedule.piece(index);
      int& done = steps_done[{piece.matrix, piece.place.row, piece.place.column}];
      EXPECT_EQ(piece.first_step, done);
      EXPECT_GT(piece.end_step, done);
      done = piece.end_step;
    }
    EXPECT_EQ(schedule.cut_tiles(), parts == 1 ? 0 : 8);
    EXPECT_EQ(steps_done.size(), 3 * 40);
    for (const auto& [tile, done] : steps_done) EXPECT_EQ(done, 13);
  }
}

}  // namespace
