#include "problems/packed/packed_problem.hpp"

#include <gemmlab/operands.hpp>
#include <gemmlab/rounding.hpp>

#include "problems/inputs.hpp"
#include "problems/pooled_matrix.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

// A, B, C and D. B is one row of words, since its rows may start inside a word. So its padding
// holds values too, which spoil the result of a stray read.
std::array<Extent, 4> packed_extents(const Task& task) {
  const LayoutShape shape = task.shape();
  const std::size_t per_word = 32 / task.settings.bits;
  const std::size_t words = ceil_div(task.k * shape.ldb, per_word);
  const auto extent = [](std::size_t rows, std::size_t columns, std::size_t pitch) {
    return Extent{rows, columns, pitch, sizeof(int)};
  };
  return {extent(task.m, task.k, shape.lda), extent(1, words, words),
          extent(task.m, task.n, shape.ldc), extent(task.m, task.n, shape.ldc)};
}

class PackedWorkload final : public Workload {
 public:
  PackedWorkload(const Task& task, Device& device, const std::array<Extent, 4>& extents)
      : task_(task),
        bits_(task.settings.bits),
        is_signed_(task.settings.is_signed),
        a_(device, "A", extents[0], GuardedMatrix::kInputGuard),
        b_(device, "B", extents[1], GuardedMatrix::kInputGuard),
        c_(device, "C", extents[2], GuardedMatrix::kInputGuard),
        d_(device, "D", extents[3], GuardedMatrix::kOutputGuard, false),
        image_(image_for(extents)),
        scanner_(device) {
    const LayoutShape shape = task.shape();
    operands_ = {task.m,
                 task.n,
                 task.k,
                 bits_,
                 is_signed_,
                 a_.pointer(),
                 reinterpret_cast<const unsigned*>(b_.pointer()),
                 c_.pointer(),
                 d_.pointer(),
                 shape.lda,
                 shape.ldb,
                 shape.ldc};
  }

  // B takes its whole range in both kinds of data, since that range is small already.
  void generate(Data data) override {
    const auto fill = data == Data::kExact ? fill_exact<int> : fill_measured<int>;
    const Variation variation =
        data == Data::kExact ? Variation() : variation_for(task_.dtype, Operand::kA, task_);
    a_.generate([&](std::span<int> values) { fill(values, Operand::kA, task_); }, variation);
    c_.generate([&](std::span<int> values) { fill(values, Operand::kC, task_); }, variation);
    b_.generate([&](std::span<int> words) { generate_b(words); }, variation);
  }

  void redraw(std::uint64_t draw) override {
    for (PooledMatrix<int>* matrix : {&c_, &a_, &b_}) matrix->redraw(draw);
  }

  void stage(int /*launches*/) override {
    for (PooledMatrix<int>* matrix : {&d_, &c_, &a_, &b_}) matrix->stage();
  }

  [[nodiscard]] const void* operands() const override { return &operands_; }

  [[nodiscard]] Region result() const override { return d_.entries(); }

  [[nodiscard]] std::vector<const GuardedMatrix*> matrices() const override {
    return {&a_, &b_, &c_, &d_};
  }

  Suspect scan() override {
    const ScanMatrix b{
        b_.scanned_pool().start, task_.dtype, operands_.ldb, 1, 0, bits_, is_signed_};
    return scanner_.run({a_.scanned_pool(), b, c_.scanned_pool(), d_.scanned_entries(), task_.m,
                         task_.n, task_.k, 1, 1},
                        d_);
  }

  Finding examine(const Suspect& suspect) override {
    for (const PooledMatrix<int>* input : {&a_, &b_, &c_}) {
      if (std::string fault = input->alteration(image_.get()); !fault.empty()) return {fault};
    }
    if (std::string fault = d_.fetch(image_.get()); !fault.empty()) return {fault};
    return judge(product(), d_.view_of(image_.get()), task_.seed, suspect);
  }

  void repair() override {
    for (PooledMatrix<int>* matrix : {&a_, &b_, &c_, &d_}) matrix->repair();
  }

  [[nodiscard]] double checksum() const override { return d_.sum_in(image_.get()); }

 private:
  [[nodiscard]] std::size_t per_word() const { return 32 / bits_; }

  void generate_b(std::span<int> words) {
    b_values_.resize(words.size() * per_word());
    Task padded = task_;
    padded.n = static_cast<int>(std::min<std::int64_t>(operands_.ldb, INT32_MAX));
    fill_measured<int>(b_values_, Operand::kB, padded);
    parallel_for(words.size(), per_word(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; ++at) {
        unsigned word = 0;
        for (std::size_t i = 0; i < per_word(); ++i)
          word |= (b_values_[at * per_word() + i] & ((1U << bits_) - 1)) << i * bits_;
        words[at] = static_cast<int>(word);
      }
    });
  }

  Expectation<int> product() {
    const ScanMatrix packed{.start = b_.staged().data, .bits = bits_, .is_signed = is_signed_};
    parallel_for(b_values_.size(), 1, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t at = begin; at < end; ++at)
        b_values_[at] = static_cast<int>(packed.at<int>(at));
    });
    const MatrixView<int> b{b_values_.data(), static_cast<std::size_t>(task_.k),
                            static_cast<std::size_t>(task_.n),
                            static_cast<std::size_t>(operands_.ldb)};
    return {.a = a_.staged(), .b = b, .c0 = c_.staged(), .beta = 1, .result = 'D'};
  }

  Task task_;
  int bits_;
  bool is_signed_;
  PooledMatrix<int> a_, b_, c_, d_;
  std::vector<int> b_values_;
  std::unique_ptr<std::byte[]> image_;
  Scanner scanner_;
  Packed operands_{};
};

class PackedProblem final : public Problem {
 public:
  [[nodiscard]] const ProblemRules& rules() const override { return rules_; }

  [[nodiscard]] Task completed(Task task) const override {
    const int bits = task.settings.bits;
    if (bits != 4 && bits != 8 && bits != 16)
      throw InputError("bits must be 4, 8 or 16, not {}", bits);
    return task;
  }

  [[nodiscard]] bool repeats_result(const Task& /*task*/) const override { return true; }

  [[nodiscard]] double operations(const Task& task) const override {
    return 2.0 * task.m * task.n * task.k;
  }

  [[nodiscard]] Footprint footprint(const Task& task) const override {
    Footprint needed = footprint_of(packed_extents(task), 3);
    needed.host += 1.0 * sizeof(int) * task.k * static_cast<double>(task.shape().ldb);
    return needed;
  }

  [[nodiscard]] std::unique_ptr<Workload> make_workload(const Task& task,
                                                        Device& device) const override {
    return std::make_unique<PackedWorkload>(task, device, packed_extents(task));
  }

 private:
  ProblemRules rules_{.name = "packed",
                      .usual_dtype = ElementType::of<int>(),
                      .usual = {.beta = 1},
                      .awkward_settings = {{.bits = 4},
                                           {.bits = 8, .is_signed = true},
                                           {.bits = 16},
                                           {.bits = 4, .is_signed = true},
                                           {.bits = 8},
                                           {.bits = 16, .is_signed = true}}};
};

}  // namespace

const Problem& packed_problem() {
  static const PackedProblem problem;
  return problem;
}

}  // namespace gemmlab
