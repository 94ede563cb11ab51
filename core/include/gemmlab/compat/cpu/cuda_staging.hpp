// cuda::pipeline, for one thread or for a block.
#pragma once

#include "cuda_barrier.hpp"
#include "cuda_pipeline.h"

namespace cuda {

enum class pipeline_role { producer, consumer };

namespace gemmlab_detail {

struct PipelineStage {
  BlockBarrier produced, consumed;
};

}  // namespace gemmlab_detail

template <thread_scope Scope, ::std::uint8_t Stages>
struct pipeline_shared_state {
  gemmlab_detail::PipelineStage stages[Stages];
};

template <thread_scope Scope>
class pipeline {
 public:
  // All threads of the group call this. If there are no `producers`, each has both roles.
  template <class Group>
  pipeline(const Group& group, gemmlab_detail::PipelineStage* stages, unsigned count,
           unsigned producers)
      : stages_(stages), count_(count) {
    for (unsigned i = 0; i < count && group.thread_rank() == 0; ++i) {
      init(&stages[i].produced, producers > 0 ? producers : group.size());
      init(&stages[i].consumed, group.size() - producers);
    }
    group.sync();
  }

  void producer_acquire() { stages_[head_ % count_].consumed.wait_parity(head_ / count_ % 2 == 0); }
  void producer_commit() {
    gemmlab_detail::BlockBarrier& produced = stages_[head_++ % count_].produced;
    gemmlab_detail::count_copies_at(produced);
    produced.arrive();
  }
  void consumer_wait() { stages_[tail_ % count_].produced.wait_parity(tail_ / count_ % 2 != 0); }
  void consumer_release() { stages_[tail_++ % count_].consumed.arrive(); }
  bool quit() { return true; }

 private:
  gemmlab_detail::PipelineStage* stages_;
  unsigned count_, head_ = 0, tail_ = 0;
};

template <>
class pipeline<thread_scope_thread> {
 public:
  void producer_acquire() {}
  void producer_commit() {
    __pipeline_commit();
    ++pending_;
  }
  void consumer_wait() { wait_prior(pending_ > 0 ? pending_ - 1 : 0); }
  void consumer_release() {}
  bool quit() { return true; }

  void wait_prior(unsigned left) {
    __pipeline_wait_prior(left);
    if (left < pending_) pending_ = left;
  }

 private:
  unsigned pending_ = 0;
};

inline pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <class Group, thread_scope Scope, ::std::uint8_t Stages>
pipeline<Scope> make_pipeline(const Group& group, pipeline_shared_state<Scope, Stages>* state,
                              ::std::size_t producers = 0) {
  return {group, state->stages, Stages, static_cast<unsigned>(producers)};
}

// The group must be the whole block.
template <class Group, thread_scope Scope, ::std::uint8_t Stages>
pipeline<Scope> make_pipeline(const Group& group, pipeline_shared_state<Scope, Stages>* state,
                              pipeline_role role) {
  return make_pipeline(group, state, __syncthreads_count(role == pipeline_role::producer));
}

template <::std::uint8_t Prior>
void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>& own) {
  own.wait_prior(Prior);
}

inline void pipeline_producer_commit(pipeline<thread_scope_thread>& /*own*/,
                                     gemmlab_detail::BlockBarrier& done) {
  gemmlab_detail::count_copies_at(done);
}

}  // namespace cuda
