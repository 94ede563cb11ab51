// The model of Snitch, and the three kernels on it.
#include <gmock/gmock.h>

#include <numeric>

#include "gemm/snitch/streamed_gemm.hpp"

namespace {

using namespace gemmlab::snitch;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::array kKernels{"snitch_baseline", "snitch_ssr", "snitch_ssr_frep"};

struct Result {
  std::vector<double> c;
  gemmlab::Cycles cycles;
};

// On the inputs of Snitch's own benchmark.
Result run_kernel(const std::string& name, int m, int n, int k, int cores) {
  const auto filled = [](int seed, int count) {
    std::vector<double> values(count);
    for (int i = 0; i < count; ++i) values[i] = (seed + i) * 3.141;
    return values;
  };
  const std::vector<double> a = filled(1, m * k);
  const std::vector<double> b = filled(2, k * n);
  Result result{filled(3, m * n), {}};
  const auto& variants = gemmlab::this_module().variants;
  const gemmlab::Product product =
      gemmlab::Gemm<double>{m, n, k, 1, 1, a.data(), b.data(), result.c.data(), k, n, n}
          .described();
  const gemmlab::ErasedLaunch launch =
      std::ranges::find(variants, name, [](const auto& entry) {
        return entry.info.name;
      })->factory(product, gemmlab::Params({{"threads", cores}, {"scratchpad_kib", 4096}}));
  launch.run(&product, nullptr);
  result.cycles = launch.cycles();
  return result;
}

TEST(SnitchKernels, GiveTheBenchmarksRowChecksums) {
  for (const char* name : kKernels) {
    const std::vector<double> c = run_kernel(name, 16, 16, 16, 8).c;
    const auto row_sum = [&](int row) {
      return std::accumulate(&c[16 * row], &c[16 * row] + 16, 0.0);
    };
    EXPECT_NEAR(row_sum(0), 3639380.308992, 1e-6) << name;
    EXPECT_NEAR(row_sum(1), 8873363.395584, 1e-6) << name;
    EXPECT_NEAR(row_sum(15), 82149126.607872, 1e-6) << name;
  }
}

TEST(SnitchKernels, AgreeBitForBitWithEveryRemainder) {
  for (const auto& [m, n, k, cores] : std::vector<std::array<int, 4>>{{32, 32, 32, 1},
                                                                      {1, 1, 1, 8},
                                                                      {7, 5, 3, 2},
                                                                      {3, 6, 9, 8},
                                                                      {9, 11, 2, 4},
                                                                      {1, 3, 70000, 1}}) {
    const std::vector<double> first = run_kernel(kKernels[0], m, n, k, cores).c;
    EXPECT_EQ(run_kernel(kKernels[1], m, n, k, cores).c, first) << m << "x" << n << "x" << k;
    EXPECT_EQ(run_kernel(kKernels[2], m, n, k, cores).c, first) << m << "x" << n << "x" << k;
  }
}

TEST(SnitchKernels, UseTheFpuAsTheirInstructionsAllow) {
  using testing::AllOf, testing::Gt, testing::Lt;
  for (const int cores : {1, 8}) {
    const auto use = [&](int kernel) {
      return run_kernel(kKernels[kernel], 32, 32, 32, cores).cycles.fpu_use;
    };
    EXPECT_THAT(use(0), AllOf(Gt(0.2), Lt(8.0 / 24)));
    EXPECT_THAT(use(1), AllOf(Gt(0.5), Lt(4.0 / 6)));
    EXPECT_THAT(use(2), AllOf(Gt(0.85), Lt(1)));
  }
}

class SnitchCore : public testing::Test {
 protected:
  static constexpr Word kBase = Scratchpad::kStart;

  SnitchCore() { std::iota(memory_.values().begin(), memory_.values().end(), 0); }

  std::vector<int> registers_of(int stream, int first, int count) {
    std::vector<int> values;
    for (int i = 0; i < count; ++i)
      values.push_back(static_cast<int>(core_.configuration(stream, first + i)));
    return values;
  }

  double value_of(Register reg) {
    core_.fsd(reg, kBase + 1016);
    return memory_.at(kBase + 1016);
  }

  template <class Program>
  Cycle cycles_of(Program program) {
    core_.fence();
    const Cycle start = core_.cycle();
    program();
    core_.fence();
    return core_.cycle() - start;
  }

  template <class Program>
  std::string fault_of(Program program) {
    Core core(memory_);
    try {
      program(core);
    } catch (const Fault& fault) {
      return fault.what();
    }
    return "none";
  }

  Scratchpad memory_{1024};
  Core core_{memory_};
};

TEST_F(SnitchCore, StreamsGetTheBenchmarksBoundsAndStrides) {
  streamed::start_streams(core_, {2, 16, 16, kBase, 128, kBase, 16, kBase, 128}, kBase, 4, 4);
  EXPECT_THAT(registers_of(0, kBound, 3), ElementsAre(15, 3, 1));
  EXPECT_THAT(registers_of(0, kStride, 3), ElementsAre(8, -120, 904));
  EXPECT_THAT(registers_of(0, kRepeat, 1), ElementsAre(3));
  EXPECT_THAT(registers_of(1, kBound, 4), ElementsAre(3, 15, 3, 1));
  EXPECT_THAT(registers_of(1, kStride, 4), ElementsAre(8, 104, -1912, -2040));
}

TEST_F(SnitchCore, OnlyTheMovingLoopsStrideIsAdded) {
  for (const auto& [reg, value] : std::vector<std::pair<int, Word>>{{kBound, 1},
                                                                    {kBound + 1, 1},
                                                                    {kStride, 16},
                                                                    {kStride + 1, 87},
                                                                    {kRepeat, 1},
                                                                    {kStartRead + 1, kBase + 8}})
    core_.configure(1, reg, value);
  core_.use_streams(true);
  std::vector<double> delivered;
  for (int i = 0; i < 8; ++i) delivered.push_back(value_of(ft1));
  EXPECT_THAT(delivered, ElementsAre(1, 1, 3, 3, 13, 13, 15, 15));
  EXPECT_THROW(value_of(ft1), Fault);
}

TEST_F(SnitchCore, ADependentMultiplyAddWaitsFourCycles) {
  const auto chain = [&](Word turns, Frep form) {
    return cycles_of([&] { core_.frep(turns, [&] { core_.fmadd(4, 10, 11, 4); }, form); });
  };
  EXPECT_EQ(chain(200, {}) - chain(100, {}), 400);
  const Frep staggered{.stagger_max = 3, .stagger_mask = 0b1001};
  EXPECT_EQ(chain(200, staggered) - chain(100, staggered), 100);
}

TEST_F(SnitchCore, TheIntegerCoreRunsBesideFrepButNotBesideItsOwnLoop) {
  const auto four = [&] {
    for (Register sum = 4; sum < 8; ++sum) core_.fmadd(sum, 10, 11, sum);
  };
  const Cycle alone = cycles_of([&] { core_.frep(100, four); });
  EXPECT_EQ(cycles_of([&] {
              core_.frep(100, four);
              for (int i = 0; i < 300; ++i) core_.alu(0);
            }),
            alone);
  EXPECT_EQ(cycles_of([&] { core_.loop(200, four); }) - cycles_of([&] { core_.loop(100, four); }),
            600);
}

TEST_F(SnitchCore, InnerAndOuterFrepTakeAStreamInDifferentOrders) {
  for (const bool inner : {false, true}) {
    start_stream(core_, 0, kBase + 8, {{4, 8}});
    for (const Register sum : {4, 5}) core_.fld(sum, kBase);
    core_.use_streams(true);
    core_.frep(2,
               [&] {
                 core_.fadd(4, 4, ft0);
                 core_.fadd(5, 5, ft0);
               },
               {.inner = inner});
    EXPECT_EQ(value_of(4), inner ? 1 + 2 : 1 + 3);
  }
}

TEST_F(SnitchCore, WhatTheHardwareCannotDoIsAFault) {
  EXPECT_THAT(fault_of([](Core& core) { core.fld(4, kBase + 1024); }), HasSubstr("0x10000400"));
  EXPECT_THAT(fault_of([](Core& core) { core.fld(4, kBase, 2048); }), HasSubstr("12 bits"));
  EXPECT_THAT(fault_of([](Core& core) { core.frep(0, [&] { core.fmv(4, 5); }); }),
              HasSubstr("iterations"));
  EXPECT_THAT(fault_of([](Core& core) { core.frep(2, [&] { core.alu(0); }); }),
              HasSubstr("only floating-point"));
  EXPECT_THAT(fault_of([](Core& core) {
                core.frep(2, [&] {
                  for (int i = 0; i < 17; ++i) core.fmv(4, 5);
                });
              }),
              HasSubstr("1 to 16"));
  EXPECT_THAT(fault_of([](Core& core) {
                for (int job = 0; job < 3; ++job) start_stream(core, 0, kBase, {{1, 8}});
              }),
              HasSubstr("already waits"));
}

}  // namespace
