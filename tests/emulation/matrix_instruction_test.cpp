// The emulated matrix instructions, against descriptions that are independent of their code.
#include <gtest/gtest.h>

#include <fstream>
#include <gemmlab/instructions/load_matrix.hpp>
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
Layout read_mfma_layout(const std::string& wanted) {
  const bool has_16_bits = wanted.ends_with("f16");
  std::ifstream file(environment("GEMMLAB_TEST_DATA") +
                     (has_16_bits ? "/mfma_layouts_16bit.csv" : "/mfma_layouts.csv"));
  Layout layout;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(wanted)) continue;
    std::ranges::replace(line, ',', ' ');
    std::string instruction;
    char matrix = 0;
    int block = 0, row = 0, column = 0, lane = 0, first_register = 0, byte = 0;
    std::istringstream(line) >> instruction >> matrix >> block >> row >> column >> lane >>
        first_register >> byte;
    const int of_inputs = has_16_bits ? 16 : 8;
    const int bits = wanted.ends_with("f64") ? 64 : matrix == 'A' || matrix == 'B' ? of_inputs : 32;
    layout[{matrix, row, column}] = {lane, (32 * first_register + 8 * byte) / bits};
  }
  return layout;
}

constexpr const char* kNoTable =
    "GEMMLAB_TEST_DATA does not name a folder with the mfma_layouts tables";

double value_at(int matrix, int row, int column) {
  return (matrix * 131 + row * 37 + column * column * 11) % 97 - 48;
}

template <std::size_t Elements = 4, class Instruction>
void expect_layout(const Layout& layout, const char* arch, int depth, Instruction instruction) {
  std::map<char, std::array<std::array<double, Elements>, 64>> registers{
      {'A', {}}, {'B', {}}, {'C', {}}};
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

// The places of the entries are the formulas of AMD's matrix instruction calculator.
TEST(MatrixInstruction, MfmasOfSeveralBlocksPutEachEntryInItsPlace) {
  using Place = std::function<Slot(int block, int i, int j)>;
  const auto expect = [](int side, int blocks, const Place& place, int cbsz, int blgp,
                         auto instruction) {
    std::array<std::array<float, 32>, 64> sums{};
    cpu::stand_in_for(*find_arch("gfx942"));
    cpu::enqueue_grid({1, 64}, nullptr, [&] {
      const int lane = static_cast<int>(threadIdx.x);
      std::ranges::copy(instruction(value_at('A', lane, 0), value_at('B', lane, 0), cbsz, blgp),
                        sums.at(lane).begin());
    });
    for (int entry = 0; entry < blocks * side * side; ++entry) {
      const int block = entry / side / side, i = entry / side % side, j = entry % side;
      const int lane_of_a = side * (cbsz == 1 ? block | 1 : block) + i,
                lane_of_b = (side * block + j + (blgp == 3 ? 16 : 0)) % 64;
      const Slot slot = place(block, i, j);
      ASSERT_EQ(sums.at(slot.lane).at(slot.element),
                value_at('A', lane_of_a, 0) * value_at('B', lane_of_b, 0))
          << side << " " << entry;
    }
  };
  for (const auto& [cbsz, blgp] : {std::pair(0, 0), std::pair(1, 3)}) {
    expect(
        32, 2,
        [](int block, int i, int j) {
          return Slot{32 * (i / 4) % 64 + j, 16 * block + 4 * (i / 8) + i % 4};
        },
        cbsz, blgp,
        [](float a, float b, int size, int lanes) {
          return __builtin_amdgcn_mfma_f32_32x32x1f32(a, b, std::array<float, 32>{}, size, size,
                                                      lanes);
        });
    expect(
        16, 4, [](int block, int i, int j) { return Slot{16 * (i / 4) + j, 4 * block + i % 4}; },
        cbsz, blgp,
        [](float a, float b, int size, int lanes) {
          return __builtin_amdgcn_mfma_f32_16x16x1f32(a, b, std::array<float, 16>{}, size, size,
                                                      lanes);
        });
    expect(
        4, 16, [](int block, int i, int j) { return Slot{4 * block + j, i}; }, cbsz, blgp,
        [](float a, float b, int size, int lanes) {
          return __builtin_amdgcn_mfma_f32_4x4x1f32(a, b, std::array<float, 4>{}, size, size,
                                                    lanes);
        });
  }
}

TEST(MatrixInstruction, IntegerMfmaMatchesAmdsTable) {
  const Layout layout = read_mfma_layout("v_mfma_i32_32x32x16_i8");
  if (layout.empty()) GTEST_SKIP() << kNoTable;
  ASSERT_EQ(layout.size(), 512 + 512 + 1024 + 1024);
  expect_layout<16>(layout, "gfx942", 16, [](auto& d, const auto& a, const auto& b) {
    const auto bytes_of = [](const auto& values) {
      std::uint64_t bytes = 0;
      for (int y = 0; y < 8; ++y)
        bytes |= static_cast<std::uint64_t>(static_cast<int>(values[y]) & 0xFF) << 8 * y;
      return bytes;
    };
    amd::Int16 sums;
    std::ranges::copy(d, sums.begin());
    amd::mfma_i32_32x32x16(sums, bytes_of(a), bytes_of(b));
    std::ranges::copy(sums, d.begin());
  });
}

TEST(MatrixInstruction, MfmaMatchesAmdsTable) {
  const Layout layout = read_mfma_layout("v_mfma_f64_16x16x4_f64");
  if (layout.empty()) GTEST_SKIP() << kNoTable;
  ASSERT_EQ(layout.size(), 64 + 64 + 256 + 256);
  expect_layout(layout, "gfx942", 4, [](auto& d, const auto& a, const auto& b) {
    d = __builtin_amdgcn_mfma_f64_16x16x4f64(a[0], b[0], d, 0, 0, 0);
  });
}

template <class T, std::size_t Count, std::size_t Elements>
std::array<T, Count> first_as(const std::array<double, Elements>& values) {
  std::array<T, Count> converted{};
  std::copy_n(values.begin(), Count, converted.begin());
  return converted;
}

template <class T, std::size_t Elements, class Builtin>
void expect_16_bit_layout(const std::string& name, Builtin builtin) {
  const Layout layout = read_mfma_layout(name);
  if (layout.empty()) GTEST_SKIP() << kNoTable;
  ASSERT_EQ(layout.size(), 512 + 128 * Elements);
  expect_layout<Elements>(
      layout, "gfx942", Elements == 4 ? 16 : 8, [&](auto& d, const auto& a, const auto& b) {
        std::ranges::copy(
            builtin(first_as<T, 4>(a), first_as<T, 4>(b), first_as<float, Elements>(d)), d.begin());
      });
}

TEST(MatrixInstruction, The16BitMfmasMatchAmdsTable) {
  expect_16_bit_layout<Half, 4>("v_mfma_f32_16x16x16_f16", [](auto... operands) {
    return __builtin_amdgcn_mfma_f32_16x16x16f16(operands..., 0, 0, 0);
  });
  expect_16_bit_layout<BFloat16, 4>("v_mfma_f32_16x16x16_bf16", [](auto... operands) {
    return __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(operands..., 0, 0, 0);
  });
  expect_16_bit_layout<Half, 16>("v_mfma_f32_32x32x8_f16", [](auto... operands) {
    return __builtin_amdgcn_mfma_f32_32x32x8f16(operands..., 0, 0, 0);
  });
  expect_16_bit_layout<BFloat16, 16>("v_mfma_f32_32x32x8_bf16", [](auto... operands) {
    return __builtin_amdgcn_mfma_f32_32x32x8bf16_1k(operands..., 0, 0, 0);
  });
}

TEST(MatrixInstruction, The16BitMmaMatchesThePtxLayout) {
  Layout layout;
  for (int row = 0; row < 16; ++row) {
    for (int column = 0; column < 16; ++column) {
      const int lane = row % 8 * 4 + column % 8 / 2;
      layout[{'A', row, column}] = {lane, column % 2 + row / 8 * 2 + column / 8 * 4};
      if (column >= 8) continue;
      layout[{'B', row, column}] = {column * 4 + row % 8 / 2, row % 2 + row / 8 * 2};
      layout[{'C', row, column}] = layout[{'D', row, column}] = {lane, row / 8 * 2 + column % 2};
    }
  }
  expect_layout<8>(layout, "sm_90", 16, [](auto& d, const auto& a, const auto& b) {
    const auto left = std::bit_cast<std::array<unsigned, 4>>(first_as<BFloat16, 8>(a));
    const auto right = std::bit_cast<std::array<unsigned, 2>>(first_as<BFloat16, 4>(b));
    float sums[4];
    std::ranges::copy(first_as<float, 4>(d), sums);
    nvidia::mma_16x8x16<BFloat16>(sums, {left[0], left[1], left[2], left[3]}, {right[0], right[1]});
    std::ranges::copy(sums, d.begin());
  });
}

TEST(MatrixInstruction, LdmatrixGivesEachLaneTwoNeighbours) {
  alignas(16) std::uint16_t rows[32][8];
  for (int i = 0; i < 256; ++i) rows[i / 8][i % 8] = i;
  unsigned plain[32][4];
  unsigned transposed[32][4];
  cpu::stand_in_for(*find_arch("sm_90"));
  cpu::enqueue_grid({1, 32}, nullptr, [&] {
    __shared__ std::uint16_t staged[32][8];
    std::memcpy(staged[threadIdx.x], rows[threadIdx.x], sizeof staged[0]);
    nvidia::load_matrices(plain[threadIdx.x], staged[threadIdx.x]);
    nvidia::load_matrices<true>(transposed[threadIdx.x], staged[threadIdx.x]);
  });
  // Lane 13 has row 3, and columns 2 and 3. Matrix 2 starts at 128.
  EXPECT_EQ(plain[13][2], 154 | 155 << 16);
  EXPECT_EQ(transposed[13][2], 147 | 155 << 16);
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
