// The guard's decision, from what the survey has found. It uses no floating-point atomics and no
// order of arrival, so it does not depend on what else the card is doing.
#pragma once

#include "leftovers.hpp"
#include "patch.hpp"

namespace ozaki {

inline constexpr int kDecidingThreads = kTileSide, kDecidingWarps = kDecidingThreads / 32;

// One block runs this. Each thread takes a run of neighbouring tiles.
template <class T>
class Decider {
 public:
  __device__ Decider(const Plan<T>& plan, bool has_proof) : plan_(plan), has_proof_(has_proof) {}

  __device__ void decide() const {
    // The second of each is for the hope that the proof does all that it may.
    __shared__ Demands demands[2];
    __shared__ Grant grants[2];
    if (threadIdx.x < std::size(demands[0])) demands[0][threadIdx.x] = demands[1][threadIdx.x] = {};
    __syncthreads();
    const bool may_prove = !has_proof_ && plan_.proof.stride != 0;
    for (int tile = first_; tile < end_; ++tile) {
      count(demands[0], needs_of(tile));
      if (may_prove) count(demands[1], needs_of(tile, true));
    }
    __syncthreads();
    if (const unsigned warp = threadIdx.x / 32; warp < 2) choose(demands[warp], grants[warp]);
    __syncthreads();
    // The proof may well fail, so it must promise twice its cost.
    const bool wants_proof =
        may_prove && grants[1].cycles + 2 * plan_.proof.cycles < grants[0].cycles;
    const int accepted = sort_tiles(grants[0]);
    for (int tile = first_; wants_proof && tile < end_; ++tile) plan_.proofs[tile] = UINT32_MAX;
    if (threadIdx.x == 0) publish(grants[0], accepted, wants_proof);
  }

 private:
  [[nodiscard]] __device__ Bits needs_of(int tile, bool hopes = false) const {
    const tiles::TilePlace place = plan_.grid.place(tile);
    const Extremes a = plan_.extremes[place.row];
    const Extremes b = plan_.extremes[plan_.grid.rows + place.column];
    float bound = bound_by_means(a, b, plan_.k);
    if (has_proof_) bound = fmaxf(bound, bound_by_proof(plan_.proofs[tile], plan_.k));
    if (hopes) bound = fmaxf(bound, hope_for_proof(a, b, plan_.k, plan_.proof.stride));
    return bits_needed<T>(a, b, plan_.k, bound, plan_.budget.usual_bits());
  }

  __device__ void count(Demands& demands, Bits needed) const {
    Demand& demand = demands[plan_.budget.moduli_for(needed)];
    atomicAdd(&demand.tiles, 1);
    atomicMax(&demand.most.a, needed.a);
    atomicMax(&demand.most.b, needed.b);
  }

  // A warp runs this. Each lane weighs one number of moduli, and the first of the cheapest wins.
  __device__ void choose(const Demands& demands, Grant& cheapest) const {
    const auto lane = static_cast<int>(threadIdx.x % 32);
    const Grant own =
        plan_.budget.grant(demands, min(lane, +kMostModuli<T>), plan_.grid.count(), plan_.costs);
    const unsigned cycles = __float_as_uint(static_cast<float>(own.cycles));
    const unsigned winners = __ballot_sync(~0U, cycles == __reduce_min_sync(~0U, cycles));
    if (lane == __ffs(static_cast<int>(winners)) - 1) cheapest = own;
  }

  // Fills in the plan's order, and returns how many tiles are accepted. Tiles keep their order
  // among themselves, as the native kernel's bits depend on which of them it cuts along k.
  [[nodiscard]] __device__ int sort_tiles(const Grant& grant) const {
    __shared__ int counts[kDecidingThreads];
    int own = 0;
    for (int tile = first_; tile < end_; ++tile) own += grant.covers(needs_of(tile)) ? 1 : 0;
    counts[threadIdx.x] = own;
    const bool takes_all = __syncthreads_and(own == end_ - first_) != 0;
    if (grant.moduli == 0) return 0;
    int before = takes_all ? first_ : 0;
    int accepted = takes_all ? plan_.grid.count() : 0;
    for (unsigned other = 0; !takes_all && other < kDecidingThreads; ++other) {
      before += other < threadIdx.x ? counts[other] : 0;
      accepted += counts[other];
    }
    int refused_before = accepted + first_ - before;
    for (int tile = first_; tile < end_; ++tile) {
      const bool is_taken = takes_all || grant.covers(needs_of(tile));
      plan_.order[is_taken ? before++ : refused_before++] = plan_.grid.place(tile);
    }
    return accepted;
  }

  __device__ void publish(const Grant& grant, int accepted, bool wants_proof) const {
    Findings& findings = *plan_.findings;
    findings.unusual = 0;
    findings.moduli = grant.moduli;
    findings.accepted_tiles = accepted;
    findings.refused_tiles = plan_.grid.count() - accepted;
    findings.wants_proof = wants_proof ? 1 : 0;
    for (const int side : {0, 1}) {
      const int bits = side == 0 ? grant.bits.a : grant.bits.b;
      const bool is_usual =
          grant.moduli == plan_.budget.usual_moduli() && bits == plan_.budget.usual_bits();
      findings.sides[side] = {is_usual ? plan_.usual_squared_norm : most_squared_norm(bits),
                              words_for(bits), is_usual};
    }
    findings.needs_residues = grant.moduli > 0 ? 1 : 0;
    findings.native = schedule_of_leftovers(plan_, accepted);
  }

  const Plan<T>& plan_;
  bool has_proof_;
  int run_ = gemmlab::ceil_div(plan_.grid.count(), kDecidingThreads);
  int first_ = min(static_cast<int>(threadIdx.x) * run_, plan_.grid.count());
  int end_ = min(first_ + run_, plan_.grid.count());
};

// The decision that stands if every line is usual.
template <class T>
__device__ inline void accept_every_tile(const Plan<T>& plan) {
  const auto first = static_cast<int>(blockIdx.x * kDecidingThreads + threadIdx.x);
  for (int tile = first; tile < plan.grid.count();
       tile += static_cast<int>(gridDim.x) * kDecidingThreads)
    plan.order[tile] = plan.grid.place(tile);
  if (first != 0) return;
  Findings& findings = *plan.findings;
  findings.moduli = plan.budget.usual_moduli();
  findings.accepted_tiles = plan.grid.count();
  findings.refused_tiles = findings.wants_proof = findings.needs_residues = 0;
  findings.native = {};
}

// A block sums up the lines of one row or column of tiles. The block that ends last decides.
template <class T>
__global__ void __launch_bounds__(kDecidingThreads)
    matmul_ozaki_decision(const __grid_constant__ Plan<T> plan) {
  __shared__ Extremes of_warps[kDecidingWarps];
  accept_every_tile(plan);  // while the survey ends
  begin_step();
  if (plan.findings->unusual != Findings::kMet) return;
  Extremes extremes = Extremes::of(plan.surveyed[blockIdx.x * kDecidingThreads + threadIdx.x].sums);
  add_across_lanes<32>(extremes);
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = extremes;
  __syncthreads();
  bool is_last = false;
  if (threadIdx.x == 0) {
    for (const Extremes& other : of_warps) extremes.add(other);
    plan.extremes[blockIdx.x] = extremes;
    __threadfence();
    is_last = atomicAdd(&plan.findings->finished_blocks, 1) == static_cast<int>(gridDim.x) - 1;
    __threadfence();
  }
  if (__syncthreads_or(is_last) != 0) Decider<T>(plan, false).decide();
}

template <class T>
__global__ void __launch_bounds__(kDecidingThreads)
    matmul_ozaki_second_decision(const __grid_constant__ Plan<T> plan) {
  begin_step();
  if (plan.findings->wants_proof != 0) Decider<T>(plan, true).decide();
}

}  // namespace ozaki
