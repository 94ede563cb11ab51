// Runs each kind of PTX instruction that the cpu backend has on seeded operands, and reports a
// digest of its results. The operands of the matrix instructions are small integers, so their sums
// are exact.
// gemmlab: backends=cuda
#include <cuda.h>
#include <cuda_runtime.h>

#include <gemmlab/gemm.hpp>
#include <random>

#include "hopper/driver_function.hpp"

namespace {

using Word = unsigned;
using Long = unsigned long long;
constexpr int kWords = 8192, kEach = 32;  // in all, and for each thread
enum Data { kBits, kF16, kBf16, kF32, kTf32, kF64, kFp8, kReals, kWideFp8 };

std::vector<Word> operands(Data data) {
  std::mt19937 random(data);
  std::vector<Word> words(kWords);
  const auto small = [&] { return static_cast<float>(static_cast<int>(random() % 7) - 3); };
  const auto pair = [&]<class T>(T) {
    const Word low = std::bit_cast<std::uint16_t>(T(small()));
    return low | std::bit_cast<std::uint16_t>(T(small())) << 16;
  };
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Word bits = random();
    words[i] = data == kF16       ? pair(gemmlab::Half())
               : data == kBf16    ? pair(gemmlab::BFloat16())
               : data == kF32     ? std::bit_cast<Word>(small())
               : data == kTf32    ? std::bit_cast<Word>(small() + 4) | bits % 8192
               : data == kF64     ? (i % 2 == 0 ? 0 : std::bit_cast<Long>(1.0 * small()) >> 32)
               : data == kFp8     ? (bits & 0x84848484) | 0x38383838
               : data == kWideFp8 ? (bits & 0xBFBFBFBF) + 0x18181818
               : data == kReals   ? (bits & 0x8FFFFFFF) + 0x38000000
                                  : bits;
  }
  return words;
}

struct Trial {
  std::string name;
  Data data;
  std::function<void(const Word*, Word*)> launch;
};
std::vector<Trial> trials;

// In the body, a thread has its operands in r, f, d and l, and its results in R, F, D and L.
#define TRIAL(name, data, ...)                                                            \
  __global__ void name(const Word* in, Word* out) {                                       \
    __shared__ __align__(1024) Word shared[kWords];                                       \
    for (int i = threadIdx.x; i < kWords; i += 128) shared[i] = in[i];                    \
    asm volatile("fence.proxy.async;" ::: "memory");                                      \
    __syncthreads();                                                                      \
    [[maybe_unused]] const Word base = __cvta_generic_to_shared(shared), t = threadIdx.x; \
    [[maybe_unused]] const Word* r = in + kEach * t;                                      \
    [[maybe_unused]] const auto* f = reinterpret_cast<const float*>(r);                   \
    [[maybe_unused]] const auto* d = reinterpret_cast<const double*>(r);                  \
    [[maybe_unused]] const auto* l = reinterpret_cast<const Long*>(r);                    \
    Word* R = out + kEach * t;                                                            \
    [[maybe_unused]] auto* F = reinterpret_cast<float*>(R);                               \
    [[maybe_unused]] auto* D = reinterpret_cast<double*>(R);                              \
    [[maybe_unused]] auto* L = reinterpret_cast<Long*>(R);                                \
    __VA_ARGS__;                                                                          \
    __syncthreads();                                                                      \
    for (int i = threadIdx.x; i < kWords / 2; i += 128) out[kWords / 2 + i] ^= shared[i]; \
  }                                                                                       \
  const auto name##_added = trials.emplace_back(                                          \
      Trial{#name, data, [](const Word* in, Word* out) { name<<<1, 128>>>(in, out); }})

#define WORDS(i, text) \
  asm volatile(text : "=r"(R[i]) : "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3] % 40))
#define REALS(i, text) asm volatile(text : "=r"(R[i]) : "f"(f[0]), "f"(f[1]), "f"(f[2]))
#define LONGS(i, text) asm volatile(text : "=l"(L[i]) : "l"(l[0]), "l"(l[1]), "r"(r[4]), "r"(r[5]))

TRIAL(integers, kBits, WORDS(0, "add.s32 %0, %1, %2;"); WORDS(1, "sub.u32 %0, %1, 0x10;");
      WORDS(2, "mul.hi.s32 %0, %1, %2;"); WORDS(3, "mad.lo.u32 %0, %1, %2, %3;");
      WORDS(4, "div.s32 %0, %1, -77;"); WORDS(5, "rem.u32 %0, %1, 1000;");
      WORDS(6, "min.s32 %0, %1, %2;"); WORDS(7, "max.u32 %0, %1, %2;"); WORDS(8, "abs.s32 %0, %1;");
      WORDS(9, "neg.s32 %0, %1;"); LONGS(5, "mad.wide.s32 %0, %3, %4, %1;");
      LONGS(6, "mul.hi.u64 %0, %1, %2;"); LONGS(7, "cvt.s64.s32 %0, %3;");
      LONGS(8, "mov.b64 %0, {%3, %4};"));
TRIAL(bits, kBits, WORDS(0, "shl.b32 %0, %1, %4;"); WORDS(1, "shr.s32 %0, %1, %4;");
      WORDS(2, "shr.u32 %0, %1, %4;"); WORDS(3, "lop3.b32 %0, %1, %2, %3, 0x6A;");
      WORDS(4, "prmt.b32 %0, %1, %2, %3;"); WORDS(5, "bfe.s32 %0, %1, 5, 7;");
      WORDS(6, "popc.b32 %0, %1;");
      WORDS(7,
            "{ .reg .b32 a; not.b32 a, %1; xor.b32 a, a, %2; or.b32 a, a, 9; and.b32 %0, a, %3; }");
      WORDS(8, "{ .reg .b16 h<2>; mov.b32 {h0, h1}, %1; mov.b32 %0, {h1, h0}; }");
      WORDS(9, "cvt.sat.s8.s32 %0, %4;"));
TRIAL(predicates, kBits,
      WORDS(0, "{ .reg .pred p; setp.lt.s32 p, %1, %2; selp.b32 %0, %1, %3, p; }");
      WORDS(1,
            "{ .reg .pred p, q; setp.hs.u32 p|q, %1, %2; setp.ne.or.u32 p, %4, 3, !q; selp.b32 %0, "
            "1, 2, p; @q mov.b32 %0, 7; }");
      WORDS(2,
            "{ .reg .pred p; .reg .b32 n, s; mov.u32 n, %4; mov.u32 s, %%tid.x; again: add.u32 s, "
            "s, n; sub.s32 n, n, 1;"
            "setp.ge.s32 p, n, 0; @p bra again; mov.u32 n, %%laneid; mad.lo.u32 %0, s, 128, n; }"));
TRIAL(reals, kReals, REALS(0, "add.rz.f32 %0, %1, %2;"); REALS(1, "mul.rp.f32 %0, %1, %2;");
      REALS(2, "fma.rm.f32 %0, %1, %2, %3;"); REALS(3, "fma.rn.f32 %0, %1, 0f3F8CCCCD, %3;");
      REALS(4, "div.rn.f32 %0, %1, %2;"); REALS(5, "max.f32 %0, %1, 0.5;");
      REALS(6, "add.sat.f32 %0, %1, %2;");
      REALS(7, "{ .reg .pred p; setp.gtu.f32 p, %1, %2; selp.b32 %0, 1, 0, p; }"));
TRIAL(packed_reals, kF16, WORDS(0, "fma.rn.f16x2 %0, %1, %2, %3;");
      WORDS(1, "add.f16x2 %0, %1, %2;"));
TRIAL(conversions, kReals, REALS(0, "cvt.rn.f16x2.f32 %0, %1, %2;");
      REALS(1, "cvt.rz.bf16x2.f32 %0, %1, %2;"); REALS(2, "cvt.rna.tf32.f32 %0, %1;");
      REALS(3, "cvt.rzi.s32.f32 %0, %1;"); REALS(4, "cvt.rni.u32.f32 %0, %1;");
      REALS(5, "cvt.rmi.f32.f32 %0, %1;"); REALS(6, "cvt.rn.relu.satfinite.f16x2.f32 %0, %1, %2;");
      REALS(7, "{ .reg .b16 h; cvt.rn.bf16.f32 h, %1; cvt.f32.bf16 %0, h; }");
      WORDS(8, "cvt.rn.f32.s32 %0, %1;"));
TRIAL(conversions_of_fp8, kReals,
      REALS(0,
            "{ .reg .b16 h<2>; cvt.rn.satfinite.e4m3x2.f32 h0, %1, %2; cvt.rn.satfinite.e5m2x2.f32 "
            "h1, %1, %2; mov.b32 %0, {h0, h1}; }");
      REALS(1,
            "{ .reg .b16 h; cvt.rn.satfinite.e4m3x2.f32 h, %1, %2; cvt.rn.f16x2.e4m3x2 %0, h; }");
      REALS(2,
            "{ .reg .b16 h; .reg .b32 w; cvt.rn.f16x2.f32 w, %1, %2; "
            "cvt.rn.satfinite.relu.e5m2x2.f16x2 h, w; cvt.rn.f16x2.e5m2x2 %0, h; }"));
TRIAL(lanes, kBits, WORDS(0, "shfl.sync.up.b32 %0, %1, 3, 0x1800, -1;");
      WORDS(1, "shfl.sync.down.b32 %0, %1, 5, 0x101F, -1;");
      WORDS(2, "shfl.sync.bfly.b32 %0, %1, 9, 31, -1;");
      WORDS(3, "shfl.sync.idx.b32 %0, %1, %4, 31, -1;");
      WORDS(4, "{ .reg .pred p; setp.lt.u32 p, %1, %2; vote.sync.ballot.b32 %0, p, -1; }");
      WORDS(5, "{ .reg .pred p; elect.sync _|p, -1; selp.b32 %0, 1, 0, p; }");
      WORDS(6, "movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;"));

#define FOUR(kind, x, i) kind(x[i]), kind(x[i + 1]), kind(x[i + 2]), kind(x[i + 3])
TRIAL(memory, kBits,
      asm volatile("ld.shared.v4.b32 {%0,%1,%2,%3}, [%4 + 32];" : FOUR("=r", R,
                                                                       0) : "r"(base + 16 * t));
      asm volatile("ld.global.nc.L2::128B.s8 %0, [%1 + 3];" : "=r"(R[4]) : "l"(r)); __syncthreads();
      asm volatile("st.shared.v2.b32 [%0], {%1, %2};" ::"r"(base + 8 * t), "r"(r[0]),
                   "r"(r[1]) : "memory");
      asm volatile("red.shared.add.u32 [%0], %1;" ::"r"(base + 4096), "r"(r[0]) : "memory");
      asm volatile("atom.shared.max.s32 %0, [%1], %2;" : "=r"(R[5]) : "r"(base + 8192 + 4 * t),
                   "r"(r[0]) : "memory"));
TRIAL(
    copies, kBits,
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(base + 16 * t), "l"(r),
                 "r"(r[0] % 17) : "memory");
    asm volatile(
        "{ .reg .pred p; setp.lt.s32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], 8, p; }" ::"r"(
            base + 4096 + 8 * t),
        "l"(r), "r"(r[1]) : "memory");
    asm volatile("cp.async.commit_group; cp.async.wait_group 0;" :: : "memory"));
TRIAL(matrices, kBits, const Word row = base + (t * 37 % 128) * 16;
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : FOUR(
          "=r", R, 0) : "r"(row));
      asm volatile("ldmatrix.sync.aligned.m8n8.x%3.trans.shared.b16 {%0,%1}, [%2];" : "=r"(R[4]),
                   "=r"(R[5]) : "r"(row), "n"(2));
      asm volatile(
          "stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0 + 4096], {%1,%2,%3,%4};" ::"r"(row),
          FOUR("r", r, 0) : "memory");
      asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0 + 8192], {%1};" ::"r"(row),
                   "r"(r[7]) : "memory"));

// Each operand's list names as many of its registers as the shape takes.
#define MMA(name, data, form, kind, in, out, D, A, B, C)                        \
  TRIAL(name, data,                                                             \
        asm volatile("mma.sync.aligned." form " {" D "}, {" A "}, {" B "}, {" C \
                     "};" : FOUR("+" kind, out, 0) : FOUR(kind, in, 0),         \
                     FOUR(kind, in, 4), FOUR(kind, in, 8)))
#define ALL "%0,%1,%2,%3"
MMA(mma_f16, kF16, "m16n8k16.row.col.f16.f16.f16.f16", "r", r, R, "%0,%1", "%4,%5,%6,%7", "%8,%9",
    "%10,%11");
MMA(mma_f16_k8, kF16, "m16n8k8.row.col.f32.f16.f16.f32", "r", r, R, ALL, "%4,%5", "%8", ALL);
MMA(mma_bf16, kBf16, "m16n8k16.row.col.f32.bf16.bf16.f32", "r", r, R, ALL, "%4,%5,%6,%7", "%8,%9",
    ALL);
MMA(mma_tf32, kTf32, "m16n8k8.row.col.f32.tf32.tf32.f32", "r", r, R, ALL, "%4,%5,%6,%7", "%8,%9",
    ALL);
MMA(mma_tf32_k4, kF32, "m16n8k4.row.col.f32.tf32.tf32.f32", "r", r, R, ALL, "%4,%5", "%8",
    "%12,%13,%14,%15");
MMA(mma_s8, kBits, "m16n8k32.row.col.s32.s8.u8.s32", "r", r, R, ALL, "%4,%5,%6,%7", "%8,%9",
    "%12,%13,%14,%15");
MMA(mma_s8_m8, kBits, "m8n8k16.row.col.satfinite.s32.s8.s8.s32", "r", r, R, "%0,%1", "%4", "%8",
    "%12,%13");
MMA(mma_fp8, kFp8, "m16n8k32.row.col.f32.e4m3.e5m2.f32", "r", r, R, ALL, "%4,%5,%6,%7", "%8,%9",
    ALL);
MMA(mma_f64_m8, kF64, "m8n8k4.row.col.f64.f64.f64.f64", "d", d, D, "%0,%1", "%4", "%8", "%12,%13");
MMA(mma_f64, kF64, "m16n8k16.row.col.f64.f64.f64.f64", "d", d, D, ALL, "%4,%5,%6,%7,%8,%9,%10,%11",
    "%12,%13,%14,%15", ALL);

__device__ Long described(Word start, Long swizzle) {
  return swizzle << 62 | Long{1024 / 16} << 32 | 4096 / 16 << 16 | start / 16;
}

// It runs once with each swizzle. The second instruction adds to the first.
#define WGMMA(name, data, form, D, A, options)                                              \
  TRIAL(                                                                                    \
      name, data, for (int swizzle = 0; swizzle < 4; ++swizzle) {                           \
        Word sums[8] = {};                                                                  \
        asm volatile(                                                                       \
            "{ .reg .pred keep; setp.ne.b32 keep, %10, %11; wgmma.fence.sync.aligned;"      \
            "wgmma.mma_async.sync.aligned." form " {" D "}, " A ", %9, 0" options           \
            ";"                                                                             \
            "wgmma.mma_async.sync.aligned." form " {" D "}, " A ", %9, keep" options        \
            ";"                                                                             \
            "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; }"           \
            : FOUR("+r", sums, 0), FOUR("+r", sums, 4)                                      \
            : "l"(described(base, swizzle)), "l"(described(base + 16384, swizzle)), "r"(1), \
              "r"(0), FOUR("r", r, 0)                                                       \
            : "memory");                                                                    \
        for (int i = 0; i < 8; ++i) R[8 * swizzle + i] = sums[i];                           \
      })
#define EIGHT ALL ",%4,%5,%6,%7"
WGMMA(wgmma_bf16, kBf16, "m64n16k16.f32.bf16.bf16", EIGHT, "%8", ", 1, -1, 0, 0");
WGMMA(wgmma_transposed, kBf16, "m64n16k16.f32.bf16.bf16", EIGHT, "%8", ", 1, 1, 1, 1");
WGMMA(wgmma_f16_from_registers, kF16, "m64n32k16.f16.f16.f16", EIGHT, "{%12,%13,%14,%15}",
      ", 1, 1, 1");
WGMMA(wgmma_tf32, kTf32, "m64n16k8.f32.tf32.tf32", EIGHT, "%8", ", 1, 1");
WGMMA(wgmma_s8, kBits, "m64n16k32.s32.s8.u8", EIGHT, "{%12,%13,%14,%15}", "");
WGMMA(wgmma_fp8, kFp8, "m64n16k32.f32.e4m3.e5m2", EIGHT, "%8", ", 1, 1");
// These sums are not exact, and show how FP8 sums are cut.
WGMMA(wgmma_short_sums, kWideFp8, "m64n16k32.f32.e4m3.e4m3", EIGHT, "%8", ", 1, 1");

// A box that hangs over every edge of a 44 x 12 x 3 tensor goes to both blocks of a cluster, and
// then to a second tensor, once stored and once added.
__global__ void __cluster_dims__(2, 1, 1)
    boxes(const __grid_constant__ CUtensorMap from, const __grid_constant__ CUtensorMap to,
          Word bytes, int x, bool stores, Word* out) {
  __shared__ __align__(1024) Word shared[1024];
  __shared__ Long landed;
  for (Word& word : shared) word = 5;
  const Word base = __cvta_generic_to_shared(shared), barrier = __cvta_generic_to_shared(&landed);
  asm volatile(
      "mbarrier.init.shared.b64 [%0], 1; fence.proxy.async; barrier.cluster.arrive; "
      "barrier.cluster.wait;"
      "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier),
      "r"(bytes + 4)
      : "memory");
  asm volatile(
      "{ .reg .b32 a, b, other; mov.u32 other, %%cluster_ctarank; xor.b32 other, other, 1;"
      "mapa.shared::cluster.u32 a, %0, other; mapa.shared::cluster.u32 b, %1, other;"
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [a], other, [b]; }" ::"r"(
          base + 4092),
      "r"(barrier)
      : "memory");
  if (blockIdx.x == 0)
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::"
        "cluster [%0], [%1, {%3, -2, 2}], [%2], %4;" ::"r"(base),
        "l"(&from), "r"(barrier), "r"(x), "h"(static_cast<short>(3))
        : "memory");
  asm volatile(
      "{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }" ::
          "r"(barrier)
      : "memory");
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 4096;" ::"l"(
                   out + 4096 + 1024 * blockIdx.x),
               "r"(base)
               : "memory");
  if (stores && blockIdx.x == 0)
    asm volatile(
        "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%2, 0, 0}], [%1];" ::"l"(&to),
        "r"(base), "r"(x)
        : "memory");
  if (stores && blockIdx.x == 1)
    asm volatile(
        "cp.reduce.async.bulk.tensor.3d.global.shared::cta.add.bulk_group [%0, {%2, 7, 2}], "
        "[%1];" ::"l"(&to),
        "r"(base), "r"(x)
        : "memory");
  asm volatile(
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; barrier.cluster.arrive; "
      "barrier.cluster.wait;" ::
          : "memory");
}

void add_boxes(const std::string& name, int swizzle, Word width, int x, Word step = 1,
               bool fills_with_nan = false) {
  trials.push_back(
      {name, kF32, [=](const Word* in, Word* out) {
         const auto map_of = [&](const Word* tensor) {
           const cuuint64_t sizes[] = {44, 12, 3}, strides[] = {192, 4096};
           const cuuint32_t box[] = {width, 15, 2}, steps[] = {1, step, 1};
           CUtensorMap map{};
           hopper::driver_function<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled")(
               &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 3, const_cast<Word*>(tensor), sizes, strides,
               box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, static_cast<CUtensorMapSwizzle>(swizzle),
               CU_TENSOR_MAP_L2_PROMOTION_NONE,
               static_cast<CUtensorMapFloatOOBfill>(fills_with_nan));
           return map;
         };
         boxes<<<2, 1>>>(map_of(in), map_of(out), 4 * width * gemmlab::ceil_div(15U, step) * 2, x,
                         x >= 0 && !fills_with_nan, out);
       }});
}

const bool boxes_added = [] {
  for (int swizzle = 0; swizzle < 4; ++swizzle)
    add_boxes("tma_swizzle_" + std::to_string(swizzle), swizzle, 4 << swizzle, 40);
  add_boxes("tma_before_the_start", 0, 24, -8);
  add_boxes("tma_narrow_box", 3, 16, 8);
  add_boxes("tma_every_other_row", 2, 16, 8, 2);
  add_boxes("tma_nan", 0, 16, 36, 1, true);
  return true;
}();

gemmlab::Fields digests() {
  const auto in = gemmlab::workspace<Word>(kWords), out = gemmlab::workspace<Word>(kWords);
  gemmlab::Fields fields;
  for (const Trial& trial : trials) {
    std::vector<Word> words = operands(trial.data);
    gemmlab::check(
        cudaMemcpy(in.get(), words.data(), sizeof(Word) * kWords, cudaMemcpyHostToDevice));
    gemmlab::check(cudaMemset(out.get(), 0, sizeof(Word) * kWords));
    trial.launch(in.get(), out.get());
    gemmlab::check(cudaGetLastError(), trial.name.c_str());
    gemmlab::check(
        cudaMemcpy(words.data(), out.get(), sizeof(Word) * kWords, cudaMemcpyDeviceToHost),
        trial.name.c_str());
    Long digest = 0;
    for (const Word word : words) digest = (digest * 1000003 + word) % 999999999989;
    fields.emplace_back(trial.name, static_cast<std::int64_t>(digest));
  }
  return fields;
}

__global__ void one_product(gemmlab::Gemm<float> g) { *g.c = *g.a * *g.b; }

const gemmlab::Variant<gemmlab::Gemm<float>> variant{
    {.name = "instructions", .limits = {.archs = {"sm_90"}}},
    [](const gemmlab::Shape&, const gemmlab::Params&) {
      return gemmlab::Launch<gemmlab::Gemm<float>>{
          [](const auto& g, hipStream_t stream) { one_product<<<1, 1, 0, stream>>>(g); },
          [fields = digests()] { return fields; }};
    }};

}  // namespace
