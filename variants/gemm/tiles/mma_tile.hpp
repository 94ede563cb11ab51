// One warp's part of C on NVIDIA's FP64 tensor cores.
//
// It computes the transpose, with our B as the instruction's 16x8 operand, and renumbers k and
// the columns. Each 16-byte load from the stage then lands in two neighbouring operand registers:
//   - the instruction's rows g and g + 8 are columns 2g and 2g + 1 of a panel;
//   - its steps t and t + 4 are the two values of one packet along k. Lanes t = 0..3 take packets
//     {0, 3, 5, 6} and then {1, 2, 4, 7}, which spreads both operands over all the banks.
#pragma once

#include <gemmlab/instructions/mma.hpp>

#include "swizzled_stage.hpp"

namespace tiles {

template <int Rows, int Columns>
struct MmaTile {
  static_assert(Rows % 8 == 0 && Columns % kPanelColumns == 0,
                "rows come in 8s and columns in 16s");
  static constexpr int kRowGroups = Rows / 8;
  static constexpr int kPanels = Columns / kPanelColumns;

  struct Panel {
    double at[4];
  };

  __device__ static int lane_g() { return static_cast<int>(threadIdx.x % 32 / 4); }
  __device__ static int lane_t() { return static_cast<int>(threadIdx.x % 4); }

  // Where a lane's operands lie in a stage, in bytes, for each half of its 16 steps.
  struct Offsets {
    template <int StageRows, int StageColumns>
    __device__ static Offsets in(const SwizzledStage<StageRows, StageColumns>* /*stage*/,
                                 int warp_row, int warp_column) {
      const int g = lane_g();
      const int t = lane_t();
      const auto at = [](int line, int packet) {
        return static_cast<int>(line * sizeof(Line)) + 16 * (packet ^ line % 8);
      };
      Offsets offsets{};
      for (int half = 0; half < 2; ++half) {
        const int packet = (2 * t + (t ^ t >> 1) % 2) ^ half;
        offsets.rows[half] = at(warp_row + g, packet);
        for (int odd = 0; odd < 2; ++odd)
          offsets.panels[half][odd] = at(StageRows + warp_column + 2 * packet + odd, g);
      }
      return offsets;
    }

    int rows[2], panels[2][2];
  };

  // Operands for eight steps: all the rows, and the first `Panels` panels.
  template <int Panels>
  struct Operands {
    __device__ void load(const void* stage, const Offsets& offsets, int half) {
#pragma unroll
      for (int i = 0; i < kRowGroups; ++i) rows[i] = packet_at(stage, offsets.rows[half], 8 * i);
#pragma unroll
      for (int j = 0; j < Panels; ++j) panels[j] = panel_at(stage, offsets, half, j);
    }

    Packet<double> rows[kRowGroups];
    Panel panels[Panels];
  };

  // What the first instructions on a stage need.
  using Head = Operands<1>;

  // Halfway through, when nothing more is read from this stage, it calls `between_halves`. A
  // caller that loads the next stage's head there never leaves the tensor cores waiting.
  template <class Action>
  __device__ void multiply(const void* stage, const Offsets& offsets, const Head& head,
                           Action between_halves) {
#pragma unroll
    for (int j = 0; j < kPanels; ++j)
      multiply_panel(j, head.rows, j == 0 ? head.panels[0] : panel_at(stage, offsets, 0, j));
    Operands<kPanels> second;
    second.load(stage, offsets, 1);
    between_halves();
#pragma unroll
    for (int j = 0; j < kPanels; ++j) multiply_panel(j, second.rows, second.panels[j]);
  }

  __device__ void multiply(const void* stage, const Offsets& offsets) {
    Head head;
    head.load(stage, offsets, 0);
    multiply(stage, offsets, head, [] {});
  }

  // Calls visit(row, column, first, second) for each of the lane's pairs of neighbouring sums.
  template <class Visit>
  __device__ void for_each_pair(Visit visit) const {
#pragma unroll
    for (int i = 0; i < 2 * kRowGroups; ++i) {
#pragma unroll
      for (int j = 0; j < kPanels; ++j) {
        visit(i / 2 * 8 + 2 * lane_t() + i % 2, j * kPanelColumns + 2 * lane_g(),
              sums[i / 2][j][i % 2], sums[i / 2][j][i % 2 + 2]);
      }
    }
  }

  double sums[kRowGroups][kPanels][4] = {};

 private:
  __device__ static Packet<double> packet_at(const void* stage, int offset, int lines_on) {
    return *reinterpret_cast<const Packet<double>*>(static_cast<const char*>(stage) + offset +
                                                    lines_on * sizeof(Line));
  }

  __device__ static Panel panel_at(const void* stage, const Offsets& offsets, int half, int j) {
    const Packet<double> even = packet_at(stage, offsets.panels[half][0], j * kStageDepth);
    const Packet<double> odd = packet_at(stage, offsets.panels[half][1], j * kStageDepth);
    return {{even.at[0], even.at[1], odd.at[0], odd.at[1]}};
  }

  __device__ void multiply_panel(int j, const Packet<double> (&rows)[kRowGroups],
                                 const Panel& panel) {
#pragma unroll
    for (int i = 0; i < kRowGroups; ++i)
      gemmlab::nvidia::mma_f64_16x8x8(sums[i][j], panel.at, rows[i].at);
  }
};

}  // namespace tiles
