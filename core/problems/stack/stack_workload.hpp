// A stack's operands. The products that share a C are one gemm, with their As side by side and
// their Bs on top of each other, so each block of C gets the verdict of a gemm.
#pragma once

#include <spdlog/fmt/fmt.h>

#include "check/many_products.hpp"
#include "problems/inputs.hpp"
#include "problems/stack/entries.hpp"

namespace gemmlab {

// A, B, C and the stack.
inline std::array<Extent, 4> stack_extents(const Task& task) {
  return {pool_extent(task, task.settings.na, task.m, task.k),
          pool_extent(task, task.settings.nb, task.k, task.n),
          pool_extent(task, task.settings.nc, task.m, task.n),
          DeviceStack::extent(task.settings.stack_size, 3)};
}

template <class T>
class StackWorkload final : public Workload {
 public:
  StackWorkload(const Task& task, Device& device)
      : task_(task),
        device_(device),
        extents_(stack_extents(task)),
        entries_(make_entries(task)),
        runs_(extents_[2].rows),
        a_(device, "A", extents_[0], GuardedMatrix::kInputGuard),
        b_(device, "B", extents_[1], GuardedMatrix::kInputGuard),
        c_(device, "C", extents_[2], GuardedMatrix::kOutputGuard),
        stack_(device, offsets(), 3),
        image_(image_for(extents_)),
        scanner_(device),
        operands_{task.m,
                  task.n,
                  task.k,
                  static_cast<int>(entries_.size()),
                  reinterpret_cast<const StackEntry*>(stack_.pointer()),
                  a_.pointer(),
                  b_.pointer(),
                  c_.pointer()} {
    for (const StackEntry& entry : entries_) runs_[entry.c].push_back(entry);
    // The tolerance of so long a sum would admit a kernel that does nothing.
    if (largest_exact_a() < 1)
      throw Declined(
          "so many products share one C that f32 cannot be checked; raise nc, or use f64");
  }

  void generate(Data data) override {
    exact_ = data != Data::kMeasured;
    const auto fill = [&](PooledMatrix<T>& pool, Operand operand, double limit) {
      pool.generate(
          [&](std::span<T> values) {
            exact_ ? fill_integers(values, operand, task_, limit)
                   : fill_measured(values, operand, task_);
          },
          exact_ ? Variation() : variation_for(task_.dtype, Operand::kA, task_));
    };
    if (data == Data::kDigitsOfA) {
      fill(a_, Operand::kA, fill_sparsely(b_, &StackEntry::b, task_.n));
    } else if (data == Data::kDigitsOfB) {
      fill(b_, Operand::kB, fill_sparsely(a_, &StackEntry::a, task_.m));
    } else {
      fill(a_, Operand::kA, largest_exact_a());
      fill(b_, Operand::kB, 4);
    }
    fill(c_, Operand::kC, 4);
  }

  void redraw(std::uint64_t draw) override {
    for (PooledMatrix<T>* pool : {&c_, &a_, &b_}) pool->redraw(draw);
  }

  void stage(int launches) override {
    launches_ = launches;
    for (PooledMatrix<T>* pool : {&c_, &a_, &b_}) pool->stage();
  }

  [[nodiscard]] const void* operands() const override { return &operands_; }

  [[nodiscard]] Region result() const override {
    Region blocks = c_.entries();
    blocks.rows = entries_.back().c + 1;
    return blocks;
  }

  [[nodiscard]] std::vector<const GuardedMatrix*> matrices() const override {
    return {&a_, &b_, &c_, &stack_.matrix()};
  }

  Suspect scan() override {
    if (terms_ == nullptr) list_terms();
    // Each row of a pool is one block. Only those of B are row-major.
    const auto blocks = [&](const ScanMatrix& pool, bool is_b = false) {
      return ScanMatrix{pool.start, pool.type, is_b ? task_.n : 1, is_b ? 1 : task_.m,
                        pool.row_step};
    };
    return scanner_.run(
        {blocks(a_.scanned_pool()), blocks(b_.scanned_pool(), true), blocks(c_.scanned_pool()),
         blocks(c_.scanned_entries()), task_.m, task_.n, task_.k, 1.0 * launches_, 1,
         task_.settings.nc, task_.settings.nb, task_.settings.stack_size, first_terms_, terms_},
        c_);
  }

  Finding examine(const Suspect& suspect) override {
    std::string fault = stack_.alteration(image_.get());
    if (fault.empty()) fault = a_.alteration(image_.get());
    if (fault.empty()) fault = b_.alteration(image_.get());
    if (fault.empty()) fault = c_.fetch(image_.get());
    return fault.empty() ? judge_blocks(suspect) : Finding{fault};
  }

  void repair() override {
    for (PooledMatrix<T>* pool : {&a_, &b_, &c_}) pool->repair();
    stack_.repair();
  }

  [[nodiscard]] double checksum() const override { return c_.sum_in(image_.get()); }

  Metrics measure_transfers() override {
    return measure_copy_in(device_,
                           extents_[0].entry_bytes() + extents_[1].entry_bytes() + stack_.bytes());
  }

 private:
  using Run = std::vector<StackEntry>;
  [[nodiscard]] std::size_t longest_sum() const {
    return std::ranges::max(runs_, {}, [](const Run& run) { return run.size(); }).size() * task_.k;
  }

  // The entries of B and C are at most 4 in size. Those of A are as large as they can be while the
  // longest sum stays exact in T.
  [[nodiscard]] double largest_exact_a() const {
    return std::floor(std::ldexp(1.0, std::numeric_limits<T>::digits - 3) /
                      static_cast<double>(longest_sum()));
  }

  // Fills `pool` with zeros, and so few ones that a sum has about one term. Returns how large the
  // other operand may then be, which leaves it all but three or four of its digits. `lines` is the
  // side that this pool's blocks share with C.
  double fill_sparsely(PooledMatrix<T>& pool, int StackEntry::* block_in, std::size_t lines) {
    const RandomField random = RandomField(task_.seed).branch(lines);
    const std::size_t size = lines * task_.k;
    std::vector<std::vector<std::size_t>> lines_with_ones;  // for each block
    pool.generate([&, rarity = longest_sum()](std::span<T> values) {
      lines_with_ones.resize(values.size() / size + 1);
      for (std::size_t at = 0; at < values.size(); ++at) {
        values[at] = random.below(rarity, at) == 0 ? 1 : 0;
        if (values[at] != 0) lines_with_ones[at / size].push_back(at % lines);
      }
    });
    std::size_t most_terms = 1;
    for (const Run& run : runs_) {
      std::vector<std::size_t> terms(lines);
      for (const StackEntry& entry : run) {
        for (const std::size_t line : lines_with_ones[entry.*block_in])
          most_terms = std::max(most_terms, ++terms[line]);
      }
    }
    return std::floor(std::ldexp(1.0, std::numeric_limits<T>::digits - 1) /
                      static_cast<double>(most_terms));
  }

  void list_terms() {
    std::vector<int> firsts{0};
    std::vector<int> terms;
    for (const Run& run : runs_) {
      for (const StackEntry& entry : run) terms.insert(terms.end(), {entry.a, entry.b});
      firsts.push_back(static_cast<int>(terms.size() / 2));
    }
    first_terms_ = scanner_.keep(firsts);
    terms_ = scanner_.keep(terms);
  }

  [[nodiscard]] std::vector<int> offsets() const {
    std::vector<int> words;
    for (const StackEntry& entry : entries_) {
      const std::array blocks{entry.a, entry.b, entry.c};
      for (int i = 0; i < 3; ++i)
        words.push_back(static_cast<int>(blocks[i] * extents_[i].pitch + 1));
    }
    return words;
  }

  static std::string in_block(std::size_t block, const std::string& fault) {
    return fmt::format("in block {} of C, {}", block, fault);
  }

  [[nodiscard]] MatrixView<T> block_of(const MatrixView<T>& pool, std::size_t block) const {
    const auto m = static_cast<std::size_t>(task_.m);
    return {pool.data + block * pool.row_step, m, static_cast<std::size_t>(task_.n), 1, m};
  }

  // The product points into `gathered`, which must outlive it.
  Expectation<T> product_for(std::size_t block, std::vector<T>& gathered) const {
    gathered.clear();
    const auto append = [&](const MatrixView<T>& pool, int number) {
      const T* first = pool.data + number * pool.row_step;
      gathered.insert(gathered.end(), first, first + pool.columns);
    };
    for (const StackEntry& entry : runs_[block]) append(a_.staged(), entry.a);
    for (const StackEntry& entry : runs_[block]) append(b_.staged(), entry.b);
    const MatrixView<T> c0 = block_of(c_.staged(), block);
    const std::size_t depth = runs_[block].size() * task_.k;
    return {.a = {gathered.data(), c0.rows, depth, 1, c0.rows},
            .b = {gathered.data() + depth * c0.rows, depth, c0.columns, c0.columns},
            .c0 = c0,
            .alpha = static_cast<T>(launches_),
            .beta = 1,
            .exact = exact_,
            .passes = static_cast<std::size_t>(launches_)};
  }

  [[nodiscard]] Finding judge_blocks(const Suspect& suspect) const {
    const std::size_t cost = entries_.size() / runs_.size() * task_.k * (task_.m + task_.n);
    const FindingAmongMany found =
        judge_many(runs_.size(), cost, task_.seed, suspect, [&](std::size_t block, auto use) {
          thread_local std::vector<T> gathered;
          const Expectation<T> product = product_for(block, gathered);
          const MatrixView<T> c = block_of(c_.view_of(image_.get()), block);
          if (!runs_[block].empty()) return use(product, c);
          const bool is_kept = std::equal(c.data, c.data + c.rows * c.columns, product.c0.data);
          return Finding{is_kept ? "" : "which no entry names, values have changed"};
        });
    if (found.fault.empty()) return Finding(found);
    return {
        .fault = fmt::format("{}; {} of {} blocks are wrong",
                             in_block(found.first_wrong, found.fault), found.errors, runs_.size()),
        .errors = found.errors,
        .cause = found.cause};
  }

  Task task_;
  Device& device_;
  std::array<Extent, 4> extents_;
  std::vector<StackEntry> entries_;
  std::vector<Run> runs_;  // for each block of C
  PooledMatrix<T> a_, b_, c_;
  DeviceStack stack_;
  std::unique_ptr<std::byte[]> image_;
  Scanner scanner_;
  const int *first_terms_ = nullptr, *terms_ = nullptr;  // for the scan
  Stack<T> operands_;
  int launches_ = 1;
  bool exact_ = false;
};

}  // namespace gemmlab
