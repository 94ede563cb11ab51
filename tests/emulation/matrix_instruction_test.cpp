// The emulated matrix instructions, against descriptions that are independent of their code.
#include <gtest/gtest.h>

#include <fstream>
#include <gemmlab/instructions/mfma.hpp>
#include <gemmlab/instructions/mma.hpp>
#include <map>
#include <sstream>

#include "backends/cpu/runtime.hpp"
#include "support/machine.hpp"

namespace gemmlab {
namespace {

struct Slot {
  int lane, element;
};
using Layout = std::map<std::tuple<char, int, int>, Slot>;  // by matrix, row and column

// From AMD's matrix instruction calculator.
Layout read_mfma_layout(std::ifstream& file) {
  Layout layout;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with("v_mfma_f64_16x16x4")) continue;
    std::ranges::replace(line, ',', ' ');
    std::string instruction;
    char matrix = 0;
    int block = 0, row = 0, column = 0, lane = 0, first_register = 0;
    std::istringstream(line) >> instruction >> matrix >> block >> row >> column >> lane >>
        first_register;
    layout[{matrix, row, column}] = {lane, first_register / 2};
  }
  return layout;
}

double value_at(int matrix, int row, int column) {
  return (matrix * 131 + row * 37 + column * column * 11) % 97 - 48;
}

template <class Instruction>
void expect_layout(const Layout& layout, const char* arch, int depth, Instruction instruction) {
  std::map<char, std::array<std::array<double, 4>, 64>> registers{{'A', {}}, {'B', {}}, {'C', {}}};
  for (const auto& [entry, slot] : layout) {
    const auto [matrix, row, column] = entry;
    registers[matrix].at(slot.lane).at(slot.element) = value_at(matrix, row, column);
  }
  const auto kernel = [&] {
    instruction(registers.at('C')[threadIdx.x], registers.at('A')[threadIdx.x],
                registers.at('B')[threadIdx.x]);
  };
  cpu::stand_in_for(*find_arch(arch));
  cpu::enqueue_grid({1, static_cast<unsigned>(find_arch(arch)->wave)}, nullptr, kernel);
  for (const auto& [entry, slot] : layout) {
    const auto [matrix, row, column] = entry;
    if (matrix != 'D') continue;
    double expected = value_at('C', row, column);
    for (int step = 0; step < depth; ++step)
      expected += value_at('A', row, step) * value_at('B', step, column);
    ASSERT_EQ(registers['C'].at(slot.lane).at(slot.element), expected)
        << "D[" << row << "][" << column << "]";
  }
}

TEST(MatrixInstruction, MfmaMatchesAmdsTable) {
  std::ifstream file(environment("GEMMLAB_TEST_DATA") + "/mfma_layouts.csv");
  if (!file) GTEST_SKIP() << "GEMMLAB_TEST_DATA does not name a folder with mfma_layouts.csv";
  const Layout layout = read_mfma_layout(file);
  ASSERT_EQ(layout.size(), 64 + 64 + 256 + 256);
  expect_layout(layout, "gfx942", 4, [](auto& d, const auto& a, const auto& b) {
    d = __builtin_amdgcn_mfma_f64_16x16x4f64(a[0], b[0], d, 0, 0, 0);
  });
}

TEST(MatrixInstruction, MmaMatchesThePtxLayoutInBothShapes) {
  Layout layout;
  for (int row = 0; row < 16; ++row) {
    for (int column = 0; column < 8; ++column) {
      layout[{'A', row, column}] = {row % 8 * 4 + column % 4, row / 8 + column / 4 * 2};
      layout[{'B', row % 8, column}] = {column * 4 + row % 4, row % 8 / 4};
      layout[{'C', row, column}] =
          layout[{'D', row, column}] = {row % 8 * 4 + column / 2, row / 8 * 2 + column % 2};
    }
  }
  expect_layout(layout, "sm_90", 8, [](auto& d, const auto& a, const auto& b) {
    double sums[4] = {d[0], d[1], d[2], d[3]};
    nvidia::mma_f64_16x8x8(sums, {a[0], a[1], a[2], a[3]}, {b[0], b[1]});
    d = std::to_array(sums);
  });
  expect_layout(layout, "sm_80", 8, [](auto& d, const auto& a, const auto& b) {
    for (int i = 0; i < 4; ++i)
      nvidia::mma_f64_8x8x4(d[i % 2 * 2], d[i % 2 * 2 + 1], a[i], b[i / 2]);
  });
}

}  // namespace
}  // namespace gemmlab
