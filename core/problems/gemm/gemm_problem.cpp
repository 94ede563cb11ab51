#include "problems/gemm/gemm_problem.hpp"

#include <gemmlab/operands.hpp>
#include <memory>

#include "check/clues.hpp"
#include "check/glance.hpp"
#include "problems/gemm/single_terms.hpp"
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
        a_(device, "A", extents[0], GuardedMatrix::kInputGuard,
           needs_whole_draws(task) ? kWholeDrawsOfA : kPeriodOfA, needs_whole_draws(task)),
        b_(device, "B", extents[1], GuardedMatrix::kInputGuard,
           needs_whole_draws(task) ? kWholeDrawsOfB : kPeriodOfB, needs_whole_draws(task)),
        c_(device, "C", extents[2], GuardedMatrix::kOutputGuard,
           task.settings.beta != 0 ? kPeriodOfC : 0),
        image_(image_for(extents)),
        glance_(device, extents[2].is_transposed) {
    const LayoutShape shape = task.shape();
    operands_ = {task.m,       task.n,       task.k,    1,         0,        a_.pointer(),
                 b_.pointer(), c_.pointer(), shape.lda, shape.ldb, shape.ldc};
  }

  void generate(Data data) override {
    data_ = data;
    single_terms_.reset();
    if (data != Data::kExact && data != Data::kMeasured)
      single_terms_ = std::make_unique<SingleTerms>(task_, data);
    const Settings& settings = task_.settings;
    const double beta_size = single_terms_ ? 2 * kExactAlpha : kExactBeta;
    operands_.alpha = static_cast<T>(
        has_real_scalars() ? settings.alpha : exact_scalar(settings.alpha, kExactAlpha));
    operands_.beta =
        static_cast<T>(has_real_scalars() ? settings.beta : exact_scalar(settings.beta, beta_size));
    for (const auto& [matrix, operand] :
         {std::pair(&a_, Operand::kA), {&b_, Operand::kB}, {&c_, Operand::kC}}) {
      matrix->generate([&, which = operand](std::span<T> values) {
        single_terms_
            ? single_terms_->fill(values, which)
            : (data == Data::kExact ? fill_exact<T> : fill_measured<T>)(values, which, task_);
      });
    }
  }

  // C first, so that it is the inputs that a warm cache holds.
  void stage(unsigned draw, int /*launches*/) override {
    c_.stage(draw, task_.settings.inputs == "nan_c" ? GuardedMatrix::kInputGuard : kPoisonByte);
    a_.stage(draw);
    b_.stage(draw);
  }

  [[nodiscard]] const void* operands() const override { return &operands_; }

  std::string glance() override { return glance_.at(product(), c_.entries()); }

  [[nodiscard]] std::vector<const GuardedMatrix*> matrices() const override {
    return {&a_, &b_, &c_};
  }

  Finding examine() override {
    // Reading the inputs back is most of the cost, and the other launches do that.
    const bool reads_inputs = !single_terms_ || !a_.guards_hold() || !b_.guards_hold();
    std::string fault = reads_inputs ? a_.alteration(image_.get()) : "";
    if (fault.empty() && reads_inputs) fault = b_.alteration(image_.get());
    if (fault.empty()) fault = c_.fetch(image_.get());
    if (!fault.empty()) return {fault};
    return glance_.explained(judge(product(), c_.view_of(image_.get()), task_.seed));
  }

  std::optional<Clues> clues() override {
    static_cast<void>(c_.fetch(image_.get()));
    if (single_terms_) return {};
    return find_clues(product(), c_.view_of(image_.get()), task_.settings.layout,
                      task_.settings.pad == 0);
  }

  void repair() override {
    for (PooledMatrix<T>* matrix : {&a_, &b_, &c_}) matrix->repair();
    glance_.forget_fault();
  }

  [[nodiscard]] double checksum() const override { return c_.sum_in(image_.get()); }

 private:
  [[nodiscard]] bool has_real_scalars() const {
    return data_ == Data::kMeasured || data_ == Data::kDigitsOfScalars;
  }

  [[nodiscard]] Product<T> product() const {
    return {.a = a_.staged(),
            .b = b_.staged(),
            .c0 = c_.staged(),
            .alpha = operands_.alpha,
            .beta = operands_.beta,
            .exact = std::is_integral_v<T> || !has_real_scalars(),
            .precision = task_.settings.precision,
            .has_random_signs = data_ == Data::kMeasured && has_random_signs(task_),
            .picks = single_terms_ ? single_terms_->picks() : std::span<const std::size_t>(),
            .picks_by_row = single_terms_ && single_terms_->by_row()};
  }

  Task task_;
  PooledMatrix<T> a_, b_, c_;
  std::unique_ptr<std::byte[]> image_;
  Glance<T> glance_;
  Gemm<T> operands_{};
  Data data_ = Data::kExact;
  std::unique_ptr<SingleTerms> single_terms_;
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
    if (task.dtype.is_integer() || task.settings.precision.digits >= task.dtype.digits())
      task.settings.precision = {};
    return task;
  }

  // Integers need none, as all their results are exact.
  [[nodiscard]] std::vector<Workload::Data> digit_tests(const Task& task) const override {
    using enum Workload::Data;
    if (task.dtype.is_integer()) return {};
    const auto is_plain = [](double scalar) { return scalar == exact_scalar(scalar, kExactAlpha); };
    if (is_plain(task.settings.alpha) && is_plain(task.settings.beta))
      return {kDigitsOfA, kDigitsOfB};
    return {kDigitsOfA, kDigitsOfB, kDigitsOfScalars};
  }

  [[nodiscard]] double operations(const Task& task) const override {
    return 2.0 * task.m * task.n * task.k;
  }

  [[nodiscard]] Footprint footprint(const Task& task) const override {
    Footprint needed = footprint_of(extents_of(task), task.settings.beta != 0 ? 3 : 2);
    if (!needs_whole_draws(task)) return needed;
    const double more = ((kWholeDrawsOfA - 1.0) * task.m + (kWholeDrawsOfB - 1.0) * task.n) *
                        task.k * static_cast<double>(task.dtype.bytes());
    return {needed.device + more, needed.host + more};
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
