#include "problems/gemm/gemm_problem.hpp"

#include <gemmlab/operands.hpp>

#include "check/clues.hpp"
#include "check/glance.hpp"
#include "problems/inputs.hpp"
#include "problems/pooled_matrix.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

std::array<Extent, 3> extents_of(const Task& task) {
  const LayoutShape shape = task.shape();
  const auto extent = [&](std::size_t rows, std::size_t columns, std::size_t pitch,
                          bool by_columns) {
    if (by_columns) std::swap(rows, columns);
    return Extent{rows, columns, pitch, task.dtype.bytes(), by_columns};
  };
  return {extent(task.m, task.k, shape.lda, shape.layout.a_by_columns),
          extent(task.k, task.n, shape.ldb, shape.layout.b_by_columns),
          extent(task.m, task.n, shape.ldc, shape.layout.c_by_columns)};
}

template <class T>
class GemmWorkload final : public Workload {
 public:
  GemmWorkload(const Task& task, Device& device, const std::array<Extent, 3>& extents)
      : task_(task),
        a_(device, "A", extents[0], GuardedMatrix::kInputGuard, kPeriodOfA),
        b_(device, "B", extents[1], GuardedMatrix::kInputGuard, kPeriodOfB),
        c_(device, "C", extents[2], GuardedMatrix::kOutputGuard,
           task.settings.beta != 0 ? kPeriodOfC : 0),
        image_(image_for(extents)),
        glance_(device, extents[2].is_transposed) {
    const LayoutShape shape = task.shape();
    operands_ = {task.m,       task.n,       task.k,    1,         0,        a_.pointer(),
                 b_.pointer(), c_.pointer(), shape.lda, shape.ldb, shape.ldc};
  }

  void generate(Data data) override {
    const bool exact = data == Data::kExact;
    exact_ = exact || std::is_integral_v<T>;
    operands_.alpha =
        static_cast<T>(exact ? exact_scalar(task_.settings.alpha) : task_.settings.alpha);
    operands_.beta =
        static_cast<T>(exact ? exact_scalar(task_.settings.beta) : task_.settings.beta);
    const auto fill = exact ? fill_exact<T> : fill_measured<T>;
    a_.generate([&](std::span<T> values) { fill(values, Operand::kA, task_); });
    b_.generate([&](std::span<T> values) { fill(values, Operand::kB, task_); });
    c_.generate([&](std::span<T> values) { fill(values, Operand::kC, task_); });
  }

  // C first, so that it is the inputs that a warm cache holds.
  void stage(unsigned draw, int /*launches*/) override {
    c_.stage(draw, task_.settings.inputs == "nan_c" ? GuardedMatrix::kInputGuard : kPoisonByte);
    a_.stage(draw);
    b_.stage(draw);
  }

  [[nodiscard]] const void* operands() const override { return &operands_; }

  std::string glance() override { return glance_.at(product(), c_.entries()); }

  Finding examine() override {
    std::string fault = a_.alteration(image_.get());
    if (fault.empty()) fault = b_.alteration(image_.get());
    if (fault.empty()) fault = c_.fetch(image_.get());
    if (!fault.empty()) return {fault};
    return glance_.explained(judge(product(), c_.view_of(image_.get()), task_.seed));
  }

  std::optional<Clues> clues() override {
    static_cast<void>(c_.fetch(image_.get()));
    return find_clues(product(), c_.view_of(image_.get()), task_.settings.layout,
                      task_.settings.pad == 0);
  }

  void repair() override {
    for (PooledMatrix<T>* matrix : {&a_, &b_, &c_}) matrix->repair();
    glance_.forget_fault();
  }

  [[nodiscard]] double checksum() const override { return c_.sum_in(image_.get()); }

 private:
  [[nodiscard]] Product<T> product() const {
    return {a_.staged(), b_.staged(), c_.staged(), operands_.alpha, operands_.beta, exact_};
  }

  Task task_;
  PooledMatrix<T> a_, b_, c_;
  std::unique_ptr<std::byte[]> image_;
  Glance<T> glance_;
  Gemm<T> operands_{};
  bool exact_ = false;
};

class GemmProblem final : public Problem {
 public:
  [[nodiscard]] const ProblemRules& rules() const override { return rules_; }

  [[nodiscard]] Task completed(Task task) const override {
    for (const double scalar : {task.settings.alpha, task.settings.beta}) {
      if (task.dtype.is_integer() && scalar != std::floor(scalar))
        throw InputError("alpha and beta must be whole numbers for {}, not {}", task.dtype.name(),
                         scalar);
    }
    return task;
  }

  [[nodiscard]] double operations(const Task& task) const override {
    return 2.0 * task.m * task.n * task.k;
  }

  [[nodiscard]] Footprint footprint(const Task& task) const override {
    return footprint_of(extents_of(task), task.settings.beta != 0 ? 3 : 2);
  }

  [[nodiscard]] std::unique_ptr<Workload> make_workload(const Task& task,
                                                        Device& device) const override {
    return task.dtype.visit([&]<class T>(T /*element*/) -> std::unique_ptr<Workload> {
      return std::make_unique<GemmWorkload<T>>(task, device, extents_of(task));
    });
  }

 private:
  ProblemRules rules_{.name = "gemm"};
};

}  // namespace

const Problem& gemm_problem() {
  static const GemmProblem problem;
  return problem;
}

}  // namespace gemmlab
